/* Spins with the saved EBP of a frame spoilt in each of four ways, and then left alone. */
enum {
    TURNS = 300000
};

static volatile unsigned sink;

#define SPIN_WITH_SAVED_EBP(name, value)                                                           \
    static void name(void)                                                                         \
    {                                                                                              \
        volatile unsigned *frame = __builtin_frame_address(0);                                     \
        unsigned saved = *frame;                                                                   \
                                                                                                   \
        *frame = (value);                                                                          \
        for (int turn = 0; turn < TURNS; turn++)                                                   \
            sink++;                                                                                \
        *frame = saved;                                                                            \
    }

SPIN_WITH_SAVED_EBP(null, 0)
SPIN_WITH_SAVED_EBP(odd, saved + 1)
SPIN_WITH_SAVED_EBP(unmapped, 0x400000)
SPIN_WITH_SAVED_EBP(circular, (unsigned)frame)
SPIN_WITH_SAVED_EBP(sound, saved)

static void spoil_frames(void)
{
    null();
    odd();
    unmapped();
    circular();
    sound();
}

int main(void)
{
    spoil_frames();
    return 0;
}
