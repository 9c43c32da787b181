#include "cli/tracks.h"

static bool set_if_typed(StSettings *settings, const char *name, const char *value,
                         GError **error) {
    return !value || st_settings_set(settings, name, value, error);
}

StTracks *cli_tracks_load(const CliCall *call, const char *path, const CliUnits *units,
                          int *threads, GError **error) {
    g_auto(StSettings) settings;
    st_settings_init(&settings);
    if (!cli_apply_settings(call, &settings, error) ||
        !set_if_typed(&settings, "pixel-size", units->pixel_size, error) ||
        !set_if_typed(&settings, "fps", units->fps, error) ||
        !set_if_typed(&settings, "interval", units->interval, error))
        return NULL;
    *threads = settings.threads;
    g_autoptr(StTracks) tracks = st_tracks_load(path, error);
    if (!tracks || (settings.drift && !st_tracks_set_drift(tracks, settings.drift, error)))
        return NULL;
    st_tracks_override_units(tracks, settings.source.pixel_size_um, settings.source.interval_s);
    return g_steal_pointer(&tracks);
}
