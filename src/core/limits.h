/* Stated limits. Input past them is refused before anything large is allocated. */
#pragma once

enum {
    ST_MAX_FRAME_SIDE = 32768,
    ST_MAX_FRAME_PIXELS = 1 << 28,
    ST_MAX_FRAMES = 50000000,        /* in a video */
    ST_MAX_PLANES = 1 << 24,         /* in a TIFF data set or a folder */
    ST_MAX_METADATA_BYTES = 1 << 30, /* in one TIFF tag */
    ST_MAX_REGIONS = 1 << 18,
    ST_MIN_REGION_SIDE = 5,
    ST_MAX_REGION_SIDE = 512,
    ST_MAX_COORDINATE = 1 << 20,  /* of a region, either side of zero */
    ST_MAX_RING_POINTS = 1 << 16, /* in one polygon */
    ST_MAX_RADIUS = 512,
    ST_MAX_THREADS = 256,
    ST_MAX_GPUS = 16,
};
