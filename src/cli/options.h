/* A command's options: reading them, and describing them. */
#pragma once

#include "cli/cli.h"

/* Every option of `command`: a zero-terminated array of GOptionEntry. */
GArray *cli_list_options(const CliCommand *command);

/* Reads the NULL-terminated `words`, which start with the command's name, and runs the command. */
bool cli_run(const CliCommand *command, char **words, GError **error);

/* help.c */
void cli_print_overview(const CliCommand *const *commands);
void cli_print_help(const CliCommand *command);
