#include "filter/feed.h"

#include "filter/filter.h"
#include "filter/mask.h"

struct StFeed {
    StChain *chain;
    StReader *reader;
    StMask *mask;
    StFilter *filter;
};

StFeed *st_feed_new(StSource *source, const StSettings *settings, const StReaderOptions *options,
                    GError **error) {
    g_autoptr(StFeed) feed = g_new0(StFeed, 1);
    feed->chain = st_chain_new(source, settings, &(StChainOptions){.hide_masked = true}, error);
    if (!feed->chain || !(feed->reader = st_reader_new(source, options, error)))
        return NULL;
    StReaderOptions reading = *options;
    reading.batch_frames = st_reader_batch_frames(feed->reader);
    if (settings->mask && !(feed->mask = st_mask_open(source, settings, &reading, error)))
        return NULL;
    StFilterOptions filtering = {
        .capacity = reading.batch_frames, .gpu = options->gpu, .threads = options->threads};
    feed->filter = st_filter_new(feed->chain, &filtering, error);
    return feed->filter ? g_steal_pointer(&feed) : NULL;
}

void st_feed_free(StFeed *feed) {
    if (!feed)
        return;
    st_filter_free(feed->filter);
    st_mask_free(feed->mask);
    g_clear_pointer(&feed->reader, st_reader_free);
    st_chain_free(feed->chain);
    g_free(feed);
}

StFormat st_feed_format(const StFeed *feed) {
    return feed->chain->to;
}

int st_feed_batch_frames(const StFeed *feed) {
    return st_reader_batch_frames(feed->reader);
}

StBatch *st_feed_next(StFeed *feed, GError **error) {
    StBatch *batch = st_reader_next(feed->reader, error);
    if (!batch || (feed->mask && !st_mask_attach(feed->mask, batch, error)))
        return NULL;
    return st_filter_run(feed->filter, batch, error);
}
