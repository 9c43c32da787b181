#include "gpu/spares.h"

typedef struct {
    void *object;
    size_t key, weight;
} Spare;

static void *remove_link(StSpares *spares, GList *link) {
    g_autofree Spare *spare = link->data;
    g_queue_delete_link(&spares->kept, link);
    spares->weight -= spare->weight;
    return spare->object;
}

void *st_spares_take(StSpares *spares, size_t key) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&spares->lock);
    for (GList *link = spares->kept.head; link; link = link->next)
        if (((Spare *)link->data)->key == key)
            return remove_link(spares, link);
    return NULL;
}

static bool trim(StSpares *spares, size_t limit) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&spares->lock);
    bool over = spares->weight > limit;
    while (spares->weight > limit)
        spares->release(remove_link(spares, spares->kept.tail));
    return over;
}

void st_spares_keep(StSpares *spares, void *object, size_t key, size_t weight) {
    Spare spare = {object, key, weight};
    g_mutex_lock(&spares->lock);
    g_queue_push_head(&spares->kept, g_memdup2(&spare, sizeof spare));
    spares->weight += weight;
    g_mutex_unlock(&spares->lock);
    trim(spares, spares->limit);
}

bool st_spares_release(StSpares *spares) {
    return trim(spares, 0);
}

size_t st_spares_weight(StSpares *spares) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&spares->lock);
    return spares->weight;
}
