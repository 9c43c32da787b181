#include "track/roster.h"

#include "track/numbers.h"

enum {
    NEVER = -1
};

struct StRosterOffsets {
    size_t shape, manual, tiles;
    bool has_shape;
};

static size_t add_shape(GByteArray *extras, const StRegion *region) {
    size_t offset = extras->len, size = (size_t)region->box.width * (size_t)region->box.height;
    size_t aligned = (size + sizeof(float) - 1) / sizeof(float) * sizeof(float);
    g_byte_array_set_size(extras, (unsigned)(offset + aligned));
    st_region_rasterise(region, extras->data + offset);
    return offset;
}

/* Only those that the pass will meet, in its order. */
static int add_manual(GByteArray *extras, const StRegion *region, int start, const StPass *pass) {
    StPoint centre = st_region_centre(region);
    int count = 0, total = (int)region->manual->len;
    for (int i = 0; i < total && start != NEVER; i++) {
        StManualPosition position =
            g_array_index(region->manual, StManualPosition, pass->backward ? total - 1 - i : i);
        int ahead = pass->backward ? start - position.frame : position.frame - start;
        if (ahead < 0 || ahead % pass->step != 0)
            continue;
        StManualShift manual = {
            position.frame,
            {(float)(position.centre.x - centre.x), (float)(position.centre.y - centre.y)}};
        g_byte_array_append(extras, (const uint8_t *)&manual, sizeof manual);
        count++;
    }
    return count;
}

StRoster *st_roster_new(const StRegion *const *regions, int count, const StPass *pass) {
    StRoster *roster = g_new(StRoster, 1);
    *roster = (StRoster){.count = count,
                         .specs = g_new0(StRegionSpec, count),
                         .extras = g_byte_array_new(),
                         .offsets = g_new0(struct StRosterOffsets, count)};
    for (int i = 0; i < count; i++) {
        const StRegion *region = regions[i];
        struct StRosterOffsets *offsets = &roster->offsets[i];
        bool seeded = region->start_frame == ST_START_AT_REFERENCE;
        int start = seeded ? pass->reference : pass->backward ? NEVER : region->start_frame;
        offsets->has_shape = region->shape != ST_SHAPE_RECTANGLE;
        offsets->shape = offsets->has_shape ? add_shape(roster->extras, region) : 0;
        offsets->manual = roster->extras->len;
        offsets->tiles = roster->tile_count;
        roster->tile_count +=
            (size_t)ST_SLOTS * (size_t)st_tile_count(region->box.width, region->box.height);
        roster->specs[i] = (StRegionSpec){
            .box = region->box,
            .start_frame = start,
            .seeded = seeded,
            .averaged = seeded && pass->averaged,
            .plain = pass->plain,
            .manual_count = add_manual(roster->extras, region, start, pass),
        };
    }
    return roster;
}

void st_roster_free(StRoster *roster) {
    if (!roster)
        return;
    g_free(roster->specs);
    g_free(roster->offsets);
    g_byte_array_unref(roster->extras);
    g_free(roster);
}

void st_roster_settle(StRoster *roster, const uint8_t *extras, StTile *tiles) {
    for (int i = 0; i < roster->count; i++) {
        const struct StRosterOffsets *offsets = &roster->offsets[i];
        StRegionSpec *spec = &roster->specs[i];
        spec->shape = offsets->has_shape ? extras + offsets->shape : NULL;
        spec->manual =
            spec->manual_count ? (const StManualShift *)(extras + offsets->manual) : NULL;
        spec->tiles = tiles + offsets->tiles;
    }
}
