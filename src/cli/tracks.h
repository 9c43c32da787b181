/* What the commands that read a CSV of tracks share. */
#pragma once

#include "cli/cli.h"
#include "results/measure.h"

typedef struct {
    char *pixel_size, *fps, *interval;
} CliUnits;

/* clang-format off */
#define CLI_TEXT_OPTION(name, variable, help, placeholder) \
    {name, 0, 0, G_OPTION_ARG_FILENAME, &(variable), help, placeholder}

#define CLI_UNIT_OPTIONS(units) \
    CLI_TEXT_OPTION("pixel-size", (units).pixel_size, \
                    N_("The size of a pixel, in place of the CSV’s"), "LENGTH"), \
    CLI_TEXT_OPTION("fps", (units).fps, \
                    N_("Frames per second as recorded, in place of the CSV’s times"), "RATE"), \
    CLI_TEXT_OPTION("interval", (units).interval, \
                    N_("The time between frames, in place of the CSV’s times"), "TIME")

/* Fill an StMeasureOptions. */
#define CLI_MEASURE_OPTIONS(measuring) \
    CLI_TEXT_OPTION("regions", (measuring).regions, \
                    N_("Only these regions: ids, ranges and names, joined by commas"), "REGIONS"), \
    CLI_TEXT_OPTION("pairs", (measuring).pairs, \
                    N_("For distance and beats: the separation of these pairs"), "A:B,..."), \
    CLI_TEXT_OPTION("stiffness", (measuring).stiffness, \
                    N_("For distance and beats: one pillar’s stiffness, such as 2.5uN/um"), "K"), \
    CLI_TEXT_OPTION("lags", (measuring).lags, \
                    N_("For msd: the lags to fit, in frames (1:5)"), "FIRST:LAST"), \
    CLI_TEXT_OPTION("segment", (measuring).segment, \
                    N_("For spectrum: frames per segment; fewer give a smoother spectrum"), "N"), \
    CLI_TEXT_OPTION("states", (measuring).states, \
                    N_("For states: the key frames"), "NAME=FRAME,...")
/* clang-format on */

/* Loads the CSV with the typed units and --drift, and gives the typed --threads. */
StTracks *cli_tracks_load(const CliCall *call, const char *path, const CliUnits *units,
                          int *threads, GError **error);
