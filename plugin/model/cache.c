#include "plugin/model/cache.h"

#include <glib.h>

enum {
    HOST_LINE = 64
};

Cache cache_new(unsigned entries, unsigned least_ways)
{
    unsigned sets = 1U << (g_bit_storage(entries / least_ways) - 1);
    uint32_t *tags = g_aligned_alloc(entries, sizeof *tags, HOST_LINE);

    return (Cache){memset(tags, 0xff, entries * sizeof *tags), sets - 1, entries / sets};
}

void cache_free(Cache *cache)
{
    g_aligned_free(cache->tags);
}

/* Half the size of a key, so that a set fits one line of the host's own cache. */
static uint32_t tag_of(uint64_t key)
{
    return (uint32_t)key + (uint32_t)(key >> 32) * 0x9e3779b9U;
}

G_ALWAYS_INLINE inline bool cache_use(Cache *cache, uint64_t key)
{
    const uint32_t tag = tag_of(key), ways = cache->ways;
    uint32_t *set = &cache->tags[(key & cache->set_mask) * ways], moved = tag;

#pragma GCC unroll 4
    for (unsigned way = 0; way < ways; way++) {
        uint32_t held = set[way];

        set[way] = moved;
        if (held == tag)
            return true;
        moved = held;
    }
    return false;
}
