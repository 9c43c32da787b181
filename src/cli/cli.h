/* What a command declares, and what the command line does for it.
 *
 * To add a command, define `const CliCommand cli_NAME_command` in NAME.c, and add one line each to
 * commands.h and meson.build. info.c is a short model. Its help, its section of the manual page and
 * its completions all follow from that one definition. */
#pragma once

#include "cli/commands.h"
#include "core/error.h"
#include "project/project.h"
#include "project/request.h"

typedef struct CliCommand CliCommand;

/* One use of a command. */
typedef struct {
    const CliCommand *command;
    const char *const *arguments; /* what is left after the options; NULL-terminated */
    int argument_count;
    GPtrArray *settings;      /* as typed: name, value, name, value, ... NULL */
    StRegionRequest *regions; /* NULL unless the command takes regions */
    bool quiet;
} CliCall;

enum {
    CLI_ANY_NUMBER = G_MAXINT
};

struct CliCommand {
    const char *name;
    const char *usage;   /* what follows the name, such as "INPUT -o OUT.svg" */
    const char *example; /* whole command lines, one a line */
    const char *summary; /* N_(): one short line, without a full stop */
    const char *details; /* N_() or NULL: sentences, wrapped for the reader */
    int min_arguments, max_arguments;
    /* The command's own options, with N_() descriptions, or NULL. Take text with
     * G_OPTION_ARG_FILENAME, which keeps its bytes. Text is freed after the run. */
    const GOptionEntry *options;
    StSettingGroup settings; /* the shared options that it takes */
    bool takes_regions;      /* --roi, --rois, --grid and the like */
    /* The error is printed for the command. ST_ERROR_USAGE exits with 2, any other with 1. */
    bool (*run)(const CliCall *call, GError **error);
};

#define CLI_DECLARE(name) extern const CliCommand cli_##name##_command;
CLI_COMMANDS(CLI_DECLARE)

/* options.c */

/* Sets the shared options that were typed, over whatever `settings` holds. */
bool cli_apply_settings(const CliCall *call, StSettings *settings, GError **error);

/* Sets a usage error with an example, and returns false. */
bool cli_refuse_value(const char *option, const char *value, const char *example, GError **error);

/* input.c */

typedef struct {
    StProject *project; /* the project given or a new one, with the typed settings on top */
    StSource *source;
    GPtrArray *files; /* see cli_input_files() */
    unsigned warnings_shown;
    GThread *opening_gpus;
} CliInput;

/* Opens INPUT: the NULL-terminated `paths` are a movie, a list of images or a project. Region
 * options replace a project's regions. Prints the warnings so far. */
CliInput *cli_input_open(const CliCall *call, const char *const *paths, GError **error);
/* What no output may replace: movie, project, mask, regions files and those added below. */
const char *const *cli_input_files(const CliInput *input);
void cli_input_protect(CliInput *input, const char *path);
/* Prints the warnings that reading has added since. Freeing does so too. */
void cli_input_warn(CliInput *input);
void cli_input_free(CliInput *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CliInput, cli_input_free)

/* messages.c: all to standard error. Ctrl-C needs no care: it ends the process at once, and
 * discards every output that was not committed. */

/* A line that --quiet leaves out, such as a summary. */
void cli_note(const CliCall *call, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A line after the program's name. */
void cli_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Shows a bar with the time left, on a terminal only. Cheap, and safe from any thread. The next
 * message or the program's end wipes it. */
void cli_progress(const CliCall *call, gint64 done, gint64 total);
void cli_progress_wipe(void);

/* suggest.c */

/* The one of the NULL-terminated `choices` that `typed` probably meant, or NULL. */
const char *cli_suggest(const char *typed, const char *const *choices);
