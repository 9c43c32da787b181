/* Every option of a run. The command line, project files and the window all set them by name. */
#pragma once

#include "core/border.h"
#include "core/limits.h"
#include "source/source.h"
#include "track/options.h"

typedef enum {
    ST_DEVICE_AUTO,
    ST_DEVICE_CPU,
    ST_DEVICE_CUDA,
} StDeviceKind;

typedef struct {
    StDeviceKind kind;
    int gpu_count; /* with ST_DEVICE_CUDA; 0 means every card */
    int gpus[ST_MAX_GPUS];

    /* For ST_DEVICE_AUTO in a series of like runs: how many more share the driver's start, and a
     * number that spreads those running at once over the cards. */
    int further_runs, turn;
} StDeviceChoice;

enum {
    ST_UNSET = -1
};

typedef struct {
    StSourceOptions source;
    int first_frame, last_frame, frame_step; /* the last is included, or ST_UNSET for the end */
    int reference_first, reference_last;     /* a range is averaged; ST_UNSET: the first tracked */
    StTrackOptions track;
    int border;     /* an StBorder, or ST_UNSET: `replicate` for filters, `inside` for tracking */
    char *filter;   /* the chain, or NULL */
    char *mask;     /* a path, or NULL */
    int mask_label; /* the one label to keep, or 0 for all that is not zero */
    char *drift;    /* NULL, "all", or ids and names joined by commas */
    StDeviceChoice device;
    int threads; /* 0: one per core */
} StSettings;

void st_settings_init(StSettings *settings);
void st_settings_clear(StSettings *settings);
/* `to` must be initialised. */
void st_settings_copy(StSettings *to, const StSettings *from);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StSettings, st_settings_clear)

/* `name` is the long option without its dashes, and `value` its argument as typed, or NULL to
 * restore the default. */
bool st_settings_set(StSettings *settings, const char *name, const char *value, GError **error);
/* The same for name, value, name, value, ... NULL. */
bool st_settings_set_all(StSettings *settings, const char *const *pairs, GError **error);
/* The value as st_settings_set() takes it, or NULL where it is the default. */
char *st_settings_get(const StSettings *settings, const char *name);

/* Bits, so that a command can name the groups that it takes. */
typedef enum {
    ST_SETTINGS_SOURCE = 1 << 0,    /* channel, slice, position, pixel-size, fps, interval */
    ST_SETTINGS_FRAMES = 1 << 1,    /* frames */
    ST_SETTINGS_IMAGE = 1 << 2,     /* filter, border, mask, mask-label */
    ST_SETTINGS_TRACKING = 1 << 3,  /* reference, radius, subpixel, template, min-score, motion */
    ST_SETTINGS_DRIFT = 1 << 4,     /* drift */
    ST_SETTINGS_PROCESSOR = 1 << 5, /* device */
    ST_SETTINGS_THREADS = 1 << 6,   /* threads */
    ST_SETTINGS_DEVICE = ST_SETTINGS_PROCESSOR | ST_SETTINGS_THREADS,
    ST_SETTINGS_ALL = (1 << 7) - 1,
} StSettingGroup;

typedef struct {
    const char *name, *placeholder;
    const char *help; /* pass it through _() */
    StSettingGroup group;
    const char *example;
    bool (*parse)(StSettings *settings, const char *text); /* changes nothing when it fails */
    char *(*print)(const StSettings *settings);            /* NULL for the default */
} StSetting;

/* Every setting, ended by one with no name. */
const StSetting *st_settings_table(void);

/* Name, value, name, value, ... NULL: what to set on the defaults to get the `groups` of these
 * settings exactly. Free with g_strfreev(). */
char **st_settings_changes(const StSettings *settings, StSettingGroup groups);

/* Frames first, first + step, ... last. The references are among them. */
typedef struct {
    int first, last, step, count;
    int reference_first, reference_last;
} StFramePlan;

/* Checks the frame options against a movie's length and fills in their defaults. */
bool st_settings_plan(const StSettings *settings, int frames, StFramePlan *plan, GError **error);
bool st_plan_has_frame(const StFramePlan *plan, int frame);
