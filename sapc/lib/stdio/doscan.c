#include "conversion.h"
#include "scan.h"
#include <stddef.h>

enum {
    NOT_READ = -2
};

typedef struct {
    int (*get)(void *context);
    void *context;
    int next;
    int taken;
    int room; /* what is left of the field's width */
} Input;

typedef enum {
    MATCHED,
    MISMATCHED,
    ENDED
} Outcome;

/* The end of a field looks like the end of the input. */
static int peek(Input *input)
{
    if (input->room == 0)
        return END_OF_INPUT;
    if (input->next == NOT_READ)
        input->next = input->get(input->context);
    return input->next;
}

static char take(Input *input)
{
    int ch = peek(input);

    input->next = NOT_READ;
    input->taken++;
    input->room--;
    return (char)ch;
}

static bool take_if(Input *input, char wanted)
{
    if (peek(input) != (unsigned char)wanted)
        return false;
    take(input);
    return true;
}

static void skip_space(Input *input)
{
    while (is_space(peek(input)))
        take(input);
}

static Outcome match(Input *input, char wanted)
{
    return take_if(input, wanted) ? MATCHED : peek(input) == END_OF_INPUT ? ENDED : MISMATCHED;
}

static void store(void *target, Size size, unsigned long long value)
{
    if (!target)
        return;
    if (size == SIZE_CHAR)
        *(unsigned char *)target = (unsigned char)value;
    else if (size == SIZE_SHORT)
        *(unsigned short *)target = (unsigned short)value;
    else if (size == SIZE_INT)
        *(unsigned *)target = (unsigned)value;
    else if (size == SIZE_LONG)
        *(unsigned long *)target = (unsigned long)value;
    else
        *(unsigned long long *)target = value;
}

/* Base 0 lets the number's prefix choose. */
static Outcome scan_number(Input *input, unsigned base, Size size, void *target)
{
    bool negative = !take_if(input, '+') && take_if(input, '-');
    bool has_digits = take_if(input, '0');
    unsigned long long value = 0;

    if (has_digits && (base == 0 || base == 16) && (take_if(input, 'x') || take_if(input, 'X')))
        base = 16;
    else if (base == 0)
        base = has_digits ? 8 : 10;
    for (; digit_value(peek(input)) < base; has_digits = true)
        value = value * base + digit_value(take(input));
    if (!has_digits)
        return MISMATCHED;
    store(target, size, negative ? -value : value);
    return MATCHED;
}

/* `set` follows the bracket of %[...]. Returns the closing bracket, or NULL if there is none. */
static const char *end_of_set(const char *set)
{
    set += *set == '^';
    set += *set == ']';
    while (*set && *set != ']')
        set++;
    return *set ? set : NULL;
}

static bool is_in_set(const char *set, int ch)
{
    bool inverted = *set == '^';
    const unsigned char *first = (const unsigned char *)set + inverted;

    for (const unsigned char *at = first; at == first || *at != ']'; at++) {
        bool is_range = *at == '-' && at != first && at[1] != ']' && at[-1] <= at[1];

        if (is_range ? ch >= at[-1] && ch <= at[1] : ch == *at)
            return !inverted;
    }
    return inverted;
}

/* `conversion` points at the c, the s or the [. */
static Outcome scan_text(Input *input, const char *conversion, char *target)
{
    int length = 0;

    for (int ch; (ch = peek(input)) != END_OF_INPUT; length++) {
        if (*conversion == 's' ? is_space(ch)
                               : *conversion == '[' && !is_in_set(conversion + 1, ch))
            break;
        take(input);
        if (target)
            target[length] = (char)ch;
    }
    if (length == 0)
        return MISMATCHED;
    if (target && *conversion != 'c')
        target[length] = '\0';
    return MATCHED;
}

static Outcome scan_field(Input *input, const char *conversion, int width, Size size, void *target)
{
    char letter = *conversion;

    if (letter != 'c' && letter != '[')
        skip_space(input);
    if (peek(input) == END_OF_INPUT)
        return ENDED;
    input->room = width ? width : letter == 'c' ? 1 : INT_MAX;
    if (letter >= 'A' && letter <= 'Z') {
        letter += 'a' - 'A';
        size = size == SIZE_INT ? SIZE_LONG : size;
    }

    switch (letter) {
    case 'd':
    case 'u':
        return scan_number(input, 10, size, target);
    case 'i':
        return scan_number(input, 0, size, target);
    case 'o':
        return scan_number(input, 8, size, target);
    case 'x':
        return scan_number(input, 16, size, target);
    case 'p':
        return scan_number(input, 16, SIZE_LONG, target);
    default:
        letter = *conversion;
        return letter == 'c' || letter == 's' || letter == '['
                   ? scan_text(input, conversion, target)
                   : MISMATCHED;
    }
}

/* Carries out the conversion that follows a %, and moves the format past it. */
static Outcome convert(Input *input, const char **format, va_list *arguments, int *stored)
{
    bool discards = **format == '*';

    *format += discards;

    int width = parse_count(format);
    Size size = parse_size(format);
    const char *conversion = *format;
    const char *last = *conversion == '[' ? end_of_set(conversion + 1) : conversion;

    if (!last || !*last)
        return MISMATCHED;
    *format = last + 1;
    if (*conversion == '%') {
        skip_space(input);
        return match(input, '%');
    }

    void *target = discards ? NULL : va_arg(*arguments, void *);

    if (*conversion == 'n') {
        store(target, size, (unsigned)input->taken);
        return MATCHED;
    }

    Outcome outcome = scan_field(input, conversion, width, size, target);

    *stored += outcome == MATCHED && !discards;
    return outcome;
}

int _doscan(int (*get)(void *context), void *context, const char *format, va_list arguments)
{
    Input input = {.get = get, .context = context, .next = NOT_READ};
    Outcome outcome = MATCHED;
    int stored = 0;
    va_list rest;

    va_copy(rest, arguments);
    while (*format && outcome == MATCHED) {
        char directive = *format++;

        input.room = INT_MAX;
        if (is_space(directive))
            skip_space(&input);
        else if (directive == '%')
            outcome = convert(&input, &format, &rest, &stored);
        else
            outcome = match(&input, directive);
    }
    va_end(rest);
    return outcome == ENDED && stored == 0 ? END_OF_INPUT : stored;
}
