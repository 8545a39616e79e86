# shellcheck shell=sh
# Sets $cross to the prefix of the real tools, which it looks for in the order that pcsamp does.

cross=${CROSS-}
for prefix in i686-elf- i686-linux-gnu-; do
    if [ -z "$cross" ] && command -v "${prefix}gcc" >/dev/null; then
        cross=$prefix
    fi
done

if ! command -v "${cross}gcc" >/dev/null; then
    echo "${0##*/}: there is no ${cross}gcc; install the package gcc-i686-linux-gnu" >&2
    exit 127
fi
