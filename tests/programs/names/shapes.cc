/* Each kind of C++ function. With MORE, code that has nothing to do with them comes first. */
#include "work.h"

#define LAMBDA __attribute__((INLINING))

volatile int sink;

#ifdef MORE
struct Extra {
    long a;
};

long unrelated(Extra extra)
{
    return [&] { return extra.a; }();
}
#endif

namespace geo
{
struct Point {
    CHOSEN Point()
    {
        WORK(1);
    }
};

static CHOSEN void draw(int)
{
    WORK(2);
}

static CHOSEN void draw(const char *const, Point &, void (*)(unsigned long))
{
    WORK(3);
}

namespace
{
struct Hidden {
    CHOSEN void go(short) const
    {
        WORK(4);
    }
};
} // namespace

template <class T, int N> static CHOSEN T pick(T *)
{
    WORK(N);
    return 0;
}
} // namespace geo

template <class F> static CHOSEN void apply(F function)
{
    WORK(7);
    function();
}

static auto outside = [](char) LAMBDA { WORK(8); };

int main()
{
    geo::Point point;

    geo::draw(sink);
    geo::draw("", point, nullptr);
    geo::Hidden().go(1);
    geo::pick<unsigned long, 5>(nullptr);
    geo::pick<char, 6>(nullptr);
    apply([]() LAMBDA { WORK(9); });
    [](int) LAMBDA { WORK(10); }(1);
    apply([]() LAMBDA { WORK(11); });
    outside(1);
    return 0;
}
