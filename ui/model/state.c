#include "model/state.h"

#include "results/label.h"

StMark *st_mark_ref(StMark *mark) {
    return g_atomic_rc_box_acquire(mark);
}

static void clear_mark(void *mark) {
    st_region_free(((StMark *)mark)->region);
}

void st_mark_unref(StMark *mark) {
    g_atomic_rc_box_release_full(mark, clear_mark);
}

static StMark *new_mark(guint key, const StRegion *region, bool is_reference) {
    StMark *mark = g_atomic_rc_box_new(StMark);
    *mark = (StMark){key, st_region_copy(region), is_reference};
    return mark;
}

static StState *new_state(const StSettings *settings) {
    StState *state = g_atomic_rc_box_new0(StState);
    state->marks = g_ptr_array_new_with_free_func((GDestroyNotify)st_mark_unref);
    st_settings_init(&state->settings);
    st_settings_copy(&state->settings, settings);
    return state;
}

StState *st_state_new(const StProject *project, GError **error) {
    g_autoptr(StState) state = new_state(&project->settings);
    for (guint i = 0; i < project->regions->len; i++)
        st_state_add(state, project->regions->pdata[i]);
    if (state->settings.drift && !st_state_drift_is_all(state)) {
        g_autoptr(GArray) labels = st_labels_of_regions(project->regions);
        g_autoptr(GArray) chosen = st_labels_select(labels, state->settings.drift, error);
        if (!chosen)
            return NULL;
        for (guint i = 0; i < chosen->len; i++)
            st_state_edit(state, g_array_index(chosen, int, i))->is_reference = true;
    }
    return g_steal_pointer(&state);
}

StState *st_state_copy(const StState *state) {
    StState *copy = new_state(&state->settings);
    for (guint i = 0; i < state->marks->len; i++)
        g_ptr_array_add(copy->marks, st_mark_ref(state->marks->pdata[i]));
    return copy;
}

StState *st_state_ref(StState *state) {
    return g_atomic_rc_box_acquire(state);
}

static void clear_state(void *data) {
    StState *state = data;
    g_ptr_array_unref(state->marks);
    st_settings_clear(&state->settings);
}

void st_state_unref(StState *state) {
    g_atomic_rc_box_release_full(state, clear_state);
}

void st_state_add(StState *draft, const StRegion *region) {
    static int last_key;
    g_ptr_array_add(draft->marks, new_mark(g_atomic_int_add(&last_key, 1) + 1, region, false));
}

StMark *st_state_edit(StState *draft, guint index) {
    g_autoptr(StMark) shared = draft->marks->pdata[index];
    return draft->marks->pdata[index] = new_mark(shared->key, shared->region, shared->is_reference);
}

bool st_state_drift_is_all(const StState *state) {
    return state->settings.drift && g_ascii_strcasecmp(state->settings.drift, "all") == 0;
}

void st_state_name_references(StState *draft) {
    if (st_state_drift_is_all(draft))
        return;
    g_autoptr(GString) ids = g_string_new(NULL);
    for (guint i = 0; i < draft->marks->len; i++)
        if (st_state_mark(draft, i)->is_reference)
            g_string_append_printf(ids, "%s%u", ids->len ? "," : "", i);
    st_settings_set(&draft->settings, "drift", ids->len ? ids->str : NULL, NULL);
}

bool st_state_settings_differ(const StState *a, const StState *b, StSettingGroup groups) {
    g_auto(GStrv) one = st_settings_changes(&a->settings, groups);
    g_auto(GStrv) other = st_settings_changes(&b->settings, groups);
    return !g_strv_equal((const char *const *)one, (const char *const *)other);
}

GPtrArray *st_state_regions(const StState *state) {
    GPtrArray *regions = g_ptr_array_sized_new(state->marks->len);
    for (guint i = 0; i < state->marks->len; i++)
        g_ptr_array_add(regions, st_state_mark(state, i)->region);
    return regions;
}

StProject *st_state_to_project(const StState *state, const char *const *inputs) {
    StProject *project = st_project_new();
    st_project_set_inputs(project, inputs);
    st_settings_copy(&project->settings, &state->settings);
    for (guint i = 0; i < state->marks->len; i++)
        g_ptr_array_add(project->regions, st_region_copy(st_state_mark(state, i)->region));
    return project;
}
