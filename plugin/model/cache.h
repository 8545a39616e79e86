/* A set-associative cache that replaces what was used longest ago. A TLB is one too. */
#ifndef PLUGIN_CACHE_H
#define PLUGIN_CACHE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t *tags; /* set by set, the latest first */
    uint32_t set_mask, ways;
} Cache;

/* It gets more ways where that makes the number of sets a power of two. */
Cache cache_new(unsigned entries, unsigned least_ways);
void cache_free(Cache *cache);

/* Whether it held the key, as it does from now on. The key's low bits choose the set. */
bool cache_use(Cache *cache, uint64_t key);

#endif
