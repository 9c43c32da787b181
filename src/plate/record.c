/* A record holds a digest of a movie's inputs, options and outputs, and its rows of summary. */
#include "config.h"
#include "plate/movie.h"

#include <sys/stat.h>

#define RECORD_TYPE "(ayaay)"

static void add_text(GChecksum *digest, const char *text) {
    text = text ? text : "";
    g_checksum_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

/* No program can set the time of change back, as copying tools do the time of modification. */
static void add_files(GChecksum *digest, const char *const *paths) {
    for (; *paths; paths++) {
        struct stat file = {0};
        stat(*paths, &file);
        gint64 stamp[] = {file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec,
                          file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
        /* A folder of images counts through its files: results may be written into it. */
        if (!S_ISDIR(file.st_mode))
            g_checksum_update(digest, (const guchar *)stamp, sizeof stamp);
    }
}

char *st_plate_fingerprint(const StPlateMovie *movie, const StProject *project,
                           const char *const *files, GError **error) {
    const StPlateOptions *options = movie->plate->options;
    g_autofree char *json = st_project_to_json(project, options->folder, error);
    if (!json)
        return NULL;
    const StMeasureOptions *measure = &options->measure_options;
    const char *texts[] = {
        ST_VERSION,         json,          options->figure_format, measure->regions, measure->pairs,
        measure->stiffness, measure->lags, measure->segment,       measure->states};
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        add_text(digest, texts[i]);
    g_checksum_update(digest, (const guchar *)&options->layout, sizeof options->layout);
    g_checksum_update(digest, (const guchar *)options->measures, sizeof options->measures);
    add_files(digest, files);
    return g_strdup(g_checksum_get_string(digest));
}

static char *seal(const char *fingerprint, const char *const *outputs) {
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    add_text(digest, fingerprint);
    add_files(digest, outputs);
    return g_strdup(g_checksum_get_string(digest));
}

bool st_plate_state_save(const char *path, const void *bytes, size_t size, GError **error) {
    return g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666,
                                    error);
}

static char *record_path(const StPlateMovie *movie) {
    return st_plate_output(movie, ST_PLATE_STATE_FOLDER, ".done");
}

bool st_plate_record_load(StPlateMovie *movie, const char *fingerprint,
                          const char *const *outputs) {
    g_autofree char *path = record_path(movie), *text = NULL, *recorded = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return false;
    g_autoptr(GVariant) record =
        g_variant_parse(G_VARIANT_TYPE(RECORD_TYPE), text, NULL, NULL, NULL);
    if (!record)
        return false;
    g_variant_get(record, "(^ayaay)", &recorded, NULL);
    g_autofree char *current = seal(fingerprint, outputs);
    if (!g_str_equal(recorded, current))
        return false;
    g_variant_get_child(record, 1, "^aay", &movie->summary);
    return true;
}

bool st_plate_record_save(const StPlateMovie *movie, const char *fingerprint,
                          const char *const *outputs, GError **error) {
    g_autofree char *path = record_path(movie), *current = seal(fingerprint, outputs);
    g_autoptr(GVariant) record =
        g_variant_ref_sink(g_variant_new("(^ay^aay)", current, movie->summary));
    g_autofree char *text = g_variant_print(record, false);
    return st_plate_state_save(path, text, strlen(text), error);
}
