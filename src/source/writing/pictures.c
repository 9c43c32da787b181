/* One PNG, JPEG or BMP file, or a numbered series. A series waits in the writer's hidden output
 * until every frame is there, so that a failed job leaves none of it. */
#include "core/error.h"
#include "source/writing/encoder.h"

#include <errno.h>
#include <unistd.h>

typedef struct {
    const AVCodec *codec;
    StWorkers *workers;
    StEncoder **encoders; /* one for each worker, once needed */
    int per_frame;        /* pictures */
    GArray *ends;         /* of each picture in the output, as off_t */
} Pictures;

/* Pictures being encoded, or saved, side by side. */
typedef struct {
    StWriter *writer;
    const StBatch *planes;
    int at, first_number;
    GPtrArray **packets; /* for each picture */
    GError *error;       /* the first */
} Work;

static void keep_error(Work *work, GError *error) {
    if (!g_atomic_pointer_compare_and_exchange(&work->error, NULL, error))
        g_error_free(error);
}

static bool run(Work *work, int count, StTask task, GError **error) {
    st_workers_run(((Pictures *)work->writer->state)->workers, count, task, work);
    if (work->error)
        g_propagate_error(error, work->error);
    return !work->error;
}

static void encode(void *data, int index, int worker) {
    Work *work = data;
    const Pictures *pictures = work->writer->state;
    StEncoder **encoder = &pictures->encoders[worker];
    int at = work->at + index * work->writer->options.channels / pictures->per_frame;
    GError *error = NULL;
    work->packets[index] = st_packets_new();
    if (!*encoder)
        *encoder = st_encoder_new(work->writer, pictures->codec, 0, 1, &error);
    if (!*encoder || !st_encoder_encode(*encoder, work->planes, at, work->first_number + index,
                                        work->packets[index], &error))
        keep_error(work, error);
}

static bool add(StWriter *writer, const StBatch *planes, int at, int frames, GError **error) {
    const Pictures *pictures = writer->state;
    GArray *ends = pictures->ends;
    int count = frames * pictures->per_frame;
    g_autofree GPtrArray **packets = g_new0(GPtrArray *, count);
    bool good =
        run(&(Work){writer, planes, at, (int)ends->len, packets, NULL}, count, encode, error);
    for (int i = 0; i < count; i++) {
        g_autoptr(GPtrArray) ready = packets[i];
        good = good && st_writer_check(writer, ready->len == 1 ? 0 : AVERROR_BUG, error);
        if (!good)
            continue;
        const AVPacket *packet = ready->pdata[0];
        off_t end = g_array_index(ends, off_t, ends->len - 1) + packet->size;
        g_array_append_val(ends, end);
        good = st_output_write(writer->output, packet->data, (size_t)packet->size, error);
    }
    return good;
}

static char *numbered_path(const StWriter *writer, int index) {
    const Pictures *pictures = writer->state;
    const char *dot = strrchr(writer->path, '.');
    GString *path = g_string_new_len(writer->path, dot - writer->path);
    int digits = g_snprintf(NULL, 0, "%04d", writer->options.frames - 1);
    if (writer->options.frames > 1)
        g_string_append_printf(path, "_%0*d", digits, index / pictures->per_frame);
    if (pictures->per_frame > 1)
        g_string_append_printf(path, "_ch%d", index % pictures->per_frame);
    return g_string_free(g_string_append(path, dot), FALSE);
}

static void save(void *data, int index, G_GNUC_UNUSED int worker) {
    Work *work = data;
    if (g_atomic_pointer_get(&work->error))
        return;
    const off_t *start = &g_array_index(((Pictures *)work->writer->state)->ends, off_t, index);
    size_t size = (size_t)(start[1] - start[0]);
    g_autofree char *path = numbered_path(work->writer, index);
    g_autofree void *bytes = g_malloc(size);
    GError *error = NULL;
    if (pread(st_output_fd(work->writer->output), bytes, size, *start) != (ssize_t)size)
        st_output_fail(path, errno, &error);
    if (error || !st_output_save(path, NULL, bytes, size, &error))
        keep_error(work, error);
}

static bool finish(StWriter *writer, GError **error) {
    int count = (int)((Pictures *)writer->state)->ends->len - 1;
    return count == 1 ? st_output_commit(writer->output, error)
                      : run(&(Work){.writer = writer}, count, save, error);
}

static void pictures_free(void *state) {
    Pictures *pictures = state;
    for (int i = 0; i < st_workers_count(pictures->workers); i++)
        st_encoder_free(pictures->encoders[i]);
    g_free(pictures->encoders);
    st_workers_free(pictures->workers);
    g_array_unref(pictures->ends);
    g_free(pictures);
}

/* Refuses to replace an input, or the start of a longer series, whose rest would pass for ours. */
static bool check_series(const StWriter *writer, int count, GError **error) {
    g_autofree char *next = numbered_path(writer, count);
    if (writer->options.frames > 1 && g_file_test(next, G_FILE_TEST_EXISTS))
        return st_fail(error, ST_ERROR_OUTPUT,
                       _("“%s” is part of a longer series; remove that, or choose another name"),
                       next);
    for (int index = 0; index < count; index++) {
        g_autofree char *path = numbered_path(writer, index);
        if (g_file_test(path, G_FILE_TEST_EXISTS) &&
            !st_output_check((const char *const *)&path, 1, writer->options.inputs, error))
            return false;
    }
    return true;
}

bool st_picture_sink_open(StWriter *writer, const char *extension, GError **error) {
    static const StSinkClass class = {.free = pictures_free, .add = add, .finish = finish};
    const StWriterOptions *options = &writer->options;
    if (!st_ffmpeg_load(error))
        return false;
    const AVCodec *codec =
        st_av.avcodec_find_encoder_by_name(extension[1] == 'j' ? "mjpeg" : extension + 1);
    if (!codec)
        return st_writer_check(writer, AVERROR_ENCODER_NOT_FOUND, error);
    Pictures *pictures = writer->state = g_new(Pictures, 1);
    *pictures = (Pictures){
        .codec = codec,
        .workers = st_workers_new(options->threads),
        .per_frame = options->colour ? 1 : options->channels,
        .ends = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(off_t)), 1),
    };
    pictures->encoders = g_new0(StEncoder *, st_workers_count(pictures->workers));
    writer->class = &class;
    writer->rescales = st_encoder_rescales(options, codec);
    int count = options->frames * pictures->per_frame;
    return count == 1 || check_series(writer, count, error);
}
