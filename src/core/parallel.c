#include "core/parallel.h"

#include <stdbool.h>

enum {
    /* Waking a thread takes longer than filtering a small frame, so waits start awake. */
    AWAKE_MICROSECONDS = 50,
    CACHE_LINE = 128,
};

typedef enum {
    IDLE,
    INVITED,
    WORKING,
    DISMISSED,
} State;

typedef struct {
    _Alignas(CACHE_LINE) int state;
    int sleepers;
    GMutex lock;
    GCond changed;
    GThread *thread;
    StWorkers *workers;
} Helper;

struct StWorkers {
    int thread_count;
    Helper *helpers; /* by worker; 0 is the caller */

    StTask task;
    void *data;
    int count, next;
};

static void set_state(Helper *helper, State state) {
    g_atomic_int_set(&helper->state, state);
    if (!g_atomic_int_get(&helper->sleepers))
        return;
    g_mutex_lock(&helper->lock);
    g_cond_broadcast(&helper->changed);
    g_mutex_unlock(&helper->lock);
}

static void wait_while(Helper *helper, State state) {
    gint64 bedtime = g_get_monotonic_time() + AWAKE_MICROSECONDS;
    for (; g_get_monotonic_time() < bedtime; g_thread_yield())
        if (g_atomic_int_get(&helper->state) != (int)state)
            return;
    g_mutex_lock(&helper->lock);
    g_atomic_int_inc(&helper->sleepers);
    while (g_atomic_int_get(&helper->state) == (int)state)
        g_cond_wait(&helper->changed, &helper->lock);
    g_atomic_int_add(&helper->sleepers, -1);
    g_mutex_unlock(&helper->lock);
}

/* Each worker starts with the task of its own number, whose data its cache may still hold. */
static void take_tasks(StWorkers *workers, int first, int worker) {
    for (int index = first; index < workers->count; index = g_atomic_int_add(&workers->next, 1))
        workers->task(workers->data, index, worker);
}

static bool take_invitation(Helper *helper, State next) {
    return g_atomic_int_compare_and_exchange(&helper->state, INVITED, next);
}

static void *help(void *data) {
    Helper *helper = data;
    int worker = (int)(helper - helper->workers->helpers);
    for (; g_atomic_int_get(&helper->state) != DISMISSED; wait_while(helper, IDLE))
        if (take_invitation(helper, WORKING)) {
            take_tasks(helper->workers, worker, worker);
            set_state(helper, IDLE);
        }
    return NULL;
}

StWorkers *st_workers_new(int threads) {
    StWorkers *workers = g_new0(StWorkers, 1);
    workers->thread_count = threads > 0 ? threads : (int)g_get_num_processors();
    workers->helpers = g_aligned_alloc0(workers->thread_count, sizeof(Helper), CACHE_LINE);
    for (int worker = 1; worker < workers->thread_count; worker++) {
        workers->helpers[worker].workers = workers;
        g_mutex_init(&workers->helpers[worker].lock);
        g_cond_init(&workers->helpers[worker].changed);
    }
    return workers;
}

void st_workers_free(StWorkers *workers) {
    if (!workers)
        return;
    for (int worker = 1; worker < workers->thread_count; worker++)
        set_state(&workers->helpers[worker], DISMISSED);
    for (int worker = 1; worker < workers->thread_count; worker++) {
        g_clear_pointer(&workers->helpers[worker].thread, g_thread_join);
        g_mutex_clear(&workers->helpers[worker].lock);
        g_cond_clear(&workers->helpers[worker].changed);
    }
    g_aligned_free(workers->helpers);
    g_free(workers);
}

int st_workers_count(const StWorkers *workers) {
    return workers->thread_count;
}

void st_workers_run(StWorkers *workers, int count, StTask task, void *data) {
    int team = CLAMP(count, 1, workers->thread_count);
    workers->task = task;
    workers->data = data;
    workers->count = count;
    workers->next = team;
    for (int worker = 1; worker < team; worker++) {
        Helper *helper = &workers->helpers[worker];
        set_state(helper, INVITED);
        if (!helper->thread)
            helper->thread = g_thread_new("worker", help, helper);
    }
    take_tasks(workers, 0, 0);
    /* A helper that has not woken yet is not waited for: the caller stands in for it. */
    for (int worker = 1; worker < team; worker++)
        if (take_invitation(&workers->helpers[worker], IDLE))
            task(data, worker, worker);
    for (int worker = 1; worker < team; worker++)
        wait_while(&workers->helpers[worker], WORKING);
}
