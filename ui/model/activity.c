#include "model/activity.h"

#include <sys/resource.h>
#include <unistd.h>

typedef struct {
    StActivity activity;
    void (*finished)(StActivity *activity, const GError *error, void *listener);
    void *listener;
} Task;

static void *work(void *data) {
    g_autoptr(GTask) task = data;
    StActivity *activity = g_task_get_task_data(task);
    GError *error = NULL;
    if (activity->kind->work(activity, activity->data, &error))
        g_task_return_boolean(task, true);
    else
        g_task_return_error(task, error);
    return NULL;
}

/* Threads that this one starts inherit its priority. It cannot be raised again, which is why
 * activities do not share a pool. */
void st_activity_give_way(void) {
    id_t thread = (id_t)gettid();
    setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, thread) + 5);
}

static void finish(GObject *source, GAsyncResult *result, void *data) {
    Task *task = data;
    g_autoptr(GError) error = NULL;
    g_task_propagate_boolean(G_TASK(result), &error);
    task->finished(&task->activity, error, task->listener);
}

StActivity *st_activity_run(const StActivityKind *kind, void *owner, void *data, const char *title,
                            void (*finished)(StActivity *activity, const GError *error,
                                             void *listener),
                            void *listener) {
    Task *task = g_new(Task, 1);
    *task = (Task){
        .activity = {kind, g_object_ref(owner), data, g_strdup(title), g_cancellable_new(),
                     g_get_monotonic_time(), .fraction = -1},
        .finished = finished,
        .listener = listener,
    };
    g_mutex_init(&task->activity.lock);
    /* The process must not end under a thread that is still at work. */
    g_application_hold(g_application_get_default());
    GTask *thread = g_task_new(NULL, task->activity.cancellable, finish, task);
    g_task_set_task_data(thread, &task->activity, NULL);
    g_thread_unref(g_thread_new("activity", work, thread));
    return &task->activity;
}

void st_activity_free(StActivity *activity) {
    if (activity->kind->free)
        activity->kind->free(activity->data);
    g_object_unref(activity->owner);
    g_object_unref(activity->cancellable);
    g_mutex_clear(&activity->lock);
    g_free(activity->title);
    g_free(activity->detail);
    g_free(activity);
    g_application_release(g_application_get_default());
}

void st_activity_report(StActivity *activity, double fraction, const char *detail) {
    g_mutex_lock(&activity->lock);
    activity->fraction = fraction;
    g_free(activity->detail);
    activity->detail = g_strdup(detail);
    g_mutex_unlock(&activity->lock);
}

double st_activity_progress(StActivity *activity, char **detail) {
    g_mutex_lock(&activity->lock);
    double fraction = activity->fraction;
    *detail = g_strdup(activity->detail);
    g_mutex_unlock(&activity->lock);
    return fraction;
}
