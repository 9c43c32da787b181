/* A measure's summary: the numbers of one region, pair or all of them, as the user chooses. */
#pragma once

#include "widget.h"

#define ST_TYPE_FINDINGS_VIEW (st_findings_view_get_type())
G_DECLARE_FINAL_TYPE(StFindingsView, st_findings_view, ST, FINDINGS_VIEW, GtkBox)

/* `findings` are StFindings, or NULL, and must last until the next call. */
void st_findings_view_set(StFindingsView *self, const GArray *findings);
