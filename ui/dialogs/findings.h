/* A measure's summary as a table: a row per subject, a column per quantity. */
#pragma once

#include "widget.h"

/* Replaces what the grid holds. `findings` are StFindings. */
void st_findings_fill(GtkGrid *grid, const GArray *findings);
