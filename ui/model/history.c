#include "model/history.h"

enum {
    MAX_STEPS = 1000,
    MERGE_MICROSECONDS = G_USEC_PER_SEC,
};

struct StHistory {
    GPtrArray *states;
    int current;
    char *gesture;
    gint64 pushed_at;
};

StHistory *st_history_new(StState *first) {
    StHistory *history = g_new0(StHistory, 1);
    history->states = g_ptr_array_new_with_free_func((GDestroyNotify)st_state_unref);
    g_ptr_array_add(history->states, st_state_ref(first));
    return history;
}

void st_history_free(StHistory *history) {
    g_ptr_array_unref(history->states);
    g_free(history->gesture);
    g_free(history);
}

void st_history_push(StHistory *history, StState *state, const char *gesture) {
    gint64 now = g_get_monotonic_time();
    bool merge = gesture && g_strcmp0(gesture, history->gesture) == 0 &&
                 now - history->pushed_at < MERGE_MICROSECONDS;
    g_ptr_array_set_size(history->states, history->current + !merge);
    if (history->states->len > MAX_STEPS)
        g_ptr_array_remove_index(history->states, 0);
    history->current = (int)history->states->len;
    g_ptr_array_add(history->states, st_state_ref(state));
    g_free(history->gesture);
    history->gesture = g_strdup(gesture);
    history->pushed_at = now;
}

bool st_history_can_move(const StHistory *history, int direction) {
    int target = history->current + direction;
    return target >= 0 && target < (int)history->states->len;
}

StState *st_history_move(StHistory *history, int direction) {
    g_clear_pointer(&history->gesture, g_free);
    history->current += direction;
    return history->states->pdata[history->current];
}
