#include "results/spool.h"

#include "core/parallel.h"

enum {
    MAX_PIECES = 64,
    PIECE_BYTES = 1 << 20, /* reserved; most items need a fraction of their limit */
    MIN_PIECE_ITEMS = 1024,
    MIN_WRITE_BYTES = 1 << 16,
};

/* Pieces that are printed together, then written together. */
typedef struct {
    GString *pieces[MAX_PIECES];
    int count;
} Wave;

struct StSpool {
    StOutput *output;
    StWorkers *workers;
    Wave waves[2], *printing;

    GThreadPool *writer;
    GAsyncQueue *written; /* of Wave */
    bool writing;         /* the writer has the other wave, and the fields below */
    GError *failure;
    size_t wave_bytes;
};

typedef struct {
    Wave *wave;
    StPrinter printer;
    const void *data;
    size_t first, end, piece_items, item_bytes;
} Job;

/* One large write fills the system's cache in larger pages, and so faster, than many small ones. */
static void write_pieces(StSpool *spool, Wave *wave) {
    struct iovec pieces[MAX_PIECES];
    spool->wave_bytes = 0;
    for (int i = 0; i < wave->count; i++) {
        pieces[i] = (struct iovec){wave->pieces[i]->str, wave->pieces[i]->len};
        spool->wave_bytes += pieces[i].iov_len;
    }
    st_output_write_pieces(spool->output, pieces, wave->count, &spool->failure);
    for (; wave->count > 0; wave->count--)
        g_string_truncate(wave->pieces[wave->count - 1], 0);
}

static void write_in_background(void *wave, void *data) {
    StSpool *spool = data;
    write_pieces(spool, wave);
    g_async_queue_push(spool->written, wave);
}

static bool wait_for_writer(StSpool *spool, GError **error) {
    if (spool->writing)
        g_async_queue_pop(spool->written);
    spool->writing = false;
    if (spool->failure)
        g_propagate_error(error, g_error_copy(spool->failure));
    return !spool->failure;
}

static bool hand_over(StSpool *spool, GError **error) {
    Wave *wave = spool->printing;
    if (wave->count == 1 && wave->pieces[0]->len < MIN_WRITE_BYTES)
        return true;
    if (!wait_for_writer(spool, error))
        return false;
    if (!spool->writer)
        spool->writer = g_thread_pool_new(write_in_background, spool, 1, TRUE, NULL);
    spool->writing = true;
    spool->printing = wave == spool->waves ? wave + 1 : wave - 1;
    size_t written = spool->wave_bytes;
    g_thread_pool_push(spool->writer, wave, NULL);
    /* Not on the writer's thread, which sets the pace. */
    st_output_start_disk(spool->output, written);
    return true;
}

StSpool *st_spool_open(const char *path, const char *const *inputs, int threads, GError **error) {
    StOutput *output = st_output_open(path, inputs, error);
    if (!output)
        return NULL;
    StSpool *spool = g_new0(StSpool, 1);
    spool->output = output;
    spool->workers = st_workers_new(threads);
    spool->printing = spool->waves;
    spool->written = g_async_queue_new();
    for (int i = 0; i < 2 * MAX_PIECES; i++)
        spool->waves[i % 2].pieces[i / 2] = g_string_new(NULL);
    return spool;
}

void st_spool_free(StSpool *spool) {
    if (!spool)
        return;
    if (spool->writer)
        g_thread_pool_free(spool->writer, FALSE, TRUE);
    for (int i = 0; i < 2 * MAX_PIECES; i++)
        g_string_free(spool->waves[i % 2].pieces[i / 2], TRUE);
    g_async_queue_unref(spool->written);
    g_clear_error(&spool->failure);
    st_workers_free(spool->workers);
    st_output_free(spool->output);
    g_free(spool);
}

static void print_piece(void *data, int index, G_GNUC_UNUSED int worker) {
    const Job *job = data;
    GString *piece = job->wave->pieces[index];
    size_t first = job->first + (size_t)index * job->piece_items;
    size_t count = MIN(job->piece_items, job->end - first), kept = piece->len;
    g_string_set_size(piece, kept + count * job->item_bytes);
    char *end = job->printer(job->data, first, count, piece->str + kept);
    g_string_truncate(piece, (size_t)(end - piece->str));
}

bool st_spool_print(StSpool *spool, size_t count, size_t most_bytes_each, StPrinter printer,
                    const void *data, GError **error) {
    size_t threads = (size_t)st_workers_count(spool->workers);
    size_t piece_items = MAX((count + threads - 1) / threads, MIN_PIECE_ITEMS);
    piece_items = MIN(piece_items, MAX(PIECE_BYTES / most_bytes_each, 1));
    size_t wave_items = piece_items * MIN(4 * threads, MAX_PIECES);
    for (size_t first = 0; first < count; first += wave_items) {
        size_t items = MIN(wave_items, count - first);
        Job job = {spool->printing, printer,     data,           first,
                   first + items,   piece_items, most_bytes_each};
        job.wave->count = (int)((items + piece_items - 1) / piece_items);
        st_workers_run(spool->workers, job.wave->count, print_piece, &job);
        if (!hand_over(spool, error))
            return false;
    }
    return true;
}

bool st_spool_add(StSpool *spool, const char *text, GError **error) {
    g_string_append(spool->printing->pieces[0], text);
    spool->printing->count = 1;
    return hand_over(spool, error);
}

bool st_spool_finish(StSpool *spool, GError **error) {
    if (!wait_for_writer(spool, error))
        return false;
    write_pieces(spool, spool->printing);
    return wait_for_writer(spool, error) && st_output_commit(spool->output, error);
}
