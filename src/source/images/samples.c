#include "source/images/samples.h"

#include <math.h>
#include <string.h>

bool st_encoding_is_known(StEncoding encoding) {
    int bits = encoding.bits;
    if (encoding.kind == ST_NUMBER_FLOAT)
        return bits == 16 || bits == 24 || bits == 32 || bits == 64;
    return (bits >= 1 && bits <= 32) || bits == 64;
}

StSampleType st_encoding_type(StEncoding encoding) {
    if (encoding.kind != ST_NUMBER_UNSIGNED || encoding.bits > 16)
        return ST_SAMPLE_F32;
    return encoding.bits > 8 ? ST_SAMPLE_U16 : ST_SAMPLE_U8;
}

bool st_encoding_is_native(StEncoding encoding) {
    return encoding.kind == ST_NUMBER_FLOAT
               ? encoding.bits == 32
               : encoding.kind == ST_NUMBER_UNSIGNED && (encoding.bits == 8 || encoding.bits == 16);
}

/* Floats of 16 and 24 bits. */
static float widen_float(uint32_t word, int bits) {
    int exponent_bits = bits == 16 ? 5 : 7, fraction_bits = bits - 1 - exponent_bits;
    int top = (1 << exponent_bits) - 1, exponent = (int)(word >> fraction_bits) & top;
    uint32_t one = 1U << fraction_bits, fraction = word & (one - 1);
    float size = exponent == top ? (fraction ? NAN : INFINITY)
                                 : ldexpf((float)(exponent ? fraction + one : fraction),
                                          MAX(exponent, 1) - top / 2 - fraction_bits);
    return word >> (bits - 1) ? -size : size;
}

static inline void store(StEncoding encoding, uint32_t word, void *samples, size_t i) {
    int spare = 32 - encoding.bits;
    if (encoding.kind == ST_NUMBER_FLOAT)
        ((float *)samples)[i] = widen_float(word, encoding.bits);
    else if (encoding.kind == ST_NUMBER_SIGNED)
        ((float *)samples)[i] = (float)((int32_t)(word << spare) >> spare);
    else if (encoding.bits > 16)
        ((float *)samples)[i] = (float)word;
    else if (encoding.bits > 8)
        ((uint16_t *)samples)[i] = (uint16_t)word;
    else
        ((uint8_t *)samples)[i] = (uint8_t)word;
}

static void unpack_bits(StEncoding encoding, const uint8_t *stored, size_t count, void *samples) {
    uint64_t pending = 0, mask = ((uint64_t)1 << encoding.bits) - 1;
    int pending_bits = 0;
    for (size_t i = 0; i < count; i++) {
        for (; pending_bits < encoding.bits; pending_bits += 8)
            pending = pending << 8 | *stored++;
        pending_bits -= encoding.bits;
        store(encoding, (uint32_t)(pending >> pending_bits & mask), samples, i);
    }
}

static void unpack_bytes(StEncoding encoding, const uint8_t *stored, size_t count, void *samples) {
    size_t size = (size_t)encoding.bits / 8;
    for (size_t i = 0; i < count; i++, stored += size) {
        uint32_t word = 0;
        for (size_t byte = 0; byte < size; byte++)
            word = word << 8 | stored[G_BYTE_ORDER == G_BIG_ENDIAN ? byte : size - 1 - byte];
        store(encoding, word, samples, i);
    }
}

#define TO_FLOAT(type)                 \
    for (size_t i = 0; i < count; i++) \
    ((float *)samples)[i] = (float)((const type *)(const void *)stored)[i]

void st_samples_unpack(StEncoding encoding, const uint8_t *stored, size_t count, void *samples) {
    int bits = encoding.bits;
    bool is_signed = encoding.kind == ST_NUMBER_SIGNED;
    if (st_encoding_is_native(encoding))
        memcpy(samples, stored, count * (size_t)bits / 8);
    else if (bits == 64 && encoding.kind == ST_NUMBER_FLOAT)
        TO_FLOAT(double);
    else if (bits == 64 && is_signed)
        TO_FLOAT(int64_t);
    else if (bits == 64)
        TO_FLOAT(uint64_t);
    else if (bits == 32 && is_signed)
        TO_FLOAT(int32_t);
    else if (bits == 32)
        TO_FLOAT(uint32_t);
    else if (bits == 16 && is_signed)
        TO_FLOAT(int16_t);
    else if (bits == 8)
        TO_FLOAT(int8_t);
    else if (bits % 8 == 0)
        unpack_bytes(encoding, stored, count, samples);
    else
        unpack_bits(encoding, stored, count, samples);
}

void st_samples_swap(StEncoding encoding, uint8_t *stored, size_t size) {
    size_t step = (size_t)encoding.bits / 8;
    if (encoding.bits == 16) {
        uint16_t *words = (void *)stored;
        for (size_t i = 0; i < size / 2; i++)
            words[i] = (uint16_t)(words[i] << 8 | words[i] >> 8);
    } else if (encoding.bits == 32) {
        uint32_t *words = (void *)stored;
        for (size_t i = 0; i < size / 4; i++)
            words[i] = GUINT32_SWAP_LE_BE(words[i]);
    } else if (encoding.bits % 8 == 0 && step > 1) {
        for (uint8_t *sample = stored; sample < stored + size; sample += step)
            for (size_t low = 0, high = step - 1; low < high; low++, high--) {
                uint8_t byte = sample[low];
                sample[low] = sample[high];
                sample[high] = byte;
            }
    }
}

void st_samples_invert(StEncoding encoding, void *samples, int count) {
    StSampleType type = st_encoding_type(encoding);
    uint64_t white = UINT64_MAX >> (64 - encoding.bits);
    if (type == ST_SAMPLE_U8)
        for (int i = 0; i < count; i++)
            ((uint8_t *)samples)[i] ^= (uint8_t)white;
    else if (type == ST_SAMPLE_U16)
        for (int i = 0; i < count; i++)
            ((uint16_t *)samples)[i] ^= (uint16_t)white;
}

void st_samples_look_up(StSampleType type, const void *table, void *samples, int count) {
    uint8_t *bytes = samples;
    uint16_t *words = samples;
    if (type == ST_SAMPLE_U8)
        for (int i = 0; i < count; i++)
            bytes[i] = ((const uint8_t *)table)[bytes[i]];
    else
        for (int i = 0; i < count; i++)
            words[i] = ((const uint16_t *)table)[words[i]];
}

void st_samples_maximum(StSampleType type, const void *others, void *samples, int count) {
    uint8_t *bytes = samples;
    uint16_t *words = samples;
    float *floats = samples;
    if (type == ST_SAMPLE_U8)
        for (int i = 0; i < count; i++)
            bytes[i] = MAX(bytes[i], ((const uint8_t *)others)[i]);
    else if (type == ST_SAMPLE_U16)
        for (int i = 0; i < count; i++)
            words[i] = MAX(words[i], ((const uint16_t *)others)[i]);
    else
        for (int i = 0; i < count; i++) {
            float other = ((const float *)others)[i];
            floats[i] = other > floats[i] || isnan(floats[i]) ? other : floats[i];
        }
}
