/* The text of a filter chain: steps joined by commas, with arguments after `=`. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    ST_STEP_GAUSS,
    ST_STEP_BOX,
    ST_STEP_SHARPEN,
    ST_STEP_BANDPASS,
    ST_STEP_KERNEL,
    ST_STEP_MEDIAN,
    ST_STEP_ERODE,
    ST_STEP_DILATE,
    ST_STEP_SOBEL,
    ST_STEP_EDGES,
    ST_STEP_THRESHOLD,
    ST_STEP_INVERT,
    ST_STEP_SCALE,
    ST_STEP_ADD,
    ST_STEP_SUBTRACT,
    ST_STEP_BACKGROUND,
    ST_STEP_KINDS,
} StStepKind;

typedef struct {
    const char *name;
    const char *usage;   /* such as "gauss=SIGMA" */
    const char *example; /* a whole step; one that ends in `=` waits for a file's name */
    const char *summary; /* to be passed through _() */
} StStepHelp;

const StStepHelp *st_step_help(StStepKind kind);

typedef struct {
    StStepKind kind;
    double numbers[2]; /* NaN where absent */
    char *file;        /* or NULL */
    char *text;        /* the step as typed */
} StStep;

/* A GArray of StStep, empty for NULL or blank text. Opens no file. Fails with ST_ERROR_USAGE. */
GArray *st_chain_parse(const char *text, GError **error);
bool st_chain_check(const char *text, GError **error);

/* The files that a valid chain names, NULL-terminated. Free with g_strfreev(). */
char **st_chain_files(const char *text);

/* The chain with each file's name replaced by what `rename` allocates for it, as when a project
 * moves. Text that does not parse is copied. */
char *st_chain_rename_files(const char *text, char *(*rename)(const char *file, void *data),
                            void *data);
