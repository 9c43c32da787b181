#include "model/reel.h"

#include "filter/preview.h"

enum {
    CACHE_BYTES = 96 << 20,
    MIN_CACHED = 2, /* the frame in view, and the one that regions were drawn on */
    MAX_CACHED = 512,
};

struct StReel {
    StMovie *movie;
    StState *state;
    GMutex lock;
    StPreview *preview;
    GQueue cache; /* the picture used last comes first */
};

StReel *st_reel_new(StMovie *movie, StState *state) {
    StReel *reel = g_atomic_rc_box_new0(StReel);
    reel->movie = st_movie_ref(movie);
    reel->state = state ? st_state_ref(state) : NULL;
    g_mutex_init(&reel->lock);
    return reel;
}

StReel *st_reel_ref(StReel *reel) {
    return g_atomic_rc_box_acquire(reel);
}

static void clear_reel(void *data) {
    StReel *reel = data;
    g_queue_clear_full(&reel->cache, (GDestroyNotify)st_picture_unref);
    g_clear_pointer(&reel->preview, st_preview_free);
    g_clear_pointer(&reel->state, st_state_unref);
    st_movie_unref(reel->movie);
    g_mutex_clear(&reel->lock);
}

void st_reel_unref(StReel *reel) {
    g_atomic_rc_box_release_full(reel, clear_reel);
}

static StBatch *read_batch(StReel *reel, int frame, GError **error) {
    if (!reel->state)
        return st_source_read(reel->movie->source, frame, error);
    if (!reel->preview)
        reel->preview = st_preview_new(reel->movie->source, &reel->state->settings, error);
    return reel->preview ? st_preview_read(reel->preview, frame, error) : NULL;
}

static StPicture *take_cached(StReel *reel, int frame) {
    for (GList *link = reel->cache.head; link; link = link->next) {
        StPicture *picture = link->data;
        if (picture->frame == frame) {
            g_queue_delete_link(&reel->cache, link);
            return picture;
        }
    }
    return NULL;
}

StPicture *st_reel_read(StReel *reel, int frame, GError **error) {
    g_mutex_lock(&reel->lock);
    StPicture *picture = take_cached(reel, frame);
    if (!picture) {
        g_autoptr(StBatch) batch = read_batch(reel, frame, error);
        picture = batch ? st_picture_new(batch, frame, error) : NULL;
    }
    if (picture) {
        size_t room = CACHE_BYTES / st_picture_bytes(picture);
        while (reel->cache.length >= CLAMP(room, MIN_CACHED, MAX_CACHED))
            st_picture_unref(g_queue_pop_tail(&reel->cache));
        g_queue_push_head(&reel->cache, st_picture_ref(picture));
    }
    g_mutex_unlock(&reel->lock);
    return picture;
}
