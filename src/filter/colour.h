/* A colour movie's frames, filtered channel by channel except where colours are ranked. */
#pragma once

#include "project/settings.h"
#include "source/reader.h"

typedef struct StColourFeed StColourFeed;

/* Opens the NULL-terminated `paths` once for each of red, green and blue. `step_seconds` is as in
 * StFilterOptions. */
StColourFeed *st_colour_feed_new(const char *const *paths, const StSettings *settings,
                                 const StReaderOptions *reading, double *step_seconds,
                                 GError **error);
void st_colour_feed_free(StColourFeed *feed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StColourFeed, st_colour_feed_free)

StFormat st_colour_feed_format(const StColourFeed *feed);

/* The next frame's three planes, as host batches of one frame that are the caller's until the next
 * call. Returns NULL at the end, and with `error` set on failure. */
StBatch **st_colour_feed_next(StColourFeed *feed, GError **error);
