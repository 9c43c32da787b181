#include "source/video/packets.h"

#include "core/error.h"
#include "core/limits.h"
#include "source/backend.h"
#include "source/video/bitstream.h"
#include "source/video/cine.h"

#include <unistd.h>

enum {
    MAX_HEADER_SIZE = 128, /* that a container puts between a packet's position and its bytes */
    AVI_CHUNK_HEADER_SIZE = 8,
    MAX_FAILURES_IN_A_ROW = 100,
    PADDED_ONE_IN = 100, /* packets, at least, where an encoder pads */
};

typedef struct {
    int packet;
    enum AVPacketSideDataType type;
    GBytes *bytes;
} Setting;

static const enum AVPacketSideDataType setting_types[] = {AV_PKT_DATA_PALETTE,
                                                          AV_PKT_DATA_NEW_EXTRADATA};

typedef struct {
    StContainer *container;
    StPackets *packets;
    GArray *items;
    StBitstream bitstream;
    GByteArray *bytes;
    bool is_avi;
    /* The last packet checked lay just behind the demuxer, as later ones will. */
    bool stored_as_read;
    bool lacks_pts;
    GArray *decoding_stamps; /* these stand in where presentation stamps are lacking */
    int64_t spool_size;
} Scan;

static void clear_setting(void *setting) {
    g_bytes_unref(((Setting *)setting)->bytes);
}

static void keep_settings(Scan *scan, const AVPacket *packet) {
    for (size_t i = 0; i < G_N_ELEMENTS(setting_types); i++) {
        size_t size = 0;
        const uint8_t *data = st_av.av_packet_get_side_data(packet, setting_types[i], &size);
        if (!data)
            continue;
        Setting setting = {(int)scan->items->len, setting_types[i], g_bytes_new(data, size)};
        g_array_append_val(scan->packets->settings, setting);
        scan->packets->changes_headers |= setting.type == AV_PKT_DATA_NEW_EXTRADATA;
    }
}

/* Some of the file's bytes, padded for FFmpeg, until the next call; NULL past the file's end. */
static const uint8_t *peek(Scan *scan, int64_t position, int size) {
    if (position < 0 || position > scan->container->size - size)
        return NULL;
    g_byte_array_set_size(scan->bytes, (unsigned)size + AV_INPUT_BUFFER_PADDING_SIZE);
    memset(scan->bytes->data + size, 0, AV_INPUT_BUFFER_PADDING_SIZE);
    return st_read_at(scan->container->fd, scan->bytes->data, size, position) ? scan->bytes->data
                                                                              : NULL;
}

/* Where the file holds the packet's bytes in one piece, or -1. */
static int64_t locate(Scan *scan, const AVPacket *packet) {
    int64_t just_read = st_av.avio_seek(scan->container->io, 0, SEEK_CUR) - packet->size;
    bool follows_header = just_read >= packet->pos && just_read <= packet->pos + MAX_HEADER_SIZE;
    if (scan->stored_as_read && follows_header)
        return just_read;

    int64_t start = MAX(packet->pos, 0);
    int64_t slack = MIN(scan->container->size - start - packet->size, MAX_HEADER_SIZE);
    const uint8_t *bytes = slack < 0 ? NULL : peek(scan, start, packet->size + (int)slack);
    for (int offset = 0; bytes && offset <= slack; offset++)
        if (memcmp(bytes + offset, packet->data, packet->size) == 0) {
            scan->stored_as_read =
                start + offset == just_read && st_container_is(scan->container, "mov,matroska");
            return start + offset;
        }
    return -1;
}

/* Containers such as MPEG-TS scatter a packet over many pieces, so it is copied aside whole. */
static bool spool(Scan *scan, const AVPacket *packet, StPacket *item, GError **error) {
    int *fd = &scan->packets->spool_fd;
    if (*fd < 0) {
        g_autofree char *name = NULL;
        *fd = g_file_open_tmp("spiraltrack-XXXXXX", &name, NULL);
        if (*fd >= 0)
            unlink(name);
    }
    if (*fd < 0 || write(*fd, packet->data, packet->size) != packet->size)
        return st_fail(
            error, ST_ERROR_OUTPUT,
            _("Reading “%s” needs a temporary copy, which cannot be written in “%s”; set "
              "TMPDIR to a folder with room"),
            scan->container->path, g_get_tmp_dir());
    item->spooled = true;
    item->position = scan->spool_size;
    scan->spool_size += packet->size;
    return true;
}

static bool add_packet(Scan *scan, const AVPacket *packet, bool after_loss, GError **error) {
    StPacket item = {
        .position = packet->size ? locate(scan, packet) : 0,
        .stamp = packet->pts,
        .size = packet->size,
        .key = packet->flags & AV_PKT_FLAG_KEY,
        .trimmed = packet->flags & AV_PKT_FLAG_DISCARD,
        .corrupt = packet->flags & AV_PKT_FLAG_CORRUPT,
        .after_loss = after_loss || packet->flags & AV_PKT_FLAG_CORRUPT,
    };
    if (item.position < 0 && !spool(scan, packet, &item, error))
        return false;
    st_bitstream_inspect(&scan->bitstream, packet->data, &item);
    keep_settings(scan, packet);
    scan->lacks_pts |= packet->pts == AV_NOPTS_VALUE && !item.hidden;
    g_array_append_val(scan->decoding_stamps, packet->dts);
    g_array_append_val(scan->items, item);
    return true;
}

/* The video's next packet. `lost` is set where the demuxer met damage on the way. */
static bool demux(Scan *scan, AVPacket *packet, bool *lost) {
    StContainer *container = scan->container;
    int failures = 0, result = 0;
    do {
        st_av.av_packet_unref(packet);
        result = st_av.av_read_frame(container->demuxer, packet);
        failures += result < 0 && result != AVERROR_EOF;
    } while (result < 0 ? result != AVERROR_EOF && failures < MAX_FAILURES_IN_A_ROW
                        : packet->stream_index != container->stream->index);
    *lost = failures > 0 || container->complaints;
    container->complaints = 0;
    return result >= 0;
}

static StPacket *last_item(const Scan *scan) {
    return &g_array_index(scan->items, StPacket, scan->items->len - 1);
}

static int count_empty_avi_chunks(Scan *scan, int64_t position) {
    int count = 0;
    position += position & 1;
    for (const uint8_t *header; (header = peek(scan, position, AVI_CHUNK_HEADER_SIZE)) &&
                                header[2] == 'd' && !memcmp(header + 4, "\0\0\0\0", 4);
         position += AVI_CHUNK_HEADER_SIZE)
        count++;
    return count;
}

/* Whether the container's own table lists every packet, with all that needs to be known of it.
 * Then uncompressed gigabytes need not be read just to be counted, and damage to the bytes between
 * AVI's frames shifts no frame's number. */
static bool table_suffices(Scan *scan, const AVPacket *first) {
    StContainer *container = scan->container;
    AVStream *stream = container->stream;
    int count = st_av.avformat_index_get_entries_count(stream);
    if (st_container_is(container, "cine"))
        return count > 0;
    if (count <= 0 ||
        !(scan->is_avi || (st_container_is(container, "mov") && scan->bitstream.independent)))
        return false;

    int header_size = scan->is_avi ? AVI_CHUNK_HEADER_SIZE : 0;
    bool has_palette = st_av.av_packet_get_side_data(first, AV_PKT_DATA_PALETTE, NULL);
    int64_t end = 0;
    const AVIndexEntry *entry = NULL;
    for (int i = 0; i < count; i++) {
        entry = st_av.avformat_index_get_entry(stream, i);
        if (entry->pos < 0 || entry->pos > container->size)
            return false;
        bool hides_new_palette = has_palette && i > 0 && entry->pos > end + MAX_HEADER_SIZE;
        if (hides_new_palette)
            return false;
        end = entry->pos + header_size + entry->size;
    }
    int64_t listed =
        scan->is_avi ? entry->timestamp + 1 + count_empty_avi_chunks(scan, end) : count;
    int64_t room_for_tables = (1 << 20) + (int64_t)64 * count;
    if (listed < stream->nb_frames || stream->nb_frames <= 0 ||
        container->size - end > room_for_tables)
        return false;

    entry = st_av.avformat_index_get_entry(stream, 0);
    const uint8_t *bytes = peek(scan, entry->pos + header_size, entry->size);
    return bytes && entry->size == first->size && !memcmp(bytes, first->data, first->size);
}

static void copy_table(Scan *scan, const AVPacket *first) {
    StContainer *container = scan->container;
    bool is_cine = st_container_is(container, "cine");
    int count = st_av.avformat_index_get_entries_count(container->stream);
    keep_settings(scan, first);
    for (int i = 0; i < count; i++) {
        const AVIndexEntry *entry = st_av.avformat_index_get_entry(container->stream, i);
        StPacket item = {
            .position = entry->pos + (scan->is_avi ? AVI_CHUNK_HEADER_SIZE : 0),
            .stamp = entry->timestamp,
            .size = entry->size,
            .key = entry->flags & AVINDEX_KEYFRAME,
            .trimmed = entry->flags & AVINDEX_DISCARD_FRAME,
        };
        if (is_cine)
            item.corrupt = !st_cine_locate(container->fd, &item);
        item.corrupt |= item.position > container->size - item.size;
        const uint8_t *data =
            scan->bitstream.independent ? NULL : peek(scan, item.position, item.size);
        if (data || scan->bitstream.independent)
            st_bitstream_inspect(&scan->bitstream, data, &item);
        g_array_append_val(scan->items, item);
    }
}

/* Whether the header promises more than was found. `end` is where the last picture's time ends. */
static bool ends_early(const Scan *scan, double end) {
    const StContainer *container = scan->container;
    if (st_container_is(container, "mov"))
        return (int)scan->items->len < st_av.avformat_index_get_entries_count(container->stream);
    if (!st_container_is(container, "matroska") || container->demuxer->nb_streams > 1)
        return false;
    double promised =
        (double)container->demuxer->duration / AV_TIME_BASE / av_q2d(container->stream->time_base);
    return promised > end + end / scan->items->len + 1;
}

static bool demux_all(Scan *scan, AVPacket *packet, bool lost, GError **error) {
    double end = 0;
    do {
        if (scan->items->len >= ST_MAX_FRAMES)
            return st_fail(error, ST_ERROR_LIMIT, _("“%s” has more than %d frames, the limit"),
                           scan->container->path, ST_MAX_FRAMES);
        if (!add_packet(scan, packet, lost, error))
            return false;
        end = MAX(end, (double)packet->pts + (double)packet->duration);
    } while (demux(scan, packet, &lost));

    if (scan->is_avi || scan->lacks_pts)
        for (unsigned i = 0; i < scan->items->len; i++)
            g_array_index(scan->items, StPacket, i).stamp =
                g_array_index(scan->decoding_stamps, int64_t, i);
    scan->packets->cut_short = lost || ends_early(scan, end);
    return true;
}

/* Some flags can be judged only over the whole stream. */
static void correct_flags(StPackets *packets, const StBitstream *bitstream) {
    int keys = 0, zero_tails = 0;
    for (int i = 0; i < packets->count; i++) {
        keys += packets->items[i].key;
        zero_tails += packets->items[i].zero_tail;
    }
    /* Without an index, a demuxer calls everything a keyframe. */
    bool keys_unknown =
        keys == 0 || (keys == packets->count && !st_bitstream_knows_keyframes(bitstream));
    bool padded = zero_tails > 1 + packets->count / PADDED_ONE_IN;
    for (int i = 0; i < packets->count; i++) {
        StPacket *packet = &packets->items[i];
        packet->key = keys_unknown ? i == 0 : packet->key;
        packet->corrupt |= packet->zero_tail && !padded;
    }
}

static void finish(Scan *scan) {
    StPackets *packets = scan->packets;
    while (scan->items->len > 1 && last_item(scan)->corrupt) {
        g_array_set_size(scan->items, scan->items->len - 1);
        packets->cut_short = true;
    }
    const StPacket *last = last_item(scan);
    if (scan->is_avi && last->stamp != AV_NOPTS_VALUE) {
        packets->trailing_gaps =
            last->spooled ? 0 : count_empty_avi_chunks(scan, last->position + last->size);
        packets->cut_short |=
            last->stamp + 1 + packets->trailing_gaps < scan->container->stream->nb_frames;
    }
    packets->independent = scan->bitstream.independent;
    packets->reordered = scan->bitstream.reordered;
    packets->count = (int)scan->items->len;
    packets->items = g_array_steal(scan->items, NULL);

    correct_flags(packets, &scan->bitstream);
}

StPackets *st_packets_index(StContainer *container, GError **error) {
    g_autoptr(StPackets) packets = g_new(StPackets, 1);
    *packets = (StPackets){
        .codec = st_av.avcodec_parameters_alloc(),
        .fd = dup(container->fd),
        .spool_fd = -1,
        .settings = g_array_new(FALSE, FALSE, sizeof(Setting)),
    };
    g_array_set_clear_func(packets->settings, clear_setting);
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(StPacket));
    g_autoptr(GArray) decoding_stamps = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    Scan scan = {
        .container = container,
        .packets = packets,
        .items = items,
        .bytes = bytes,
        .is_avi = st_container_is(container, "avi"),
        .decoding_stamps = decoding_stamps,
    };
    st_av.avcodec_parameters_copy(packets->codec, container->stream->codecpar);
    st_bitstream_init(&scan.bitstream, packets->codec);

    g_autoptr(AVPacket) packet = st_av.av_packet_alloc();
    bool lost = false;
    bool indexed = demux(&scan, packet, &lost) || st_container_refuse(container, error);
    if (indexed && table_suffices(&scan, packet))
        copy_table(&scan, packet);
    else if (indexed)
        indexed = demux_all(&scan, packet, lost, error);
    if (indexed)
        finish(&scan);
    st_bitstream_clear(&scan.bitstream);
    return indexed ? g_steal_pointer(&packets) : NULL;
}

void st_packets_free(StPackets *packets) {
    if (!packets)
        return;
    if (packets->fd >= 0)
        close(packets->fd);
    if (packets->spool_fd >= 0)
        close(packets->spool_fd);
    st_av.avcodec_parameters_free(&packets->codec);
    g_array_unref(packets->settings);
    g_free(packets->items);
    g_free(packets);
}

static void attach_settings(const GArray *settings, int index, bool starting, AVPacket *packet) {
    unsigned later = 0;
    for (unsigned end = settings->len; later < end;) {
        unsigned middle = (later + end) / 2;
        if (g_array_index(settings, Setting, middle).packet <= index)
            later = middle + 1;
        else
            end = middle;
    }
    /* A stream has palettes or headers, never both. */
    const Setting *setting = later ? &g_array_index(settings, Setting, later - 1) : NULL;
    if (!setting || !(starting || setting->packet == index))
        return;
    size_t size = 0;
    const void *bytes = g_bytes_get_data(setting->bytes, &size);
    uint8_t *copy = st_av.av_packet_new_side_data(packet, setting->type, size);
    if (copy && size)
        memcpy(copy, bytes, size);
}

bool st_packets_fetch(const StPackets *packets, int index, bool starting, AVPacket *packet) {
    const StPacket *item = &packets->items[index];
    if (item->corrupt || st_av.av_new_packet(packet, item->size) < 0)
        return false;
    packet->pts = index;
    packet->flags = item->key ? AV_PKT_FLAG_KEY : 0;
    attach_settings(packets->settings, index, starting, packet);
    int fd = item->spooled ? packets->spool_fd : packets->fd;
    return st_read_at(fd, packet->data, item->size, item->position) &&
           !st_bitstream_is_broken(packets->codec, packet->data, item->size);
}
