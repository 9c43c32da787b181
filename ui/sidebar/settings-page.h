/* The sidebar's page of units and tracking options. */
#pragma once

#include "widget.h"

#define ST_TYPE_SETTINGS_PAGE (st_settings_page_get_type())
G_DECLARE_FINAL_TYPE(StSettingsPage, st_settings_page, ST, SETTINGS_PAGE, AdwBin)

void st_settings_page_bind(StSettingsPage *self, StSession *session);
