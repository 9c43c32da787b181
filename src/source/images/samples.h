/* Turns rows of stored samples into grey. */
#pragma once

#include "core/batch.h"

typedef enum {
    ST_NUMBER_UNSIGNED,
    ST_NUMBER_SIGNED,
    ST_NUMBER_FLOAT,
} StNumberKind;

/* Samples of 16, 24, 32 or 64 bits are in the machine's byte order; other sizes are packed, most
 * significant bit first. */
typedef struct {
    int bits;
    StNumberKind kind;
} StEncoding;

bool st_encoding_is_known(StEncoding encoding);
/* The frame type that holds such samples. */
StSampleType st_encoding_type(StEncoding encoding);
/* Whether they are stored as that type already. */
bool st_encoding_is_native(StEncoding encoding);

/* Writes `count` samples of st_encoding_type(). */
void st_samples_unpack(StEncoding encoding, const uint8_t *stored, size_t count, void *samples);

/* Reverses the bytes of each sample, where they are whole bytes. */
void st_samples_swap(StEncoding encoding, uint8_t *stored, size_t size);

/* Turns unsigned min-is-white samples, once unpacked, into brightness. */
void st_samples_invert(StEncoding encoding, void *samples, int count);

/* Replaces u8 or u16 samples by their entries in a table of the same type. */
void st_samples_look_up(StSampleType type, const void *table, void *samples, int count);

/* The larger of each pair, NaN only where both are. */
void st_samples_maximum(StSampleType type, const void *others, void *samples, int count);
