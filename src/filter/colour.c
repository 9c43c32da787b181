#include "filter/colour.h"

#include "filter/colour-rank.h"
#include "filter/cursor.h"
#include "filter/spread.h"

enum {
    CHANNELS = 3
};

/* One operation that ranks colours, or a run of others. */
typedef struct {
    const StOp *ranking;
    StBatch *ranked[CHANNELS];
    StChain *chains[CHANNELS];
    StSpread *spreads[CHANNELS];
} Part;

struct StColourFeed {
    StSource *sources[CHANNELS];
    StChain *chains[CHANNELS];
    StCursor cursors[CHANNELS];
    GArray *parts;
    StWorkers *workers;
    double *step_seconds;
    StBatch views[CHANNELS], *planes[CHANNELS];
};

static void clear_part(void *data) {
    Part *part = data;
    for (int channel = 0; channel < CHANNELS; channel++) {
        st_spread_free(part->spreads[channel]);
        st_chain_free(part->chains[channel]);
        st_batch_free(part->ranked[channel]);
    }
}

static bool add_part(StColourFeed *feed, const StSettings *settings, int first, int end,
                     GError **error) {
    const StOp *op = st_chain_op(feed->chains[0], first);
    g_array_append_vals(feed->parts, &(Part){.ranking = st_op_ranks_colours(op) ? op : NULL}, 1);
    Part *part = &g_array_index(feed->parts, Part, feed->parts->len - 1);
    for (int channel = 0; channel < CHANNELS; channel++) {
        const StChain *chain = part->chains[channel] =
            st_chain_part(feed->chains[channel], first, end);
        if (part->ranking ? !(part->ranked[channel] = st_batch_new(chain->to, 1, NULL, error))
                          : !(part->spreads[channel] =
                                  st_spread_new(chain, settings, 1, feed->step_seconds, error)))
            return false;
    }
    return true;
}

static bool open_channel(StColourFeed *feed, int channel, const char *const *paths,
                         StSettings settings, const StReaderOptions *reading, GError **error) {
    settings.source.channel = channel;
    StSource *source = feed->sources[channel] = st_source_open(paths, &settings.source, error);
    return source && (feed->chains[channel] = st_chain_new(source, &settings, NULL, error)) &&
           (feed->cursors[channel].reader = st_reader_new(source, reading, error));
}

StColourFeed *st_colour_feed_new(const char *const *paths, const StSettings *settings,
                                 const StReaderOptions *reading, double *step_seconds,
                                 GError **error) {
    g_autoptr(StColourFeed) feed = g_new0(StColourFeed, 1);
    feed->parts = g_array_new(FALSE, FALSE, sizeof(Part));
    g_array_set_clear_func(feed->parts, clear_part);
    feed->workers = st_workers_new(settings->threads);
    feed->step_seconds = step_seconds;
    for (int channel = 0; channel < CHANNELS; channel++)
        if (!open_channel(feed, channel, paths, *settings, reading, error))
            return NULL;
    const StChain *chain = feed->chains[0];
    for (int first = 0, end = 1; end <= st_chain_length(chain); end++) {
        if (end < st_chain_length(chain) && !st_op_ranks_colours(st_chain_op(chain, first)) &&
            !st_op_ranks_colours(st_chain_op(chain, end)))
            continue;
        if (!add_part(feed, settings, first, end, error))
            return NULL;
        first = end;
    }
    return g_steal_pointer(&feed);
}

void st_colour_feed_free(StColourFeed *feed) {
    if (!feed)
        return;
    g_array_unref(feed->parts);
    st_workers_free(feed->workers);
    for (int channel = 0; channel < CHANNELS; channel++) {
        g_clear_pointer(&feed->cursors[channel].reader, st_reader_free);
        st_chain_free(feed->chains[channel]);
        g_clear_pointer(&feed->sources[channel], st_source_free);
    }
    g_free(feed);
}

StFormat st_colour_feed_format(const StColourFeed *feed) {
    return feed->chains[0]->to;
}

static void rank_colours(StColourFeed *feed, const Part *part) {
    gint64 start = g_get_monotonic_time();
    st_rank_colours(part->ranking, feed->planes, part->ranked, feed->workers);
    for (int channel = 0; channel < CHANNELS; channel++) {
        part->ranked[channel]->count = 1;
        part->ranked[channel]->frames[0] = feed->planes[channel]->frames[0];
        feed->planes[channel] = part->ranked[channel];
    }
    if (feed->step_seconds)
        feed->step_seconds[part->ranking->step] +=
            (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

StBatch **st_colour_feed_next(StColourFeed *feed, GError **error) {
    for (int channel = 0; channel < CHANNELS; channel++) {
        feed->planes[channel] = &feed->views[channel];
        if (!st_cursor_next(&feed->cursors[channel], feed->planes[channel], error))
            return NULL;
    }
    for (guint i = 0; i < feed->parts->len; i++) {
        const Part *part = &g_array_index(feed->parts, Part, i);
        if (part->ranking)
            rank_colours(feed, part);
        for (int channel = 0; !part->ranking && channel < CHANNELS; channel++)
            if (!(feed->planes[channel] =
                      st_spread_run(part->spreads[channel], feed->planes[channel], error)))
                return NULL;
    }
    return feed->planes;
}
