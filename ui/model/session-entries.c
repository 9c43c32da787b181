/* The session as a list of entries with a selection. */
#include "model/session-private.h"

G_DEFINE_FINAL_TYPE(StEntry, st_entry, G_TYPE_OBJECT)

static void st_entry_finalize(GObject *object) {
    st_mark_unref(ST_ENTRY(object)->mark);
    g_array_unref(ST_ENTRY(object)->troubles);
    G_OBJECT_CLASS(st_entry_parent_class)->finalize(object);
}

static void st_entry_class_init(StEntryClass *class) {
    G_OBJECT_CLASS(class)->finalize = st_entry_finalize;
}

static void st_entry_init(StEntry *entry) {
    entry->troubles = g_array_new(false, false, sizeof(int));
    st_entry_forget(entry);
}

StEntry *st_entry_new(StMark *mark) {
    StEntry *entry = g_object_new(ST_TYPE_ENTRY, NULL);
    entry->mark = st_mark_ref(mark);
    return entry;
}

void st_entry_forget(StEntry *entry) {
    static guint last_serial;
    entry->serial = ++last_serial;
    entry->judged = entry->compared = entry->halves_differ = false;
    entry->quality = ST_QUALITY_GOOD;
    st_entry_forget_rows(entry);
}

void st_entry_forget_rows(StEntry *entry) {
    entry->scanned = entry->trusted = entry->unstarted = 0;
    g_array_set_size(entry->troubles, 0);
}

static void take_mark(StSession *self, StEntry *entry, StMark *mark) {
    if (entry->mark == mark)
        return;
    if (!st_region_same_track(entry->mark->region, mark->region)) {
        st_tracks_clear(self->tracks, entry->index);
        st_entry_forget(entry);
    }
    st_tracks_relabel(self->tracks, entry->index, mark->region);
    st_mark_unref(entry->mark);
    entry->mark = st_mark_ref(mark);
}

static void announce_splice(StSession *self, const GPtrArray *old) {
    const GPtrArray *new = self->entries;
    guint shorter = MIN(old->len, new->len), head = 0, tail = 0;
    while (head < shorter && old->pdata[head] == new->pdata[head])
        head++;
    while (head + tail < shorter &&
           old->pdata[old->len - 1 - tail] == new->pdata[new->len - 1 - tail])
        tail++;
    if (head + tail == MAX(old->len, new->len))
        return;
    g_list_model_items_changed(G_LIST_MODEL(self), head, old->len - head - tail,
                               new->len - head - tail);
    st_session_notify(self, ST_CHANGED_SELECTION);
}

/* Edits never reorder the marks, so the tracks that stay keep their rows. */
void st_session_sync_entries(StSession *self) {
    const GPtrArray *marks = self->state->marks;
    g_autoptr(GPtrArray) old = self->entries;
    g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < marks->len; i++)
        g_hash_table_insert(kept, GUINT_TO_POINTER(st_state_mark(self->state, i)->key), NULL);
    for (int i = (int)old->len - 1; i >= 0; i--) {
        StEntry *entry = old->pdata[i];
        if (g_hash_table_contains(kept, GUINT_TO_POINTER(entry->mark->key)))
            g_hash_table_insert(kept, GUINT_TO_POINTER(entry->mark->key), entry);
        else
            st_tracks_remove(self->tracks, i);
    }

    self->entries = g_ptr_array_new_full(marks->len, g_object_unref);
    for (int i = 0; i < (int)marks->len; i++) {
        StMark *mark = marks->pdata[i];
        StEntry *known = g_hash_table_lookup(kept, GUINT_TO_POINTER(mark->key));
        StEntry *entry = known ? g_object_ref(known) : st_entry_new(mark);
        if (!known)
            st_tracks_insert(self->tracks, i, mark->region);
        entry->index = i;
        take_mark(self, entry, mark);
        g_ptr_array_add(self->entries, entry);
    }
    announce_splice(self, old);
}

static GType get_item_type(GListModel *list) {
    return ST_TYPE_ENTRY;
}

static guint get_n_items(GListModel *list) {
    return ST_SESSION(list)->entries->len;
}

static void *get_item(GListModel *list, guint index) {
    return index < get_n_items(list) ? g_object_ref(ST_SESSION(list)->entries->pdata[index]) : NULL;
}

void st_session_list_init(GListModelInterface *iface) {
    iface->get_item_type = get_item_type;
    iface->get_n_items = get_n_items;
    iface->get_item = get_item;
}

static gboolean is_selected(GtkSelectionModel *model, guint index) {
    StSession *self = ST_SESSION(model);
    return index < self->entries->len && st_session_entry(self, (int)index)->selected;
}

static gboolean set_selection(GtkSelectionModel *model, GtkBitset *selected, GtkBitset *mask) {
    StSession *self = ST_SESSION(model);
    int first = -1, last = -1;
    for (int i = 0; i < st_session_count(self); i++) {
        StEntry *entry = st_session_entry(self, i);
        if (!gtk_bitset_contains(mask, i) || entry->selected == gtk_bitset_contains(selected, i))
            continue;
        entry->selected = !entry->selected;
        first = first < 0 ? i : first;
        last = i;
    }
    if (first >= 0) {
        gtk_selection_model_selection_changed(model, first, last - first + 1);
        st_session_notify(self, ST_CHANGED_SELECTION);
    }
    return true;
}

void st_session_selection_init(GtkSelectionModelInterface *iface) {
    iface->is_selected = is_selected;
    iface->set_selection = set_selection;
}

void st_session_select(StSession *self, int index) {
    if (index < 0)
        gtk_selection_model_unselect_all(GTK_SELECTION_MODEL(self));
    else
        gtk_selection_model_select_item(GTK_SELECTION_MODEL(self), index, true);
}

GArray *st_session_selection(const StSession *self) {
    GArray *indices = g_array_new(false, false, sizeof(int));
    for (int i = 0; i < st_session_count(self); i++)
        if (st_session_entry(self, i)->selected)
            g_array_append_val(indices, i);
    return indices;
}

StEntry *st_session_current(const StSession *self) {
    g_autoptr(GArray) indices = st_session_selection(self);
    return indices->len == 1 ? st_session_entry(self, g_array_index(indices, int, 0)) : NULL;
}
