/* One pixel of a row of any type. Shared by host and device code. */
#pragma once

#include "core/portable.h"
#include "spiraltrack.h"

ST_INLINE float st_row_sample(const void *row, int x, StSampleType type) {
    return type == ST_SAMPLE_U8    ? (float)((const uint8_t *)row)[x]
           : type == ST_SAMPLE_U16 ? (float)((const uint16_t *)row)[x]
                                   : ((const float *)row)[x];
}
