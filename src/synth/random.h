/* Random numbers that are functions of a key, so that frames can be made in any order. */
#pragma once

#include <stdint.h>

enum {
    ST_NORMAL_QUANTILES = 1 << 16
};

/* A new key, or 64 random bits, from a key and a counter. This is the SplitMix64 generator. */
static inline uint64_t st_random_bits(uint64_t key, uint64_t counter) {
    uint64_t bits = key + (counter + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/* From 0 up to 1. */
static inline double st_random_uniform(uint64_t key, uint64_t counter) {
    return (double)(st_random_bits(key, counter) >> 11) * 0x1p-53;
}

/* The standard normal distribution's evenly spaced quantiles: 16 random bits pick a deviate. */
const float *st_normal_quantiles(void);

/* Where a walk from 0 with standard normal steps is after `steps`, up to 2^26, of them. */
double st_random_walk(uint64_t key, int steps);
