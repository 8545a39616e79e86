/* Standard C alone, so it must print the same here as on the host. Its first argument names a file
 * of text. */
#include <errno.h>
#include <fenv.h>
#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wctype.h>

/* C leaves these names to the program. */
int read = 1, write = 2, open = 3, times = 4;

static _Thread_local int counter = 41;
static _Thread_local _Alignas(64) char scratch[100];
static jmp_buf escape;
static volatile sig_atomic_t signalled;

__attribute__((constructor)) static void before(void)
{
    printf("constructor %d\n", ++counter);
}

__attribute__((destructor)) static void after(void)
{
    printf("destructor, with no newline");
}

static void at_exit(void)
{
    puts("atexit");
}

static void note_signal(int number)
{
    signalled = number == SIGINT;
}

static void descend(int depth)
{
    if (depth > 0)
        descend(depth - 1);
    if (depth == 0)
        longjmp(escape, 0);
}

static void show(const char *path)
{
    FILE *file = fopen(path, "rb");

    printf("%s:", path);
    for (int byte; file && (byte = getc(file)) != EOF;)
        printf(" %02x", byte);
    printf(file ? "\n" : " absent %d\n", errno == ENOENT);
    if (file)
        fclose(file);
}

static void use_files(const char *given)
{
    FILE *file = fopen(given, "a");
    char word[8] = "";

    fputs("more", file);
    fclose(file);
    show(given);

    file = fopen("new", "w+");
    fputs("abc", file);
    fseek(file, 5, SEEK_SET);
    fputc('z', file);
    printf("at %ld, exclusive %d\n", ftell(file), fopen("./new", "wx") == NULL);
    fclose(file);
    printf("renamed %d\n", rename("new", given));
    show("new");
    show(given);

    file = fopen(given, "r");
    printf("removed %d\n", remove(given));
    printf("still open %c, read only %d\n", getc(file), fputc('x', file) == EOF);
    fclose(file);
    show(given);

    file = tmpfile();
    for (int i = 0; i < 20000; i++)
        fprintf(file, "%d\n", i);
    fseek(file, -6, SEEK_END);
    printf("temporary %s", fgets(word, sizeof word, file));
    fclose(file);
}

static void use_numbers(void)
{
    volatile double two = 2;

    printf("%.12f %.12f %.12f %a\n", sqrt(two), pow(two, 0.3), atan2(1, two), two / 3);
    printf("%" PRIu64 " %zu %Lg %g\n", UINT64_MAX / 3, sizeof(int), 1.5L, strtod("1e-3", NULL));
    fesetround(FE_UPWARD);
    printf("%ld\n", lrint(two + 0.1));
    fesetround(FE_TONEAREST);
    errno = 0;
    strtol("99999999999999999999", NULL, 10);
    printf("range %d, %c\n", errno == ERANGE, (char)towupper(L'q'));
}

int main(int argc, char **argv)
{
    struct timespec now;
    char *volatile own = scratch;
    void *aligned = aligned_alloc(4096, 4096);

    atexit(at_exit);
    for (int i = 1; i < argc; i++)
        printf("argument <%s>\n", argv[i]);
    printf("%d %d\n", argv[argc] == NULL, read + write + open + times);
    printf("thread %d %d %d\n", counter, own[99], (int)((uintptr_t)own % 64));
    printf("aligned %d, time %d\n", (int)((uintptr_t)aligned % 4096),
           timespec_get(&now, TIME_UTC) == TIME_UTC && now.tv_sec > 1500000000);
    free(aligned);
    switch (setjmp(escape)) {
    case 0:
        descend(5);
        break;
    case 1:
        puts("jumped");
        break;
    default:
        puts("lost");
    }
    signal(SIGINT, note_signal);
    raise(SIGINT);
    printf("signalled %d\n", signalled);
    use_numbers();
    use_files(argv[1]);
    return 42;
}
