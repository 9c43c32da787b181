/* Whether a region moves as one piece, judged by tracking its halves. */
#pragma once

#include "project/settings.h"
#include "regions/region.h"

/* Sets `differ`, one per region, where its left and right or its upper and lower half part by more
 * than noise and the settings' motion explain. Such a region holds two things, and its track is a
 * blend of theirs. Takes two to four times as long as tracking the regions. `cancellable` may be
 * NULL. */
bool st_regions_compare_halves(StSource *source, const GPtrArray *regions,
                               const StSettings *settings, GCancellable *cancellable, bool *differ,
                               GError **error);
