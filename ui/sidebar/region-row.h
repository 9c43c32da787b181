/* One region in the sidebar's list. */
#pragma once

#include "widget.h"

#define ST_TYPE_REGION_ROW (st_region_row_get_type())
G_DECLARE_FINAL_TYPE(StRegionRow, st_region_row, ST, REGION_ROW, GtkWidget)

GtkWidget *st_region_row_new(StSession *session);
/* `entry` may be NULL. */
void st_region_row_set_entry(StRegionRow *self, StEntry *entry);
