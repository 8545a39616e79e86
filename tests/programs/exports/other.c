/* A second static function named helper. */
int from_other_file(int n);

static int helper(int n)
{
    return n - 1;
}

int from_other_file(int n)
{
    return helper(n);
}
