/* Random numbers: SplitMix64 (Steele, Lea and Flood 2014). Integer arithmetic only, so a seed
 * gives the same numbers on every machine. */
#ifndef SLM_BASE_RANDOM_H
#define SLM_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} slm_random;

/* A one-to-one scramble of 64 bits, also good as a hash step. */
static inline uint64_t slm_mix(uint64_t z)
{
    z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
    return z ^ (z >> 31);
}

/* Each purpose, such as "nodes" or "folds", and each index has a stream of its own. */
static inline slm_random slm_random_start(uint64_t seed, const char *purpose, uint64_t index)
{
    uint64_t state = slm_mix(seed + 1);
    for (; *purpose; purpose++)
        state = slm_mix(state + (unsigned char)*purpose);
    return (slm_random){slm_mix(state + index)};
}

static inline uint64_t slm_random_bits(slm_random *random)
{
    return slm_mix(random->state += UINT64_C(0x9e3779b97f4a7c15));
}

/* In [low, high). */
static inline double slm_random_uniform(slm_random *random, double low, double high)
{
    return low + (high - low) * ((double)(slm_random_bits(random) >> 11) * 0x1p-53);
}

/* From 0 to count - 1. The modulo's bias is below count / 2^64. */
static inline size_t slm_random_below(slm_random *random, size_t count)
{
    return (size_t)(slm_random_bits(random) % count);
}

/* Fills `order` with a shuffle of 0 to count - 1. */
static inline void slm_random_order(slm_random *random, size_t *order, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t j = slm_random_below(random, i + 1);
        order[i] = i;
        order[i] = order[j];
        order[j] = i;
    }
}

#endif
