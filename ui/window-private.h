#pragma once

#include "dialogs/measure-window.h"
#include "model/export.h"
#include "model/opening.h"
#include "picture/opening-page.h"
#include "picture/stage.h"
#include "sidebar/filter-editor.h"
#include "sidebar/regions-page.h"
#include "sidebar/settings-page.h"
#include "timeline/plot-panel.h"
#include "timeline/transport.h"
#include "window.h"

struct _StWindow {
    AdwApplicationWindow parent_instance;
    StSession *session;
    StRecovery *recovery;

    AdwWindowTitle *title;
    GtkWidget *edit_buttons, *result_buttons, *sidebar_button, *track_button, *export_button;
    GtkInfoBar *banner;
    GtkLabel *banner_text;
    AdwToastOverlay *toasts;
    GtkStack *pages, *sidebar;
    AdwFlap *flap;
    GtkPaned *paned;
    StOpeningPage *opening_page;
    StStage *stage;
    StTransport *transport;
    StPlotPanel *plots;
    StRegionsPage *regions_page;
    StFilterEditor *filter_editor;
    StSettingsPage *settings_page;
    StMeasureWindow *measure_window; /* NULL until it is asked for */

    AdwToast *toast;        /* the one in view, or NULL */
    StState *problem_state; /* the banner goes with the next edit */
    bool shows_plots;

    StExport export;    /* waits for its file's name */
    StOpening *opening; /* waits for an answer about unsaved work or its files */
    void (*after_saving)(StWindow *self);
    bool is_asking, close_when_written;
};

/* What an action needs before it can be used. Each from ST_NEEDS_REGIONS on implies a movie. */
typedef enum {
    ST_NEEDS_NOTHING,
    ST_NEEDS_MOVIE,
    ST_NEEDS_REGIONS,
    ST_NEEDS_SELECTION,
    ST_NEEDS_ONE_REGION,
    ST_NEEDS_CORRECTION_HERE,
    ST_NEEDS_CORRECTIONS,
    ST_NEEDS_UNDO,
    ST_NEEDS_REDO,
    ST_NEEDS_COUNT,
} StNeed;

typedef struct {
    const char *name;
    void (*activate)(StWindow *self, GVariant *parameter);
    StNeed need;
    const char *parameter_type;
} StWindowAction;

/* Each ends with an action without a name. */
extern const StWindowAction st_open_actions[], st_save_actions[], st_export_actions[],
    st_region_actions[], st_view_actions[];

void st_window_add_actions(StWindow *self);
void st_window_update_actions(StWindow *self, StChange change);

void st_window_show_toast(StWindow *self, AdwToast *toast);
/* Also makes an entry apply what was typed into it. */
void st_window_focus_picture(StWindow *self);

/* Calls `proceed` once unsaved work is saved or given up, which may be never. */
void st_window_settle_unsaved(StWindow *self, void (*proceed)(StWindow *self));
void st_window_drop_opening(StWindow *self);
