/* A row at the CSV's precision. A stored row prints exactly as the tracker's own does. */
#pragma once

#include "spiraltrack.h"

#include <math.h>

typedef struct {
    float dx, dy;              /* NaN where the status has no position */
    int16_t score;             /* in ten-thousandths, or ST_NO_SCORE */
    uint16_t sigma_x, sigma_y; /* see st_sigma_encode() */
    uint8_t status;
} StRecord;

enum {
    ST_NO_SCORE = INT16_MIN,
    ST_STATUS_COUNT = ST_STATUS_PENDING + 1,

    /* Sigma's codes: 0 for none, then millionths, ten-thousandths and tenths of a pixel. */
    ST_SIGMA_USUAL = 1000,
    ST_SIGMA_LARGE = ST_SIGMA_USUAL + 50000,
};

static inline bool st_status_has_position(StStatus status) {
    return status <= ST_STATUS_AMBIGUOUS;
}

/* Whether drift and measures may use the position. */
static inline bool st_status_is_trusted(StStatus status) {
    return status <= ST_STATUS_MANUAL;
}

/* Never rounds to zero, since readers weight by 1/sigma². */
static inline uint16_t st_sigma_encode(float sigma) {
    if (sigma >= 0.0009995f && sigma < 4.99995f)
        return (uint16_t)(ST_SIGMA_USUAL + (int)(sigma * 1e4 + 0.5));
    if (isnan(sigma))
        return 0;
    if (sigma < 1)
        return (uint16_t)fmin(fmax(sigma * 1e6 + 0.5, 1), ST_SIGMA_USUAL - 1);
    return (uint16_t)(ST_SIGMA_LARGE + fmin(sigma * 10.0 + 0.5, 9999));
}

static inline float st_sigma_decode(uint16_t code) {
    return code > ST_SIGMA_LARGE   ? (float)(code - ST_SIGMA_LARGE) * 0.1f
           : code > ST_SIGMA_USUAL ? (float)(code - ST_SIGMA_USUAL) * 1e-4f
           : code                  ? (float)code * 1e-6f
                                   : NAN;
}

static inline int16_t st_score_encode(float score) {
    if (isnan(score))
        return ST_NO_SCORE;
    double clamped = score < -1 ? -1 : score > 1 ? 1 : score;
    return (int16_t)((int)(clamped * 1e4 + 10000.5) - 10000);
}

static inline float st_score_decode(int16_t code) {
    return code == ST_NO_SCORE ? NAN : (float)code * 1e-4f;
}

static inline StRecord st_record_pack(const StRow *row) {
    bool placed = st_status_has_position(row->status);
    return (StRecord){placed ? row->dx : NAN,        placed ? row->dy : NAN,
                      st_score_encode(row->score),   st_sigma_encode(row->sigma_x),
                      st_sigma_encode(row->sigma_y), (uint8_t)row->status};
}

static inline StRow st_record_unpack(const StRecord *record) {
    return (StRow){record->dx,
                   record->dy,
                   st_score_decode(record->score),
                   st_sigma_decode(record->sigma_x),
                   st_sigma_decode(record->sigma_y),
                   (StStatus)record->status};
}
