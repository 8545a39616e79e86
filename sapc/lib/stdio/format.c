/* Walks a printf format, and converts integers and strings. */
#include "format.h"
#include "conversion.h"
#include <stdint.h>

static void parse_flags(const char **format, Field *field)
{
    for (;; ++*format) {
        if (**format == '-')
            field->left = true;
        else if (**format == '0')
            field->zeros = true;
        else if (**format == '#')
            field->alternate = true;
        else if (**format == '+' || **format == ' ')
            field->sign = field->sign == '+' ? '+' : **format;
        else
            return;
    }
}

static int parse_count_or_star(const char **format, va_list *arguments)
{
    if (**format != '*')
        return parse_count(format);
    ++*format;

    int count = va_arg(*arguments, int);

    return count > LARGEST_COUNT ? LARGEST_COUNT : count < -LARGEST_COUNT ? -LARGEST_COUNT : count;
}

static Field parse_field(const char **format, va_list *arguments)
{
    Field field = {.precision = -1};

    parse_flags(format, &field);
    field.width = parse_count_or_star(format, arguments);
    if (field.width < 0) {
        field.left = true;
        field.width = -field.width;
    }
    if (**format == '.') {
        ++*format;
        field.precision = parse_count_or_star(format, arguments);
    }
    return field;
}

static long long take_signed(Size size, va_list *arguments)
{
    if (size == SIZE_LONG_LONG)
        return va_arg(*arguments, long long);
    if (size == SIZE_LONG)
        return va_arg(*arguments, long);

    int value = va_arg(*arguments, int);

    return size == SIZE_CHAR ? (signed char)value : size == SIZE_SHORT ? (short)value : value;
}

static unsigned long long take_unsigned(Size size, va_list *arguments)
{
    static const unsigned long long masks[] = {UCHAR_MAX, USHRT_MAX, UINT_MAX, ULONG_MAX,
                                               ULLONG_MAX};

    return (unsigned long long)take_signed(size, arguments) & masks[size];
}

/* Divides in place and returns the remainder, with 32-bit divisions only. */
static unsigned take_digit(unsigned long long *value, unsigned base)
{
    unsigned high = (unsigned)(*value >> 32), low = (unsigned)*value;

    if (!high) {
        *value = low / base;
        return low % base;
    }

    unsigned middle = high % base << 16 | low >> 16;
    unsigned bottom = middle % base << 16 | (low & 0xffff);

    *value = (unsigned long long)(high / base) << 32 | middle / base << 16 | bottom / base;
    return bottom % base;
}

static void put_integer(Sink *sink, Field field, const char *prefix, unsigned long long value,
                        unsigned base)
{
    const char *alphabet = field.letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    char digits[sizeof value * CHAR_BIT];
    int count = 0;

    while (value)
        digits[count++] = alphabet[take_digit(&value, base)];

    int least = field.precision < 0 ? 1 : field.precision;
    int zeros = least > count ? least - count : base == 8 && field.alternate;

    field.zeros &= field.precision < 0;

    int after = _sapc_open_field(sink, &field, prefix, (size_t)(zeros + count));

    _sapc_repeat(sink, '0', zeros);
    while (count)
        sink_put(sink, digits[--count]);
    _sapc_repeat(sink, ' ', after);
}

static void put_signed(Sink *sink, Field field, long long value)
{
    const char sign[] = {value < 0 ? '-' : field.sign, '\0'};
    unsigned long long bits = (unsigned long long)value;

    put_integer(sink, field, sign, value < 0 ? -bits : bits, 10);
}

/* Hexadecimal or binary, whose alternate forms start with 0 and the letter. */
static void put_bits(Sink *sink, Field field, unsigned long long value, unsigned base)
{
    const char prefix[] = {'0', field.letter, '\0'};

    put_integer(sink, field, field.alternate && value ? prefix : "", value, base);
}

static void put_text(Sink *sink, Field field, const char *text, size_t length)
{
    field.zeros = false;

    int after = _sapc_open_field(sink, &field, "", length);

    while (length--)
        sink_put(sink, *text++);
    _sapc_repeat(sink, ' ', after);
}

static void put_string(Sink *sink, Field field, const char *text)
{
    size_t length = 0;

    if (!text)
        text = "(null)";
    while ((field.precision < 0 || length < (size_t)field.precision) && text[length])
        length++;
    put_text(sink, field, text, length);
}

static bool is_float_letter(char letter)
{
    return (letter >= 'e' && letter <= 'g') || (letter >= 'E' && letter <= 'G');
}

/* False if the letter is no conversion. */
static bool convert(Sink *sink, Field field, Size size, va_list *arguments)
{
    switch (field.letter) {
    case 'd':
    case 'D':
    case 'i':
        put_signed(sink, field, take_signed(size, arguments));
        return true;
    case 'u':
        put_integer(sink, field, "", take_unsigned(size, arguments), 10);
        return true;
    case 'o':
        put_integer(sink, field, "", take_unsigned(size, arguments), 8);
        return true;
    case 'x':
    case 'X':
        put_bits(sink, field, take_unsigned(size, arguments), 16);
        return true;
    case 'b':
        put_bits(sink, field, take_unsigned(size, arguments), 2);
        return true;
    case 'p':
        put_integer(sink, field, "0x", (uintptr_t)va_arg(*arguments, void *), 16);
        return true;
    case 'c':
        put_text(sink, field, &(char){(char)va_arg(*arguments, int)}, 1);
        return true;
    case 's':
        put_string(sink, field, va_arg(*arguments, const char *));
        return true;
    case '%':
        sink_put(sink, '%');
        return true;
    default:
        if (!is_float_letter(field.letter))
            return false;
        _sapc_format_float(sink, field,
                           size == SIZE_LONG_LONG ? (double)va_arg(*arguments, long double)
                                                  : va_arg(*arguments, double));
        return true;
    }
}

int _sapc_format(Sink *sink, const char *format, va_list arguments)
{
    va_list rest;

    va_copy(rest, arguments);
    while (*format) {
        const char *start = format++;

        if (*start == '%') {
            Field field = parse_field(&format, &rest);
            Size size = parse_size(&format);

            field.letter = *format;
            if (convert(sink, field, size, &rest))
                start = ++format;
        }
        /* Plain text, or what looked like a conversion and was none. */
        while (start < format)
            sink_put(sink, *start++);
    }
    va_end(rest);
    return (int)sink->count;
}
