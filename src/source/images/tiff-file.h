/* The structure of a TIFF file: its directories and their tags. libtiff takes tens of microseconds
 * to read a directory, and this one system call, which is what makes long stacks open quickly. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>
#include <stdint.h>

/* Once open, it may be read from several threads. */
typedef struct {
    int fd;
    uint64_t size, first_directory;
    bool big_endian, big_tiff;
} StTiffFile;

typedef enum {
    ST_TAG_SUBFILE_TYPE,
    ST_TAG_WIDTH,
    ST_TAG_HEIGHT,
    ST_TAG_BITS,
    ST_TAG_COMPRESSION,
    ST_TAG_PHOTOMETRIC,
    ST_TAG_FILL_ORDER,
    ST_TAG_DESCRIPTION,
    ST_TAG_STRIP_OFFSETS,
    ST_TAG_SAMPLES,
    ST_TAG_ROWS_PER_STRIP,
    ST_TAG_STRIP_SIZES,
    ST_TAG_X_RESOLUTION,
    ST_TAG_Y_RESOLUTION,
    ST_TAG_PLANAR,
    ST_TAG_RESOLUTION_UNIT,
    ST_TAG_SOFTWARE,
    ST_TAG_COLOUR_MAP,
    ST_TAG_TILE_WIDTH,
    ST_TAG_TILE_OFFSETS,
    ST_TAG_TILE_SIZES,
    ST_TAG_EXTRA_SAMPLES,
    ST_TAG_SAMPLE_FORMAT,
    ST_TAG_IMAGE_DEPTH,
    ST_TAG_METAMORPH_PLANES,
    ST_TAG_ZEISS_LSM,
    ST_TAG_MICRO_MANAGER,
    ST_TAG_COUNT,
} StTiffTag;

typedef struct {
    uint64_t count; /* 0 where the tag is absent */
    int type;
    uint8_t value[8]; /* the values, or their offset, as in the file */
} StTiffField;

typedef struct {
    const StTiffFile *file;
    uint64_t offset, next;
    StTiffField fields[ST_TAG_COUNT];
} StTiffDirectory;

/* NULL where the file is unreadable or no TIFF. */
StTiffFile *st_tiff_file_open(const char *path, GError **error);
void st_tiff_file_free(StTiffFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StTiffFile, st_tiff_file_free)

/* False unless all the bytes are there. */
bool st_tiff_file_read(const StTiffFile *file, uint64_t offset, void *bytes, size_t size);

/* The offsets (uint64_t) of the pages' directories, thumbnails left out. Sets `broken` if the chain
 * ends in damage or past the end of the file. */
GArray *st_tiff_file_pages(const StTiffFile *file, bool *broken);

/* False if no directory of an image is there. */
bool st_tiff_directory_read(const StTiffFile *file, uint64_t offset, StTiffDirectory *directory);

static inline uint64_t st_tiff_count(const StTiffDirectory *directory, StTiffTag tag) {
    return directory->fields[tag].count;
}

/* Values `first` to `first + count - 1` of an integer tag. */
bool st_tiff_integers(const StTiffDirectory *directory, StTiffTag tag, uint64_t first, size_t count,
                      uint64_t *values);
uint64_t st_tiff_integer(const StTiffDirectory *directory, StTiffTag tag, uint64_t fallback);
/* NaN where the tag is absent. */
double st_tiff_rational(const StTiffDirectory *directory, StTiffTag tag);
/* Terminated, and empty where the tag is absent or unreadable. */
char *st_tiff_text(const StTiffDirectory *directory, StTiffTag tag);
/* Whether it lies past the end of the file. */
bool st_tiff_text_is_lost(const StTiffDirectory *directory, StTiffTag tag);
