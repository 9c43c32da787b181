#include "filter/feed.h"

struct StFeed {
    StReader *reader;
    StFormat format;
};

StFeed *st_feed_new(StSource *source, const StSettings *settings, const StReaderOptions *options,
                    GError **error) {
    (void)settings;
    g_autoptr(StFeed) feed = g_new0(StFeed, 1);
    feed->format = st_source_info(source)->format;
    feed->reader = st_reader_new(source, options, error);
    return feed->reader ? g_steal_pointer(&feed) : NULL;
}

void st_feed_free(StFeed *feed) {
    if (!feed)
        return;
    if (feed->reader)
        st_reader_free(feed->reader);
    g_free(feed);
}

StFormat st_feed_format(const StFeed *feed) {
    return feed->format;
}

int st_feed_batch_frames(const StFeed *feed) {
    return st_reader_batch_frames(feed->reader);
}

StBatch *st_feed_next(StFeed *feed, GError **error) {
    return st_reader_next(feed->reader, error);
}
