/* Never run: the tests of exports make up samples at its addresses. */
int from_other_file(int n);

static inline __attribute__((always_inline)) int inlined(int n)
{
    return n * 7;
}

static int helper(int n)
{
    return n + 1; /* <b>bold</b> & </script> */
}

static int recurse(int n)
{
    return n ? recurse(n - 1) + helper(n) : 0;
}

static int outer(int n)
{
    return inlined(n);
}

int main(void)
{
    return recurse(3) + outer(2) + from_other_file(1);
}
