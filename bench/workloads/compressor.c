/* The realistic workload: makes up a text, ranks its words, packs it with LZ77 and a Huffman code,
 * and unpacks it again. The compiler may inline and clone here as it likes. The parameter picks
 * the text. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "workloads.h"

enum {
    TEXT_BYTES = 3000,
    WORD_BYTES = 24,
    WORD_SLOTS = 1024,

    HASH_SLOTS = 512,
    MATCH_MIN = 3,
    MATCH_MAX = 18,
    MATCH_TRIES = 16,
    DISTANCE_BITS = 12,

    /* A symbol is a byte, or the length of a match. */
    FIRST_LENGTH = 256,
    SYMBOLS = FIRST_LENGTH + MATCH_MAX - MATCH_MIN + 1,
    NODES = 2 * SYMBOLS
};

struct word {
    char text[WORD_BYTES];
    unsigned count;
};

struct token {
    int symbol, distance;
};

struct node {
    unsigned weight;
    int parent, child[2];
};

static char text[TEXT_BYTES + 2 * WORD_BYTES], unpacked[sizeof text];
static int text_length;
static struct word words[WORD_SLOTS];
static struct token tokens[sizeof text];
static int token_count;
static struct node nodes[NODES];
static int heap[SYMBOLS], heap_size;
static unsigned char packed[2 * sizeof text];
static unsigned bit_position;

static unsigned random_below(unsigned limit)
{
    static unsigned long long state;

    if (!state)
        state = 1 + settings.parameter;
    state = state * 6364136223846793005ULL + 1;
    return (unsigned)((state >> 16) % limit);
}

static void write_text(void)
{
    static const char *const syllables[] = {"an", "ber", "co",   "del", "en", "for",
                                            "in", "lo",  "ment", "pro", "re", "tion"};

    for (text_length = 0; text_length < TEXT_BYTES;) {
        char *word = text + text_length;

        *word = '\0';
        for (unsigned left = 1 + random_below(3); left > 0; left--)
            strcat(word, syllables[random_below(1 + random_below(12))]);
        if (random_below(10) == 0)
            sprintf(word + strlen(word), "-%u", random_below(2000));
        text_length += (int)strlen(word);
        text[text_length++] = ' ';
    }
}

static unsigned hash_of(const char *bytes, int length)
{
    unsigned hash = 5381;

    while (length--)
        hash = hash * 33 ^ (unsigned char)*bytes++;
    return hash;
}

DISTINCT static void count_word(const char *start, int length)
{
    char word[WORD_BYTES];
    unsigned slot = hash_of(start, length) % WORD_SLOTS;

    memcpy(word, start, (unsigned)length);
    word[length] = '\0';
    while (words[slot].count && strcmp(words[slot].text, word) != 0)
        slot = (slot + 1) % WORD_SLOTS;
    if (words[slot].count++ == 0)
        strcpy(words[slot].text, word);
}

static int most_common_first(const void *left, const void *right)
{
    struct word *a = *(struct word *const *)left, *b = *(struct word *const *)right;

    return a->count != b->count ? (int)(b->count - a->count) : strcmp(a->text, b->text);
}

DISTINCT static void rank_words(void)
{
    static struct word *ranking[WORD_SLOTS];
    unsigned count = 0;

    memset(words, 0, sizeof words);
    for (int start = 0, end = 0; end < text_length; end++)
        if (text[end] == ' ') {
            count_word(text + start, end - start);
            start = end + 1;
        }
    for (int slot = 0; slot < WORD_SLOTS; slot++)
        if (words[slot].count)
            ranking[count++] = &words[slot];
    qsort(ranking, count, sizeof *ranking, most_common_first);
    sink = ranking[0]->count;
}

DISTINCT static int common_length(int earlier, int at)
{
    int length = 0;

    while (length < MATCH_MAX && at + length < text_length &&
           text[earlier + length] == text[at + length])
        length++;
    return length;
}

DISTINCT static void find_matches(void)
{
    static int latest[HASH_SLOTS], before[sizeof text];

    memset(latest, -1, sizeof latest);
    token_count = 0;
    for (int at = 0; at < text_length;) {
        struct token token = {(unsigned char)text[at], 0};
        int best = 1, earlier = latest[hash_of(text + at, MATCH_MIN) % HASH_SLOTS];

        for (int tries = 0; earlier >= 0 && tries < MATCH_TRIES; tries++) {
            int length = common_length(earlier, at);
            if (length >= MATCH_MIN && length > best) {
                best = length;
                token = (struct token){FIRST_LENGTH + length - MATCH_MIN, at - earlier};
            }
            earlier = before[earlier];
        }
        tokens[token_count++] = token;
        for (; best > 0; best--, at++) {
            int *slot = &latest[hash_of(text + at, MATCH_MIN) % HASH_SLOTS];
            before[at] = *slot;
            *slot = at;
        }
    }
}

static void heap_push(int node)
{
    int at = heap_size++;

    for (; at > 0 && nodes[heap[(at - 1) / 2]].weight > nodes[node].weight; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = node;
}

static int heap_pop(void)
{
    int lightest = heap[0], last = heap[--heap_size], at = 0;

    for (int child = 1; child < heap_size; at = child, child = 2 * at + 1) {
        if (child + 1 < heap_size && nodes[heap[child + 1]].weight < nodes[heap[child]].weight)
            child++;
        if (nodes[heap[child]].weight >= nodes[last].weight)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return lightest;
}

/* Returns the root. */
DISTINCT static int build_code(void)
{
    int next = SYMBOLS;

    memset(nodes, 0, sizeof nodes);
    for (int i = 0; i < token_count; i++)
        nodes[tokens[i].symbol].weight++;
    for (int symbol = 0; symbol < SYMBOLS; symbol++)
        if (nodes[symbol].weight)
            heap_push(symbol);
    for (; heap_size > 1; heap_push(next++))
        for (int side = 0; side < 2; side++) {
            int child = nodes[next].child[side] = heap_pop();
            nodes[child].parent = next;
            nodes[next].weight += nodes[child].weight;
        }
    return heap_pop();
}

DISTINCT static void put_bit(int bit)
{
    packed[bit_position / 8] |= (unsigned char)(bit << bit_position % 8);
    bit_position++;
}

static int get_bit(void)
{
    unsigned position = bit_position++;
    return packed[position / 8] >> position % 8 & 1;
}

static void put_code(int node)
{
    int parent = nodes[node].parent;

    if (parent) {
        put_code(parent);
        put_bit(nodes[parent].child[1] == node);
    }
}

DISTINCT static void pack(void)
{
    memset(packed, 0, sizeof packed);
    bit_position = 0;
    for (const struct token *token = tokens; token < tokens + token_count; token++) {
        put_code(token->symbol);
        for (int bit = token->distance ? DISTANCE_BITS : 0; bit-- > 0;)
            put_bit(token->distance >> bit & 1);
    }
}

DISTINCT static void unpack(int root)
{
    bit_position = 0;
    for (int at = 0; at < text_length;) {
        int symbol = root, distance = 0;

        while (symbol >= SYMBOLS)
            symbol = nodes[symbol].child[get_bit()];
        if (symbol < FIRST_LENGTH) {
            unpacked[at++] = (char)symbol;
            continue;
        }
        for (int bit = 0; bit < DISTANCE_BITS; bit++)
            distance = distance << 1 | get_bit();
        for (int left = symbol - FIRST_LENGTH + MATCH_MIN; left > 0; left--, at++)
            unpacked[at] = unpacked[at - distance];
    }
}

void compressor_round(void)
{
    write_text();
    rank_words();
    find_matches();

    int root = build_code();
    pack();
    unpack(root);
    if (memcmp(text, unpacked, (unsigned)text_length) != 0)
        exit(1);
}
