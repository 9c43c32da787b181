/* What the user has decided: the regions and the settings. A state never changes once it is in
 * use, so the history and background activities share it, and states share the marks that they have
 * in common. To edit, copy it. */
#pragma once

#include "project/project.h"

typedef struct {
    guint key; /* the same in every version of one region */
    StRegion *region;
    bool is_reference; /* for drift */
} StMark;

typedef struct {
    GPtrArray *marks;
    StSettings settings;
} StState;

StMark *st_mark_ref(StMark *mark);
void st_mark_unref(StMark *mark);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StMark, st_mark_unref)

StState *st_state_new(const StProject *project, GError **error);
StState *st_state_copy(const StState *state);
StState *st_state_ref(StState *state);
void st_state_unref(StState *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StState, st_state_unref)

static inline const StMark *st_state_mark(const StState *state, guint index) {
    return state->marks->pdata[index];
}

/* Appends a copy of the region. */
void st_state_add(StState *draft, const StRegion *region);
/* A mark of the draft's own, to change. */
StMark *st_state_edit(StState *draft, guint index);
/* Names the marks that are references in the drift setting, unless that is "all". */
void st_state_name_references(StState *draft);

bool st_state_drift_is_all(const StState *state);
bool st_state_settings_differ(const StState *a, const StState *b, StSettingGroup groups);

/* A list that borrows the state's regions. */
GPtrArray *st_state_regions(const StState *state);
StProject *st_state_to_project(const StState *state, const char *const *inputs);
