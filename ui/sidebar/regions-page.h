/* The sidebar's page of regions. */
#pragma once

#include "widget.h"

#define ST_TYPE_REGIONS_PAGE (st_regions_page_get_type())
G_DECLARE_FINAL_TYPE(StRegionsPage, st_regions_page, ST, REGIONS_PAGE, GtkBox)

void st_regions_page_bind(StRegionsPage *self, StSession *session);

/* Puts the focus in the name of the selected region. */
void st_regions_page_start_renaming(StRegionsPage *self);
