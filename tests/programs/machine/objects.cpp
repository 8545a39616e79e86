// Needs constructors before main, destructors after it, virtual calls, new, and 64-bit division.
#include <stdio.h>

struct Shape {
    virtual ~Shape() = default;
    virtual int sides() const = 0;
};

struct Square : Shape {
    int sides() const override
    {
        return 4;
    }
};

static struct Greeter {
    Greeter()
    {
        printf("before\n");
    }
    ~Greeter()
    {
        printf("after\n");
    }
} greeter;

int main()
{
    static Square local;
    Shape *shape = new Square;
    volatile long long large = 1LL << 40;

    printf("%d %d\n", shape->sides() + local.sides(), int(large / (large >> 3)));
    delete shape;
}
