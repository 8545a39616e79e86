# shellcheck shell=sh
# What the wrappers share: the way to the real tools.

# Wrappers leave the path, so that none finds itself or another installation's.
path='' rest=$PATH:
while [ -n "$rest" ]; do
    folder=${rest%%:*} rest=${rest#*:}
    if [ ! -e "$folder/i386-gcc" ] || [ ! -e "$folder/common.sh" ]; then
        path=$path$folder:
    fi
done
PATH=${path%:}

# Prints the prefix of the cross tools, which it looks for in the order that pcsamp does.
find_cross() {
    for prefix in ${CROSS:+"$CROSS"} i686-elf- i686-linux-gnu- ''; do
        if command -v "${prefix}gcc" >/dev/null; then
            echo "$prefix"
            return
        fi
        [ "$prefix" != "${CROSS-}" ] || break
    done
    echo "${0##*/}: there is no ${prefix}gcc; install the package gcc-i686-linux-gnu" >&2
    return 127
}

# Prints the options that make the given gcc accept what the lab's compilers did.
lenient_options() {
    version=$("$1" -dumpversion)
    echo -fcommon
    [ "${version%%[!0-9]*}" -lt 14 ] || echo -fpermissive
}

parses() {
    "$@" -fsyntax-only </dev/null >/dev/null 2>&1
}

# Becomes the given compiler command. sapc_defs.h explains SAPC_LAB_NAMES.
exec_compiler() {
    for word; do
        if [ "${word%.c}" != "$word" ] && [ -f "$word" ]; then
            if ! parses "$@" && parses "$@" -DSAPC_LAB_NAMES; then
                exec "$@" -DSAPC_LAB_NAMES
            fi
            break
        fi
    done
    exec "$@"
}
