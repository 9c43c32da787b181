#include "source/video/cine.h"

#include "source/backend.h"

enum {
    SETUP_POINTER = 28, /* in the file's header */
    IMAGE_LIST_POINTER = 32,
    SETUP_LENGTH = 142, /* in the setup, which tagged blocks follow */
    BLOCK_HEADER_SIZE = 8,
    TIMES_TAG = 1002,
    TIME_FLAG_BITS = 3, /* the lowest bits of a time are no part of it */
};

/* A little-endian number, or 0 past the end of the file. */
static int64_t read_number(int fd, int64_t position, size_t size) {
    uint32_t number = 0;
    return st_read_at(fd, &number, size, position) ? GUINT32_FROM_LE(number) : 0;
}

bool st_cine_locate(int fd, StPacket *packet) {
    if (packet->position < 0 || packet->position > G_MAXINT64 / 2)
        return false;
    int64_t annotation_size = read_number(fd, packet->position, 4);
    if (annotation_size < 8)
        return false;
    packet->position += annotation_size;
    packet->size = (int)MIN(read_number(fd, packet->position - 4, 4), G_MAXINT);
    return packet->size > 0;
}

static double *read_times(int fd, int64_t position, int count) {
    g_autofree uint64_t *fixed_point = g_new(uint64_t, count);
    if (!st_read_at(fd, fixed_point, count * sizeof *fixed_point, position))
        return NULL;
    g_autofree double *times = g_new(double, count);
    uint64_t first = GUINT64_FROM_LE(fixed_point[0]) | TIME_FLAG_BITS;
    for (int i = 0; i < count; i++) {
        times[i] =
            (double)(int64_t)((GUINT64_FROM_LE(fixed_point[i]) | TIME_FLAG_BITS) - first) * 0x1p-32;
        if (i > 0 && times[i] <= times[i - 1])
            return NULL;
    }
    return g_steal_pointer(&times);
}

double *st_cine_times(int fd, int count) {
    int64_t setup = read_number(fd, SETUP_POINTER, 4), end = read_number(fd, IMAGE_LIST_POINTER, 4);
    int64_t block = setup + read_number(fd, setup + SETUP_LENGTH, 2);
    for (int64_t size; block < end && (size = read_number(fd, block, 4)) >= BLOCK_HEADER_SIZE;
         block += size)
        if (read_number(fd, block + 4, 2) == TIMES_TAG &&
            size >= BLOCK_HEADER_SIZE + (int64_t)8 * count)
            return read_times(fd, block + BLOCK_HEADER_SIZE, count);
    return NULL;
}
