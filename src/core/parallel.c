#include "core/parallel.h"

struct StWorkers {
    int thread_count;
    GThreadPool *pool;
    GMutex lock;
    GCond finished;
    int helpers_running;

    StTask task;
    void *data;
    int count, next;
};

static void take_tasks(StWorkers *workers, int worker) {
    for (int index; (index = g_atomic_int_add(&workers->next, 1)) < workers->count;)
        workers->task(workers->data, index, worker);
}

static void help(void *worker, void *data) {
    StWorkers *workers = data;
    take_tasks(workers, GPOINTER_TO_INT(worker));
    g_mutex_lock(&workers->lock);
    if (--workers->helpers_running == 0)
        g_cond_signal(&workers->finished);
    g_mutex_unlock(&workers->lock);
}

StWorkers *st_workers_new(int threads) {
    StWorkers *workers = g_new0(StWorkers, 1);
    workers->thread_count = threads > 0 ? threads : (int)g_get_num_processors();
    g_mutex_init(&workers->lock);
    g_cond_init(&workers->finished);
    return workers;
}

void st_workers_free(StWorkers *workers) {
    if (!workers)
        return;
    if (workers->pool)
        g_thread_pool_free(workers->pool, FALSE, TRUE);
    g_mutex_clear(&workers->lock);
    g_cond_clear(&workers->finished);
    g_free(workers);
}

int st_workers_count(const StWorkers *workers) {
    return workers->thread_count;
}

void st_workers_run(StWorkers *workers, int count, StTask task, void *data) {
    int helpers = MAX(MIN(workers->thread_count, count) - 1, 0);
    workers->task = task;
    workers->data = data;
    workers->count = count;
    workers->next = 0;
    workers->helpers_running = helpers;
    if (helpers > 0 && !workers->pool)
        workers->pool = g_thread_pool_new(help, workers, workers->thread_count - 1, TRUE, NULL);
    for (int worker = 1; worker <= helpers; worker++)
        g_thread_pool_push(workers->pool, GINT_TO_POINTER(worker), NULL);
    take_tasks(workers, 0);
    g_mutex_lock(&workers->lock);
    while (workers->helpers_running > 0)
        g_cond_wait(&workers->finished, &workers->lock);
    g_mutex_unlock(&workers->lock);
}
