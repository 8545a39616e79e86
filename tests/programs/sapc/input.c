/* Reads the console in each of the ways that course programs do. Results are in brackets. */
#include <stdio.h>

int main(void)
{
    char word[20], key;
    int number;

    scanf("%s", word);
    scanf("%c", &key); /* the newline after the word is gone */
    printf("[%s %c]", word, key);
    scanf("%c\n", &key); /* waits for a key that is not blank, and swallows it */
    printf("[%c]", key);
    fscanf(sys_get_console_dev(), "%x", &number); /* only CONSOLE echoes */
    printf("[%d]", number);
    printf("[%s]", gets(word));
    printf("[%s]", fgets(word, 3, CONSOLE));
    printf("[%s]", fgets(word, sizeof word, CONSOLE));
    while (!readyc(CONSOLE))
        continue;
    printf("[%d]", rawgetc(CONSOLE));
    printf("[%d]", getchar());
    printf("[%d]", scanf("%d", &number));
    printf("[%s]", gets(word));
    getchar();
    printf("[not stopped by ^C]");
    return 0;
}
