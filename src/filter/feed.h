/* The frames as the tracker sees them: read, filtered, and paired with their masks. */
#pragma once

#include "project/settings.h"
#include "source/reader.h"

typedef struct StFeed StFeed;

/* Applies the settings' filter chain, border and mask. The source must outlive the feed. */
StFeed *st_feed_new(StSource *source, const StSettings *settings, const StReaderOptions *options,
                    GError **error);
void st_feed_free(StFeed *feed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StFeed, st_feed_free)

/* A chain may deliver a deeper type than the source's. */
StFormat st_feed_format(const StFeed *feed);

/* As st_reader_batch_frames() and st_reader_next(). */
int st_feed_batch_frames(const StFeed *feed);
StBatch *st_feed_next(StFeed *feed, GError **error);
