/* A row that shows and sets one of the library's settings. */
#pragma once

#include "widget.h"

#define ST_TYPE_SETTING_ROW (st_setting_row_get_type())
G_DECLARE_FINAL_TYPE(StSettingRow, st_setting_row, ST, SETTING_ROW, AdwActionRow)

/* The property "setting" names it. With "choices", a GtkStringList, the row is a list whose items
 * stand for the words of "values", of which the first is the default; otherwise it takes text.
 *
 * This binds every such row below `container`. */
void st_setting_rows_bind(GtkWidget *container, StSession *session);
