/* Counts the different words among many: the program of docs/first-profile.md.
 * With -DHASHED it looks in one short list instead of one long one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef HASHED
#define LISTS 256
#else
#define LISTS 1
#endif

struct word {
    char text[4];
    struct word *next;
};

static struct word *lists[LISTS];

static struct word **list_for(const char *text)
{
    unsigned hash = 0;

    while (*text)
        hash = hash * 31 + (unsigned char)*text++;
    return &lists[hash % LISTS];
}

static int is_known(const char *text)
{
    for (struct word *word = *list_for(text); word; word = word->next)
        if (strcmp(word->text, text) == 0)
            return 1;
    return 0;
}

static void learn(const char *text)
{
    struct word *word = malloc(sizeof *word), **list = list_for(text);

    strcpy(word->text, text);
    word->next = *list;
    *list = word;
}

int main(void)
{
    int different = 0;

    for (int i = 0; i < 30000; i++) {
        char text[4];

        sprintf(text, "%x", rand() % 400);
        if (!is_known(text)) {
            learn(text);
            different++;
        }
    }
    printf("%d different words\n", different);
    return 0;
}
