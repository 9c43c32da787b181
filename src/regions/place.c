#include "regions/place.h"

#include "core/error.h"
#include "core/limits.h"
#include "regions/blobs.h"
#include "regions/structure.h"

#include <math.h>

enum {
    MIN_OBJECT_SIDE = 9,
    MIN_TEXTURE_SIDE = 25,
    MAX_TEXTURE_SIDE = 45,
};

/* A byte per pixel of the area, for what the regions so far have claimed. */
enum {
    OVERLAPS = 1,      /* a box centred here would overlap one */
    OVERLAPS_HALF = 2, /* by more than half of each side */
    NEAR_OBJECT = 4,
};

typedef struct {
    const StBatch *picture;
    StRect area;
    int width, height;
    uint8_t *claims;
} Board;

static int suitable_side(const StBlobs *found, StRect area) {
    double side = found->texture ? CLAMP(9 * found->sigma, MIN_TEXTURE_SIDE, MAX_TEXTURE_SIDE)
                                 : fmax(4 * found->sigma + 2, MIN_OBJECT_SIDE);
    int room = MIN(area.width, area.height),
        most = MIN(found->texture ? room / 3 : room, ST_MAX_REGION_SIDE);
    /* An odd side centres the box on a pixel. */
    return MAX((MIN((int)lrint(side) | 1, most) - 1) | 1, ST_MIN_REGION_SIDE);
}

static void claim(Board *board, StRect box, int margin_x, int margin_y, int flag) {
    StRect area = board->area;
    StRect part =
        st_rect_intersect(area, (StRect){box.x - margin_x, box.y - margin_y,
                                         box.width + 2 * margin_x, box.height + 2 * margin_y});
    for (int y = 0; y < part.height; y++) {
        uint8_t *row =
            board->claims + (size_t)(part.y - area.y + y) * area.width + (part.x - area.x);
        for (int x = 0; x < part.width; x++)
            row[x] |= flag;
    }
}

static void claim_box(Board *board, StRect box) {
    claim(board, box, 0, 0, OVERLAPS_HALF);
    claim(board, box, board->width / 2, board->height / 2, OVERLAPS);
    claim(board, box, board->width, board->height, NEAR_OBJECT);
}

static bool mostly_counts(const StBatch *picture, StRect box) {
    int count = 0;
    if (!picture->mask && picture->format.type != ST_SAMPLE_F32)
        return true;
    for (int y = box.y; y < box.y + box.height; y++)
        for (int x = box.x; x < box.x + box.width; x++)
            count += st_picture_counts(picture, x, y);
    return 3 * count >= 2 * box.width * box.height;
}

/* Near the area's edge the box moves inwards, by up to `slack` of its side. */
static bool find_box(const Board *board, StPoint centre, double slack, int forbidden, StRect *box) {
    StRect area = board->area, centred = st_box_around(centre, board->width, board->height);
    *box = centred;
    box->x = CLAMP(box->x, area.x, area.x + area.width - box->width);
    box->y = CLAMP(box->y, area.y, area.y + area.height - box->height);
    size_t middle = (size_t)(box->y - area.y + box->height / 2) * area.width +
                    (box->x - area.x + box->width / 2);
    return abs(box->x - centred.x) <= slack * box->width &&
           abs(box->y - centred.y) <= slack * box->height && !(board->claims[middle] & forbidden) &&
           mostly_counts(board->picture, *box);
}

static void add_boxes(Board *board, const StBlobs *found, int forbidden, guint limit,
                      GPtrArray *regions) {
    for (guint i = 0; i < found->blobs->len && regions->len < limit; i++) {
        StBlob blob = g_array_index(found->blobs, StBlob, i);
        /* The gaps between bright objects are dark blobs. */
        int gap = !found->texture && blob.bright != found->bright ? NEAR_OBJECT : 0;
        StRect box;
        if (find_box(board, blob.centre, found->texture ? 0.4 : 0.2, forbidden | gap, &box) &&
            st_region_structure(board->picture, &(StRegion){.box = box}).quality ==
                ST_QUALITY_GOOD) {
            g_ptr_array_add(regions, st_region_new(ST_SHAPE_RECTANGLE, box));
            claim_box(board, box);
        }
    }
}

/* Returns whether it placed any. A board without a size takes one that suits the features. */
static bool fill(Board board, const StBlobSearch *search, GPtrArray *regions) {
    StBlobs found = st_blobs_find(board.picture, search);
    if (!board.width)
        board.width = board.height = suitable_side(&found, board.area);
    board.claims = g_malloc0((size_t)board.area.width * board.area.height);
    guint before = regions->len;
    for (guint i = 0; i < before; i++)
        claim_box(&board, ((StRegion *)regions->pdata[i])->box);
    add_boxes(&board, &found, OVERLAPS, before + search->wanted, regions);
    add_boxes(&board, &found, OVERLAPS_HALF, before + search->wanted, regions);
    g_free(board.claims);
    g_array_unref(found.blobs);
    return regions->len > before;
}

bool st_regions_place(const StBatch *picture, const StPlacement *placement, GPtrArray *regions,
                      GError **error) {
    StRect area = {0, 0, picture->format.width, picture->format.height};
    if (placement->area.width)
        area = st_rect_intersect(area, placement->area);
    if (!st_region_list_check_room(regions, placement->count, error))
        return false;
    int width = placement->width, height = placement->height ? placement->height : width;
    if (MAX(width, ST_MIN_REGION_SIDE) > area.width ||
        MAX(height, ST_MIN_REGION_SIDE) > area.height)
        return st_fail(error, ST_ERROR_USAGE,
                       _("There is no room for such regions in %d×%d pixels"), area.width,
                       area.height);

    int side = width ? MIN(width, height) : MIN(MIN(area.width, area.height), ST_MAX_REGION_SIDE);
    Board board = {picture, area, width, height, NULL};
    StBlobSearch search = {area, side / 6.0, .wanted = placement->count,
                           .threads = placement->threads};
    /* What fills the whole frame is more often uneven light than an object, so it comes last. */
    bool placed = !width && fill(board, &search, regions);
    search.max_sigma = side / 4.0;
    search.parts_will_do = true;
    return placed || fill(board, &search, regions) ||
           st_fail(error, ST_ERROR_INPUT,
                   _("Found nothing to place a region on: only noise, plain areas or straight "
                     "edges. Try another frame or channel, or mark the regions yourself"));
}
