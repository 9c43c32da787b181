/* One step in the filter editor. */
#pragma once

#include "filter/syntax.h"
#include "widget.h"

#define ST_TYPE_FILTER_ROW (st_filter_row_get_type())
G_DECLARE_FINAL_TYPE(StFilterRow, st_filter_row, ST, FILTER_ROW, GtkListBoxRow)

/* The row emits "edited" as its argument changes, and its buttons activate the actions
 * filter.raise and filter.remove with `index`. */
GtkWidget *st_filter_row_new(const StStep *step, int index);

/* The step as part of a chain: the last form of it that was valid. */
const char *st_filter_row_get_text(StFilterRow *self);

/* The text of a step whose argument may hold commas. */
char *st_step_text(StStepKind kind, const char *argument);
