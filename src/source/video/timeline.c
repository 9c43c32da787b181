#include "source/video/timeline.h"

#include "core/error.h"
#include "core/limits.h"
#include "source/backend.h"
#include "source/video/bitstream.h"

#include <math.h>

enum {
    SCATTERED_LOSS_DELAY = 2 /* packets that are still being pieced together when a loss is met */
};

/* A packet that is shown. */
typedef struct {
    int packet, key;
    int group; /* pictures change places only within a group, which a keyframe begins */
    int64_t order;
} Picture;

static int compare_pictures(const void *a, const void *b) {
    const Picture *left = a, *right = b;
    if (left->group != right->group)
        return left->group - right->group;
    return (left->order > right->order) - (left->order < right->order);
}

static bool all_stamped(const StPackets *packets) {
    for (int i = 0; i < packets->count; i++)
        if (packets->items[i].stamp == AV_NOPTS_VALUE && !packets->items[i].hidden)
            return false;
    return true;
}

/* AVI, raw streams and files copied from them stamp packets in their decoding order. */
static bool stamps_give_order(const StPackets *packets) {
    int64_t last = G_MININT64;
    for (int i = 0; i < packets->count; i++) {
        const StPacket *packet = &packets->items[i];
        if (packet->stamp == AV_NOPTS_VALUE)
            continue;
        if (!packet->key && packet->stamp < last)
            return all_stamped(packets);
        last = packet->stamp;
    }
    return false;
}

static GArray *sort_pictures(StTimeline *timeline, StPackets *packets, bool by_stamp) {
    GArray *pictures = g_array_sized_new(FALSE, FALSE, sizeof(Picture), packets->count);
    int key = -1, earlier_key = -1, latest = -1, group = 0;
    int64_t key_order = 0, latest_order = 0;
    for (int i = 0; i < packets->count; i++) {
        StPacket *packet = &packets->items[i];
        int64_t order = by_stamp ? packet->stamp : packets->reordered ? packet->order_count : i;
        if (packet->key) {
            earlier_key = key < 0 ? i : key;
            key = group = i;
            key_order = order;
        }
        /* An edit list picks by stamp, so with stamps out of order it would leave holes. */
        packet->hidden |= packet->trimmed && (by_stamp || !packets->reordered);
        packet->frame = -1;
        packet->leading = order < key_order;
        timeline->undecodable += key < 0 && !packet->hidden;
        if (key < 0 || packet->hidden)
            continue;

        /* A picture without a place leaves in doubt that of the latest one too. */
        if (packet->untyped && !packet->key && !by_stamp && packets->reordered && latest >= 0) {
            packets->items[latest].corrupt = true;
            group = i;
        }
        if (group == i || order > latest_order) {
            latest = i;
            latest_order = order;
        }
        Picture picture = {i, packet->leading ? earlier_key : key, group, order};
        g_array_append_val(pictures, picture);
    }
    g_array_sort(pictures, compare_pictures);
    return pictures;
}

/* Each picture's time in ticks, never falling: where a recording was joined to another, it goes
 * on at the usual pace. */
static double *stamp_pictures(const GArray *pictures, const StPackets *packets, bool by_stamp) {
    double *ticks = g_new(double, pictures->len);
    int next = 0;
    while (!packets->items[next].key)
        next++;
    for (unsigned i = 0; i < pictures->len; i++) {
        while (packets->items[next].hidden)
            next++;
        int packet = by_stamp ? g_array_index(pictures, Picture, i).packet : next;
        ticks[i] = (double)packets->items[packet].stamp;
        next++;
    }
    double step = st_median_step(ticks, (int)pictures->len), offset = 0;
    for (unsigned i = 1; i < pictures->len; i++) {
        if (ticks[i] + offset < ticks[i - 1])
            offset = ticks[i - 1] + (isnan(step) ? 1 : step) - ticks[i];
        ticks[i] += offset;
    }
    return ticks;
}

/* An AVI may leave every second slot empty, or more, by design: only further gaps are frames. */
static double avi_step(const double *ticks, int count) {
    int64_t divisor = 0;
    for (int i = 1; i < count && divisor != 1; i++)
        for (int64_t step = (int64_t)MIN(ticks[i] - ticks[i - 1], G_MAXINT); step > 0;) {
            int64_t remainder = divisor % step;
            divisor = step;
            step = remainder;
        }
    return (double)MAX(divisor, 1);
}

/* A gap in time is the recording's own, unless the demuxer met damage close by. */
static bool is_near_loss(const StPackets *packets, int packet) {
    if (packets->cut_short && packet >= packets->count - ST_MAX_REORDER_DEPTH && packets->reordered)
        return true;
    for (int i = MAX(packet - ST_MAX_REORDER_DEPTH, 0);
         i <= MIN(packet + ST_MAX_REORDER_DEPTH, packets->count - 1); i++)
        if (packets->items[i].after_loss)
            return true;
    return false;
}

/* What is decoded after lost packets lacks its references. */
static void mark_loss(StPackets *packets, int packet) {
    for (int i = MAX(packet - ST_MAX_REORDER_DEPTH, 0);
         i <= MIN(packet + ST_MAX_REORDER_DEPTH, packets->count - 1); i++) {
        if (!packets->items[i].after_loss)
            continue;
        int last = i + (packets->items[i].spooled ? SCATTERED_LOSS_DELAY : 0);
        for (int j = i; j <= MIN(last, packets->count - 1); j++)
            packets->items[j].corrupt |= j < last || !packets->items[j].key;
        if (last + 1 < packets->count && packets->items[last + 1].leading)
            packets->items[last + 1].corrupt = true;
    }
}

static void add_frame(GArray *frames, GArray *times, int packet, int key, double ticks) {
    const StVideoFrame *last =
        frames->len ? &g_array_index(frames, StVideoFrame, frames->len - 1) : NULL;
    StVideoFrame frame = {packet, key,
                          last && last->key == key ? last->run_start : (int)frames->len};
    g_array_append_val(frames, frame);
    g_array_append_val(times, ticks);
}

/* Fills gaps in time with repeated frames in AVI, and with lost ones after damage. */
static bool list_frames(StTimeline *timeline, StPackets *packets, const GArray *pictures,
                        const double *ticks, bool is_avi) {
    int count = (int)pictures->len;
    double step = !ticks ? NAN : is_avi ? avi_step(ticks, count) : st_median_step(ticks, count);
    g_autoptr(GArray) frames = g_array_sized_new(FALSE, FALSE, sizeof(StVideoFrame), count);
    g_autoptr(GArray) times = g_array_sized_new(FALSE, FALSE, sizeof(double), count);
    for (int i = 0; i < count; i++) {
        const Picture *picture = &g_array_index(pictures, Picture, i);
        packets->items[picture->packet].frame = (int)frames->len;
        add_frame(frames, times, picture->packet, picture->key, ticks ? ticks[i] : 0);
        if (!ticks)
            continue;
        bool is_last = i + 1 == count;
        double gap =
            is_last ? step * (1 + floor(packets->trailing_gaps / step)) : ticks[i + 1] - ticks[i];
        if (!(gap > 1.5 * step) || !(is_avi || is_near_loss(packets, picture->packet)))
            continue;
        /* A container's rounding of stamps cancels in the mean step. */
        double steps = round(gap / (is_avi || i < ST_MAX_REORDER_DEPTH
                                        ? step
                                        : (ticks[i] - ticks[0]) / (frames->len - 1)));
        if (!(steps + frames->len <= ST_MAX_FRAMES))
            return false;
        for (int extra = 1; extra < (int)steps; extra++)
            add_frame(frames, times, is_avi ? picture->packet : -1, picture->key,
                      ticks[i] + gap * extra / steps);
        if (!is_avi)
            mark_loss(packets, picture->packet);
    }
    timeline->count = (int)frames->len;
    timeline->frames = g_array_steal(frames, NULL);
    timeline->times = ticks ? g_array_steal(times, NULL) : NULL;
    return true;
}

/* Matroska rounds stamps to milliseconds, so a steady rate shows only over the whole movie. */
static double steady_interval(const StTimeline *timeline, const AVStream *stream) {
    const double *ticks = timeline->times;
    int last = timeline->count - 1;
    if (last < 1)
        return NAN;
    double tick_s = av_q2d(stream->time_base), span = ticks[last] - ticks[0];
    double declared = 1 / (av_q2d(stream->avg_frame_rate) * tick_s);
    bool exact = true;
    for (int i = 1; i <= last; i++) {
        if (fabs(ticks[i] - ticks[0] - span * i / last) > 1.001)
            return NAN;
        exact = exact && ticks[i] - ticks[i - 1] == span / last;
    }
    bool as_declared =
        fabs(declared * last - span) <= 1 && !(exact && fabs(declared * last - span) == 1);
    return span > 0 ? (as_declared ? declared : span / last) * tick_s : NAN;
}

static int reorder_depth(const StPackets *packets) {
    int depth = 0;
    for (int i = 0; i < packets->count; i++) {
        int frame = packets->items[i].frame, shown_later = 0;
        for (int before = MAX(i - ST_MAX_REORDER_DEPTH, 0); frame >= 0 && before < i; before++)
            shown_later += packets->items[before].frame > frame;
        depth = MAX(depth, shown_later);
    }
    return depth;
}

bool st_timeline_init(StTimeline *timeline, const StContainer *container, StPackets *packets,
                      GError **error) {
    *timeline = (StTimeline){.interval_s = NAN};
    bool by_stamp = stamps_give_order(packets);
    g_autoptr(GArray) pictures = sort_pictures(timeline, packets, by_stamp);
    if (pictures->len == 0)
        return st_container_refuse(container, error);
    bool timed = all_stamped(packets) && !(container->demuxer->iformat->flags & AVFMT_NOTIMESTAMPS);
    g_autofree double *ticks = timed ? stamp_pictures(pictures, packets, by_stamp) : NULL;
    if (!list_frames(timeline, packets, pictures, ticks, st_container_is(container, "avi")))
        return st_fail(error, ST_ERROR_LIMIT, _("“%s” has more than %d frames, the limit"),
                       container->path, ST_MAX_FRAMES);
    timeline->reorder_depth = reorder_depth(packets);
    if (!timeline->times)
        return true;
    timeline->interval_s = steady_interval(timeline, container->stream);
    AVRational base = container->stream->time_base;
    for (int i = timeline->count - 1; i >= 0; i--)
        timeline->times[i] = (timeline->times[i] - timeline->times[0]) * base.num / base.den;
    return true;
}

void st_timeline_clear(StTimeline *timeline) {
    g_clear_pointer(&timeline->frames, g_free);
    g_clear_pointer(&timeline->times, g_free);
}
