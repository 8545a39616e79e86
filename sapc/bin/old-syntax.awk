# Rewrites what the lab's assemblers accepted and today's refuses, keeping the lines where they are.
# Exits 1 if there was nothing to rewrite.
#   SOURCE      in the environment: the file's name, for messages
#   -v aout=1   .align takes a power of two, as in a.out
#   -v aout=2   it does so only in the compiler's inline assembly

BEGIN {
    source = ENVIRON["SOURCE"]
    quoted = source
    gsub(/[\\"]/, "\\\\&", quoted)
    printf "# 1 \"%s\"\n", quoted

    shifts = "^(sh[lr]|sa[lr]|r[oc][lr])"
    sized = "^(mov|xchg|lea|push|pop|ad[dc]|s[ub]b|cmp|test|and|x?or|not|neg|inc|dec|i?mul|i?div" \
        "|in|out|sh[lr]|sa[lr]|r[oc][lr]|mov[sz][bw])[bwl]$"
}

# The same register in another size, if the operand is a register and has that size.
function resized(operand, suffix,    name) {
    if (tolower(operand) !~ /^[ \t]*%([a-d]l|e?([a-d]x|[sd]i|[sb]p))[ \t\r]*$/)
        return operand
    match(operand, /%[A-Za-z]+/)
    name = tolower(substr(operand, RSTART + RLENGTH - 2, 2))
    sub(/l/, "x", name)
    if (suffix == "b" && !sub(/x/, "l", name))
        return operand
    name = (suffix == "l" ? "%e" : "%") name
    if (name == tolower(substr(operand, RSTART, RLENGTH)))
        return operand
    printf "%s:%d: Warning: using `%s' instead of `%s' due to `%s' suffix\n", source,
        NR + line_offset, name, substr(operand, RSTART, RLENGTH), suffix > "/dev/stderr"
    return substr(operand, 1, RSTART - 1) name substr(operand, RSTART + RLENGTH)
}

# The suffix gives the size of every register but a port, a count, and what movzb extends.
function resize_registers(mnemonic, text,    operands, count, i, suffix, result, depth) {
    count = split(text, operands, ",")
    for (i = 1; i <= count; i++) {
        suffix = substr(mnemonic, length(mnemonic) - (mnemonic ~ /^mov[sz]../ && i < count), 1)
        if (!depth && !(mnemonic ~ shifts && i < count) &&
            !(mnemonic ~ /^(in|out).$/ && tolower(operands[i]) ~ /dx/))
            operands[i] = resized(operands[i], suffix)
        depth += gsub(/\(/, "(", operands[i]) - gsub(/\)/, ")", operands[i])
        result = result (i > 1 ? "," : "") operands[i]
    }
    return result
}

function rewritten(statement,    labels, word, rest) {
    match(statement, /^([ \t]*[A-Za-z0-9_.$]+:)*[ \t]*/)
    labels = substr(statement, 1, RLENGTH)
    rest = substr(statement, RLENGTH + 1)
    if (!match(rest, /^\.?[A-Za-z]+[ \t]/))
        return statement
    word = tolower(substr(rest, 1, RLENGTH - 1))
    rest = substr(rest, RLENGTH)
    if (word ~ sized)
        return substr(statement, 1, length(statement) - length(rest)) resize_registers(word, rest)
    # a.out had no alignment above 2^15, so a larger number counts bytes.
    if (word == ".align" && (aout == 1 || (aout && is_inline)) &&
        tolower(rest) ~ /^[ \t]*(1[0-5]|[0-9]|0x0*[0-9a-f])[ \t\r]*(,|$)/)
        return labels ".p2align" rest
    return statement
}

/^#APP/ { is_inline = 1 }
/^#NO_APP/ { is_inline = 0 }
/^# [0-9]+ "/ {
    line_offset = $2 - NR - 1
    split($0, parts, "\"")
    source = parts[2]
}

{
    # A comment or a string ends what is looked at.
    end = match($0, /[#"]|\/[*\/]/) ? RSTART : length($0) + 1
    count = split(substr($0, 1, end - 1), statements, ";")
    line = ""
    for (i = 1; i <= count; i++)
        line = line (i > 1 ? ";" : "") rewritten(statements[i])
    line = line substr($0, end)
    has_changed = has_changed || line != $0
    print line
}

END { exit !has_changed }
