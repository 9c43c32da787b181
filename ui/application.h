/* The process: its windows, its preferences and the keys that work everywhere. */
#pragma once

#include "widget.h"

#define ST_TYPE_APPLICATION (st_application_get_type())
G_DECLARE_FINAL_TYPE(StApplication, st_application, ST, APPLICATION, AdwApplication)

/* Also sets the language, which must be done before GTK starts. */
StApplication *st_application_new(void);
