#include "source/images/names.h"

#include "core/error.h"
#include "source/images/file-name.h"

static const char LETTERS[] = "abcdefghijklmnopqrstuvwxyz", DIGITS[] = "0123456789";

typedef struct {
    StNamedImage image;
    int kind;         /* see st_image_kind() */
    char *key;        /* see st_sort_key() */
    char *time_label; /* the key without what other axes take */
    const char *labels[ST_AXIS_COUNT];
    const char *letters; /* of the time label's last part, which a series shares */
} Name;

typedef struct {
    GArray *names;
    GStringChunk *strings;
    StBackend *backend;
} Arrangement;

static Name *name_at(const Arrangement *all, unsigned i) {
    return &g_array_index(all->names, Name, i);
}

static int compare_names(const void *a, const void *b) {
    const Name *left = a, *right = b;
    int order = strcmp(left->key, right->key);
    order = order ? order : left->kind - right->kind;
    return order ? order : strcmp(left->image.path, right->image.path);
}

static int compare_times(const void *a, const void *b) {
    return ((const StNamedImage *)a)->place[ST_AXIS_TIME] -
           ((const StNamedImage *)b)->place[ST_AXIS_TIME];
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Sets each name's place along an axis to the rank of its label. Returns how many there are. */
static int rank_labels(const Arrangement *all, StAxis axis) {
    g_autoptr(GHashTable) ranks = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    for (unsigned i = 0; i < all->names->len; i++)
        if (g_hash_table_add(ranks, (void *)name_at(all, i)->labels[axis]))
            g_ptr_array_add(labels, (void *)name_at(all, i)->labels[axis]);
    g_ptr_array_sort(labels, compare_strings);
    for (unsigned i = 0; i < labels->len; i++)
        g_hash_table_insert(ranks, labels->pdata[i], GUINT_TO_POINTER(i));
    for (unsigned i = 0; i < all->names->len; i++)
        name_at(all, i)->image.place[axis] =
            GPOINTER_TO_INT(g_hash_table_lookup(ranks, name_at(all, i)->labels[axis]));
    return (int)labels->len;
}

/* The axis that a word before a number stands for, or ST_AXIS_TIME. */
static StAxis word_axis(const char *word, size_t length) {
    static const struct {
        const char *word;
        StAxis axis;
    } words[] = {
        {"c", ST_AXIS_CHANNEL},    {"ch", ST_AXIS_CHANNEL},        {"channel", ST_AXIS_CHANNEL},
        {"w", ST_AXIS_CHANNEL},    {"z", ST_AXIS_SLICE},           {"slice", ST_AXIS_SLICE},
        {"s", ST_AXIS_POSITION},   {"p", ST_AXIS_POSITION},        {"xy", ST_AXIS_POSITION},
        {"pos", ST_AXIS_POSITION}, {"position", ST_AXIS_POSITION},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (strlen(words[i].word) == length && !strncmp(word, words[i].word, length))
            return words[i].axis;
    return ST_AXIS_TIME;
}

static void take_label(const Arrangement *all, Name *name, StAxis axis, char *start,
                       size_t length) {
    g_autofree char *label = g_strdup_printf("%s%.*s", name->labels[axis], (int)length, start);
    name->labels[axis] = g_string_chunk_insert_const(all->strings, label);
    memmove(start, start + length, strlen(start + length) + 1);
}

/* Moves parts such as "c2" and "z_010" from the time label to their own axes. */
static void take_axis_words(const Arrangement *all, Name *name) {
    for (char *word = (char *)st_base_name(name->time_label); *word;) {
        size_t letters = strspn(word, LETTERS);
        size_t gap = word[letters] == '_' || word[letters] == '-';
        size_t digits = strspn(word + letters + gap, DIGITS);
        StAxis axis = digits ? word_axis(word, letters) : ST_AXIS_TIME;
        if (axis == ST_AXIS_TIME)
            word += MAX(letters, 1);
        else /* MetaMorph goes on with the channel's name: w1GFP. */
            take_label(all, name, axis, word,
                       *word == 'w' && !gap ? strcspn(word, "_") : letters + gap + digits);
    }
}

/* Micro-Manager 1 names its images img_000000012_DAPI_003: time, channel, slice. */
static bool take_micromanager_words(const Arrangement *all, Name *name) {
    const char *base = st_base_name(name->image.path), *last = strrchr(base, '_');
    if (!g_str_has_prefix(base, "img_") || strspn(base + 4, DIGITS) != 9 || base[13] != '_' ||
        last == base + 13 || strspn(last + 1, DIGITS) != 3)
        return false;
    char *channel = strchr(st_base_name(name->time_label) + 4, '_'), *slice = strrchr(channel, '_');
    take_label(all, name, ST_AXIS_SLICE, slice, strlen(slice));
    take_label(all, name, ST_AXIS_CHANNEL, channel, strlen(channel));
    return true;
}

/* The digits in Cy5 and 488nm count nothing, so they become capitals, which keys lack. */
static void spell_dye_numbers(char *label) {
    static const char *const dyes[] = {"cy", "af", "alexa", "atto"};
    while (*label) {
        size_t letters = strspn(label, LETTERS), digits = strspn(label + letters, DIGITS);
        bool dye = digits && g_str_has_prefix(label + letters + digits, "nm");
        for (size_t i = 0; i < G_N_ELEMENTS(dyes) && digits; i++)
            dye |= strlen(dyes[i]) == letters && g_str_has_prefix(label, dyes[i]);
        for (size_t i = letters; dye && i < letters + digits; i++)
            label[i] += 'A' - '0';
        label += MAX(letters + digits, 1);
    }
}

static void reset_labels(const Arrangement *all, Name *name) {
    name->time_label = g_string_chunk_insert(all->strings, name->key);
    spell_dye_numbers(name->time_label);
    for (int axis = 0; axis < ST_AXIS_COUNT; axis++) {
        name->labels[axis] = axis == ST_AXIS_TIME ? name->time_label : "";
        name->image.place[axis] = 0;
    }
}

static const char *keep_part(const Arrangement *all, const char *text, bool digits) {
    g_autofree char *part = g_malloc(strlen(text) + 1);
    char *out = part;
    for (; *text; text++)
        if (g_ascii_isdigit(*text) == digits)
            *out++ = *text;
    *out = '\0';
    return digits ? g_string_chunk_insert(all->strings, part)
                  : g_string_chunk_insert_const(all->strings, part);
}

/* Numbers in the names count as axes if they span a grid that the files mostly fill. */
static bool find_named_axes(const Arrangement *all) {
    bool labelled = false;
    for (unsigned i = 0; i < all->names->len; i++) {
        Name *name = name_at(all, i);
        if (!take_micromanager_words(all, name))
            take_axis_words(all, name);
        labelled |= strlen(name->time_label) < strlen(name->key);
    }
    if (!labelled)
        return false;
    int sizes[ST_AXIS_COUNT], varying = 0;
    double cells = 1;
    for (StAxis axis = 0; axis < ST_AXIS_COUNT; axis++) {
        sizes[axis] = rank_labels(all, axis);
        varying += sizes[axis] > 1;
        cells *= sizes[axis];
    }
    /* A number that varies alone counts the frames, unless it is spelled as a channel. */
    bool spelled = g_str_has_prefix(name_at(all, 0)->labels[ST_AXIS_CHANNEL], "ch");
    if (varying > 1 ? cells < 2.0 * all->names->len : spelled && sizes[ST_AXIS_CHANNEL] > 1)
        return true;
    for (unsigned i = 0; i < all->names->len; i++)
        reset_labels(all, name_at(all, i));
    return false;
}

/* Each series' letters to the number of its files. Returns a name from the largest. */
static const Name *count_series(const Arrangement *all, GHashTable *counts) {
    const Name *largest = NULL;
    unsigned most = 0;
    for (unsigned i = 0; i < all->names->len; i++) {
        Name *name = name_at(all, i);
        name->letters = keep_part(all, st_base_name(name->time_label), false);
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, name->letters)) + 1;
        g_hash_table_insert(counts, (void *)name->letters, GUINT_TO_POINTER(count));
        largest = count > most ? name : largest;
        most = MAX(most, count);
    }
    return largest;
}

static unsigned series_length(GHashTable *counts, const Name *name) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(counts, name->letters));
}

static void drop_marked(const Arrangement *all) {
    unsigned kept = 0;
    for (unsigned i = 0; i < all->names->len; i++)
        if (name_at(all, i)->image.path)
            *name_at(all, kept++) = *name_at(all, i);
    g_array_set_size(all->names, kept);
}

/* Leaves out second copies in another format, and the odd plot or snapshot beside a series. */
static void drop_strays(const Arrangement *all) {
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    Name main = *count_series(all, counts);
    bool numbered = series_length(counts, &main) >= MAX(all->names->len / 2, 2);
    unsigned kinds = 0, copies = 0;
    for (unsigned i = 0; i < all->names->len; i++)
        kinds |= (unsigned)(name_at(all, i)->letters == main.letters) << name_at(all, i)->kind;
    for (unsigned i = 0, original = 0; i < all->names->len; i++) {
        Name *name = name_at(all, i);
        const char *path = name->image.path;
        original = g_str_equal(name->key, name_at(all, original)->key) ? original : i;
        if (name->kind != name_at(all, original)->kind) {
            if (!copies++)
                st_backend_warn(all->backend, _("Left out copies in another format, such as “%s”"),
                                path);
            name->image.path = NULL;
        } else if (numbered && series_length(counts, name) == 1 && !(kinds >> name->kind & 1)) {
            st_backend_warn(all->backend, _("Left out “%s”, which is not named like the frames"),
                            path);
            name->image.path = NULL;
        } else if (numbered && series_length(counts, name) == 1) {
            st_backend_warn(all->backend,
                            _("“%s” is not named like the other images, but counts as a frame"),
                            path);
        }
    }
    drop_marked(all);
}

/* Series that share their numbers, such as DAPI_001 and GFP_001, are channels. */
static bool find_parallel_series(const Arrangement *all) {
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    unsigned longest = series_length(counts, count_series(all, counts));
    if (g_hash_table_size(counts) == 1)
        return false;
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree const char **numbers = g_new(const char *, all->names->len);
    unsigned shared = 0, others = 0;
    for (unsigned i = 0; i < all->names->len; i++) {
        const Name *name = name_at(all, i);
        numbers[i] = keep_part(all, name->time_label, true);
        if (series_length(counts, name) == 1)
            continue;
        const char *owner = g_hash_table_lookup(owners, numbers[i]);
        if (!owner)
            g_hash_table_insert(owners, (void *)numbers[i], (void *)name->letters);
        shared += owner && owner != name->letters;
        others++;
    }
    if (shared < 2 || 2 * shared < others - longest)
        return false;
    for (unsigned i = 0; i < all->names->len; i++) {
        Name *name = name_at(all, i);
        g_autofree char *label = g_strconcat(name->letters, name->labels[ST_AXIS_CHANNEL], NULL);
        name->labels[ST_AXIS_CHANNEL] = g_string_chunk_insert_const(all->strings, label);
        name->labels[ST_AXIS_TIME] = numbers[i];
        if (series_length(counts, name) == 1)
            name->image.path = NULL;
    }
    drop_marked(all);
    rank_labels(all, ST_AXIS_TIME);
    st_backend_warn(all->backend,
                    _("The images form %d series with the same numbers. They count as channels, in "
                      "the order of their names"),
                    rank_labels(all, ST_AXIS_CHANNEL));
    return true;
}

/* A lost file shifts the number and the time of every frame after it. */
static void warn_of_gaps(const Arrangement *all) {
    unsigned single_steps = 0, first_gap = 0;
    for (unsigned i = all->names->len - 1; i > 0; i--) {
        int64_t step = st_number_step(name_at(all, i - 1)->image.path, name_at(all, i)->image.path);
        single_steps += step == 1;
        first_gap = step > 1 ? i : first_gap;
    }
    if (first_gap && 2 * single_steps >= all->names->len - 1)
        st_backend_warn(all->backend,
                        _("The numbers skip before “%s”; frames count the images that are there"),
                        name_at(all, first_gap)->image.path);
}

GArray *st_arrange_names(const GPtrArray *paths, StBackend *backend) {
    g_autoptr(GArray) names = g_array_sized_new(FALSE, FALSE, sizeof(Name), paths->len);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 16);
    const Arrangement all = {names, strings, backend};
    /* What all the paths start with has no bearing on their order. */
    size_t common = (size_t)(st_base_name(paths->pdata[0]) - (char *)paths->pdata[0]);
    for (unsigned i = 0; i < paths->len; i++)
        common = strncmp(paths->pdata[i], paths->pdata[0], common) == 0 ? common : 0;
    for (unsigned i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autofree char *key = st_sort_key(path + common);
        Name name = {
            {.path = path}, st_image_kind(path), .key = g_string_chunk_insert(strings, key)};
        reset_labels(&all, &name);
        g_array_append_val(names, name);
    }
    g_array_sort(names, compare_names);
    drop_strays(&all);
    bool has_axes = find_named_axes(&all);
    has_axes |= find_parallel_series(&all);
    if (!has_axes)
        warn_of_gaps(&all);

    GArray *images = g_array_sized_new(FALSE, FALSE, sizeof(StNamedImage), names->len);
    for (unsigned i = 0; i < names->len; i++) {
        if (!has_axes)
            name_at(&all, i)->image.place[ST_AXIS_TIME] = (int)i;
        g_array_append_val(images, name_at(&all, i)->image);
    }
    g_array_sort(images, compare_times);
    return images;
}
