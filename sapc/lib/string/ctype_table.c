/* The table behind BSD-style ctype macros, for programs that bring such a header. */
enum {
    UPPER = 0x01,
    LOWER = 0x02,
    DIGIT = 0x04,
    SPACE = 0x08,
    PUNCTUATION = 0x10,
    CONTROL = 0x20,
    HEX_LETTER = 0x40,
    BLANK = 0x80
};

/* Entry 0 is that of EOF. */
#define FROM(first, last) [1 + (first)... 1 + (last)]

const unsigned char _ctype_[1 + 256] = {
    FROM(0, '\t' - 1) = CONTROL,
    FROM('\t', '\r') = CONTROL | SPACE,
    FROM('\r' + 1, ' ' - 1) = CONTROL,
    FROM(' ', ' ') = SPACE | BLANK,
    FROM('!', '/') = PUNCTUATION,
    FROM('0', '9') = DIGIT,
    FROM(':', '@') = PUNCTUATION,
    FROM('A', 'F') = UPPER | HEX_LETTER,
    FROM('G', 'Z') = UPPER,
    FROM('[', '`') = PUNCTUATION,
    FROM('a', 'f') = LOWER | HEX_LETTER,
    FROM('g', 'z') = LOWER,
    FROM('{', '~') = PUNCTUATION,
    FROM(0x7f, 0x7f) = CONTROL,
};
