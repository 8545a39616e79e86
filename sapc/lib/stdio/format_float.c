/* The conversions %e, %f and %g. */
#include "decimal.h"
#include "format.h"

enum {
    DEFAULT_PRECISION = 6,
    TO_UPPER_CASE = 'A' - 'a'
};

/* How the digits are shown. */
typedef struct {
    int point; /* how many of them precede the decimal point */
    int places;
    char suffix[sizeof "e+308"];
    int suffix_length;
} Layout;

static Layout scientific(const Decimal *decimal, int places, bool upper)
{
    int exponent = decimal->point - 1;
    int size = exponent < 0 ? -exponent : exponent;
    Layout layout = {1, places, {upper ? 'E' : 'e', exponent < 0 ? '-' : '+'}, 2};

    for (int unit = size >= 100 ? 100 : 10; unit; unit /= 10)
        layout.suffix[layout.suffix_length++] = (char)('0' + size / unit % 10);
    return layout;
}

static Layout shortest(Decimal *decimal, int digits, bool upper, bool keep_zeros)
{
    _sapc_round(decimal, digits);

    bool plain = decimal->point > -4 && decimal->point <= digits;

    if (!keep_zeros && digits > MOST_DIGITS)
        digits = MOST_DIGITS; /* the rest are zeros */
    while (!keep_zeros && digits > 1 && decimal_digit(decimal, digits - 1) == '0')
        digits--;
    if (!plain)
        return scientific(decimal, digits - 1, upper);
    return (Layout){.point = decimal->point,
                    .places = digits > decimal->point ? digits - decimal->point : 0};
}

static Layout round_and_lay_out(Decimal *decimal, const Field *field, bool upper)
{
    int precision = field->precision < 0 ? DEFAULT_PRECISION : field->precision;

    switch (field->letter) {
    case 'f':
    case 'F':
        _sapc_round(decimal, decimal->point + precision);
        return (Layout){.point = decimal->point, .places = precision};
    case 'e':
    case 'E':
        _sapc_round(decimal, 1 + precision);
        return scientific(decimal, precision, upper);
    default:
        return shortest(decimal, precision ? precision : 1, upper, field->alternate);
    }
}

void _sapc_format_float(Sink *sink, Field field, double value)
{
    Decimal decimal;

    _sapc_decimal(&decimal, value);

    const char sign[] = {decimal.negative ? '-' : field.sign, '\0'};
    bool upper = field.letter < 'a';
    int after;

    if (decimal.special) {
        field.zeros = false;
        after = _sapc_open_field(sink, &field, sign, sizeof "inf" - 1);
        for (const char *at = decimal.special; *at; at++)
            sink_put(sink, upper ? (char)(*at + TO_UPPER_CASE) : *at);
    } else {
        Layout layout = round_and_lay_out(&decimal, &field, upper);
        int whole = layout.point > 1 ? layout.point : 1;
        bool has_point = layout.places || field.alternate;

        after = _sapc_open_field(
            sink, &field, sign, (size_t)(whole + has_point + layout.places + layout.suffix_length));
        for (int place = 1 - whole; place <= layout.places; place++) {
            sink_put(sink, decimal_digit(&decimal, layout.point - 1 + place));
            if (place == 0 && has_point)
                sink_put(sink, '.');
        }
        for (int index = 0; index < layout.suffix_length; index++)
            sink_put(sink, layout.suffix[index]);
    }
    _sapc_repeat(sink, ' ', after);
}
