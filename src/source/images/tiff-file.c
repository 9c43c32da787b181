#include "source/images/tiff-file.h"

#include "core/error.h"
#include "core/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <tiff.h>
#include <unistd.h>

enum {
    MAX_ENTRIES = 1024,
    USUAL_DIRECTORY_BYTES = 512,
    MAX_SKIPPED_DIRECTORIES = 64,
    READ_AHEAD_DIRECTORIES = 128,
    FAR_APART_BYTES = 1 << 15,
    UNEVEN_BYTES = 512, /* as the pages' notes differ in length */
};

/* In the order of StTiffTag, which is rising. */
static const uint16_t tag_codes[ST_TAG_COUNT] = {
    254, 256, 257, 258, 259, 262, 266, 270, 273, 277,   278,   279,   282,  283,
    284, 296, 305, 320, 322, 324, 325, 338, 339, 32997, 33629, 34412, 51123};

static inline uint64_t decode(const StTiffFile *file, const uint8_t *bytes, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[file->big_endian ? i : size - 1 - i];
    return value;
}

static size_t offset_size(const StTiffFile *file) {
    return file->big_tiff ? 8 : 4;
}

static bool read_header(StTiffFile *file) {
    uint8_t header[16];
    if (!st_tiff_file_read(file, 0, header, sizeof header) || header[0] != header[1] ||
        (header[0] != 'I' && header[0] != 'M'))
        return false;
    file->big_endian = header[0] == 'M';
    uint64_t version = decode(file, header + 2, 2);
    file->big_tiff = version == TIFF_VERSION_BIG;
    file->first_directory = decode(file, header + offset_size(file), offset_size(file));
    return file->big_tiff || version == TIFF_VERSION_CLASSIC;
}

StTiffFile *st_tiff_file_open(const char *path, GError **error) {
    g_autoptr(StTiffFile) file = g_new0(StTiffFile, 1);
    struct stat status;
    /* Metadata may name a pipe, which must not block. */
    file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file->fd < 0 || fstat(file->fd, &status) != 0) {
        g_set_error(error, ST_ERROR, ST_ERROR_INPUT, _("Cannot read “%s”: %s"), path,
                    g_strerror(errno));
        return NULL;
    }
    file->size = (uint64_t)status.st_size;
    if (read_header(file))
        return g_steal_pointer(&file);
    g_set_error(error, ST_ERROR, ST_ERROR_INPUT, _("“%s” is damaged or not a TIFF file"), path);
    return NULL;
}

void st_tiff_file_free(StTiffFile *file) {
    if (file && file->fd >= 0)
        close(file->fd);
    g_free(file);
}

bool st_tiff_file_read(const StTiffFile *file, uint64_t offset, void *bytes, size_t size) {
    if (offset > file->size || size > file->size - offset)
        return false;
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(file->fd, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        done += (size_t)MAX(got, 0);
    }
    return true;
}

static void keep_entries(StTiffDirectory *directory, const uint8_t *entry, size_t count) {
    const StTiffFile *file = directory->file;
    size_t word = offset_size(file);
    for (int tag = 0; count > 0; count--, entry += 4 + 2 * word) {
        uint64_t code = decode(file, entry, 2);
        if (code < tag_codes[tag])
            tag = 0;
        while (tag + 1 < ST_TAG_COUNT && tag_codes[tag] < code)
            tag++;
        StTiffField *field = &directory->fields[tag];
        if (tag_codes[tag] != code || field->count)
            continue;
        field->type = (int)decode(file, entry + 2, 2);
        field->count = decode(file, entry + 4, word);
        memcpy(field->value, entry + 4 + word, word);
    }
}

bool st_tiff_directory_read(const StTiffFile *file, uint64_t offset, StTiffDirectory *directory) {
    *directory = (StTiffDirectory){.file = file, .offset = offset};
    size_t word = offset_size(file), prefix = file->big_tiff ? 8 : 2;
    if (offset < 8 || offset >= file->size || file->size - offset < prefix)
        return false;
    uint8_t bytes[MAX_ENTRIES * 20 + 16];
    size_t got = MIN(file->size - offset, USUAL_DIRECTORY_BYTES);
    if (!st_tiff_file_read(file, offset, bytes, got))
        return false;
    uint64_t count = decode(file, bytes, prefix);
    size_t size = prefix + count * (4 + 2 * word) + word;
    if (count > MAX_ENTRIES || (size > got && !st_tiff_file_read(file, offset, bytes, size)))
        return false;
    keep_entries(directory, bytes + prefix, count);
    directory->next = decode(file, bytes + size - word, word);
    return st_tiff_count(directory, ST_TAG_WIDTH) && st_tiff_count(directory, ST_TAG_HEIGHT);
}

/* Writers space their directories evenly, so the chain can be picked up again behind damage. Lists
 * the damaged directories, and returns the next sound one's offset or 0. */
static uint64_t skip_damage(const StTiffFile *file, GArray *pages, uint64_t damaged) {
    if (pages->len == 0)
        return 0;
    const uint64_t *last = &g_array_index(pages, uint64_t, pages->len - 1);
    uint64_t origin = last[0], spacing = pages->len > 2 ? origin - last[-1] : damaged - origin;
    StTiffDirectory directory;
    for (uint64_t steps = 1; steps <= MAX_SKIPPED_DIRECTORIES && spacing < file->size; steps++) {
        if (!st_tiff_directory_read(file, origin + steps * spacing, &directory))
            continue;
        for (uint64_t offset = origin + spacing; offset < directory.offset; offset += spacing)
            g_array_append_val(pages, offset);
        return directory.offset;
    }
    return 0;
}

static void request(const StTiffFile *file, uint64_t offset, uint64_t size) {
    posix_fadvise(file->fd, (off_t)offset, (off_t)size, POSIX_FADV_WILLNEED);
}

/* While the spacing about holds, asks the disk for the directories to come, so that it fetches many
 * at a time, and for the note that places this page. Close ones arrive by the system's own reading
 * ahead. */
static void read_ahead(const StTiffDirectory *directory, const GArray *pages, guint *requested) {
    const StTiffFile *file = directory->file;
    if (pages->len < 3)
        return;
    const uint64_t *last = &g_array_index(pages, uint64_t, pages->len - 1);
    int steps = MIN((int)pages->len - 1, READ_AHEAD_DIRECTORIES);
    uint64_t spacing = (last[0] - last[-steps]) / steps, latest = last[0] - last[-1];
    if (spacing < FAR_APART_BYTES || spacing > file->size)
        return;
    const StTiffField *note = &directory->fields[ST_TAG_MICRO_MANAGER];
    if (note->count > offset_size(file))
        request(file, decode(file, note->value, offset_size(file)),
                MIN(note->count, FAR_APART_BYTES));
    if (MAX(spacing, latest) - MIN(spacing, latest) > UNEVEN_BYTES)
        return;
    for (; *requested < pages->len + READ_AHEAD_DIRECTORIES; ++*requested) {
        *requested = MAX(*requested, pages->len);
        request(file, last[0] + (*requested - pages->len + 1) * spacing - UNEVEN_BYTES,
                USUAL_DIRECTORY_BYTES + 2 * UNEVEN_BYTES);
    }
}

GArray *st_tiff_file_pages(const StTiffFile *file, bool *broken) {
    GArray *pages = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    *broken = false;
    guint requested = 0;
    for (uint64_t offset = file->first_directory; offset && pages->len <= ST_MAX_PLANES;) {
        StTiffDirectory directory;
        if (!g_hash_table_add(seen, GSIZE_TO_POINTER(offset))) {
            *broken = true;
            break;
        }
        if (!st_tiff_directory_read(file, offset, &directory)) {
            offset = skip_damage(file, pages, offset);
            *broken = !offset;
            continue;
        }
        uint64_t kind = st_tiff_integer(&directory, ST_TAG_SUBFILE_TYPE, 0);
        /* Some writers mark every page as reduced, so the first page sets the standard. */
        bool extra = pages->len > 0 && (kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK));
        StTiffDirectory first;
        if (extra && st_tiff_directory_read(file, file->first_directory, &first))
            extra = st_tiff_integer(&first, ST_TAG_SUBFILE_TYPE, 0) != kind;
        if (!extra)
            g_array_append_val(pages, offset);
        read_ahead(&directory, pages, &requested);
        offset = directory.next;
    }
    return pages;
}

/* Copies part of a field's values, as they lie in the file. */
static bool read_values(const StTiffFile *file, const StTiffField *field, size_t value_size,
                        uint64_t first, size_t count, void *bytes) {
    if (field->count > file->size || first > field->count || count > field->count - first)
        return false;
    if (field->count * value_size <= offset_size(file)) {
        memcpy(bytes, field->value + first * value_size, count * value_size);
        return true;
    }
    uint64_t offset = decode(file, field->value, offset_size(file));
    return st_tiff_file_read(file, offset + first * value_size, bytes, count * value_size);
}

static size_t integer_size(int type) {
    return type == TIFF_BYTE || type == TIFF_SBYTE     ? 1
           : type == TIFF_SHORT || type == TIFF_SSHORT ? 2
           : type == TIFF_LONG || type == TIFF_SLONG   ? 4
           : type == TIFF_LONG8 || type == TIFF_SLONG8 ? 8
                                                       : 0;
}

bool st_tiff_integers(const StTiffDirectory *directory, StTiffTag tag, uint64_t first, size_t count,
                      uint64_t *values) {
    const StTiffField *field = &directory->fields[tag];
    size_t size = integer_size(field->type);
    if (!size || !read_values(directory->file, field, size, first, count, values))
        return false;
    for (size_t i = count; i-- > 0;)
        values[i] = decode(directory->file, (const uint8_t *)values + i * size, size);
    return true;
}

uint64_t st_tiff_integer(const StTiffDirectory *directory, StTiffTag tag, uint64_t fallback) {
    uint64_t value = 0;
    return st_tiff_integers(directory, tag, 0, 1, &value) ? value : fallback;
}

double st_tiff_rational(const StTiffDirectory *directory, StTiffTag tag) {
    const StTiffField *field = &directory->fields[tag];
    uint8_t bytes[8];
    if (field->type != TIFF_RATIONAL || !read_values(directory->file, field, 8, 0, 1, bytes))
        return NAN;
    return (double)decode(directory->file, bytes, 4) /
           (double)decode(directory->file, bytes + 4, 4);
}

char *st_tiff_text(const StTiffDirectory *directory, StTiffTag tag) {
    const StTiffField *field = &directory->fields[tag];
    size_t size = field->count <= directory->file->size ? field->count : 0;
    size = MIN(size, ST_MAX_METADATA_BYTES);
    char *text = g_malloc(size + 1);
    text[read_values(directory->file, field, 1, 0, size, text) ? size : 0] = '\0';
    return text;
}

bool st_tiff_text_is_lost(const StTiffDirectory *directory, StTiffTag tag) {
    const StTiffField *field = &directory->fields[tag];
    char last = 0;
    return field->count > 1 && !read_values(directory->file, field, 1, field->count - 2, 1, &last);
}
