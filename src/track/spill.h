/* Rows that were tracked backwards wait on disk for their turn, so memory does not grow. */
#pragma once

#include "track/delivery.h"

typedef struct StSpill StSpill;

StSpill *st_spill_new(const StFramePlan *plan, GError **error);
void st_spill_free(StSpill *spill);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StSpill, st_spill_free)

/* The block's frames may come in any order. */
bool st_spill_write(StSpill *spill, const StRows *block, GError **error);

/* Fills a block with the planned frames from `first` on. */
bool st_spill_read(StSpill *spill, int first, StRows *block, GError **error);
