# shellcheck shell=sh
# What the wrappers share: the way to the real tools.

bin=$(dirname "$0")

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
    echo -fcommon -fno-pie -fcf-protection=none
    [ "${version%%[!0-9]*}" -lt 14 ] || echo -fpermissive
}

# Prints the option for the C of the lab's time, unless the arguments name a source in C++.
dialect_option() {
    for word; do
        case $word in
        *.cc | *.cpp | *.cxx | *.C | c++ | -xc++) return ;;
        esac
    done
    echo -std=gnu11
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

# Prints the name of the file to assemble in place of the given one, which may be that one.
in_todays_syntax() {
    aout=0 copy=$(mktemp "$scratch/XXXXXX.s")
    if [ "$generation" = aout ]; then
        aout=1
        if grep -q -e '\.ident.*"GCC: (' -e '\.note\.GNU-stack' -- "$1"; then aout=2; fi
    fi
    if SOURCE=${2-$1} LC_ALL=C awk -v aout=$aout -f "$bin/old-syntax.awk" <"$1" >"$copy" ||
        [ $# = 2 ]; then
        echo "$copy"
    else
        echo "$1"
    fi
}

# assemble aout|elf AS ARGUMENT...: runs the assembler on sources of that generation.
assemble() {
    generation=$1 assembler=$2 previous='' has_source=''
    shift 2
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    for word; do
        shift
        case $previous:$word in
        -o:* | -I:* | --defsym:* | --MD:* | *:-?*) ;;
        *)
            has_source=yes
            [ ! -f "$word" ] || word=$(in_todays_syntax "$word")
            ;;
        esac
        set -- "$@" "$word"
        previous=$word
    done
    if [ -z "$has_source" ]; then
        cat >"$scratch/input"
        set -- "$@" "$(in_todays_syntax "$scratch/input" '{standard input}')"
    fi
    "$assembler" "$@"
}
