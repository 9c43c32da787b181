/* Asks for files. */
#pragma once

#include "widget.h"

typedef struct {
    const char *title;
    GtkFileChooserAction action;
    bool multiple;

    /* For saving. The name proposed is the document's with `suffix` and the first extension, and a
     * name that is typed without any gets that extension too. */
    const char *suffix;

    const char *filter_name;
    const char *extensions; /* without dots, joined by spaces */

    /* An optional list in the dialog, NULL-terminated. */
    const char *list_label;
    const char *const *list_items;
} StChooser;

typedef struct {
    const char *const *paths; /* NULL-terminated, and at least one */
    int list_index;
} StChoice;

/* Starts in the document's folder. Calls `chosen` with `owner`, a widget, unless the user cancels.
 */
void st_choose(void *owner, StSession *session, const StChooser *chooser,
               void (*chosen)(void *owner, const StChoice *choice));

/* The paths of a list of GFiles, NULL-terminated. Fails for a file that has none. */
char **st_local_paths(GListModel *files, GError **error);
