/* A second unit, with a static function of the same name as the first's. */
extern volatile unsigned sink;

void other_entry(void);

__attribute__((noinline)) static void helper(void)
{
    sink -= 7;
}

void other_entry(void)
{
    helper();
}
