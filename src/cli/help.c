/* --help. The manual page and the completions are made from this text. */
#include "cli/options.h"

#include <stdio.h>

enum {
    LINE_WIDTH = 80,
    COMMAND_COLUMN = 12,
    OPTION_COLUMN = 28,
};

static int width_of(gunichar character) {
    return g_unichar_iswide(character) ? 2 : 1;
}

/* Where a line of at most `room` columns ends. Wide scripts may break between any two letters. */
static const char *line_end(const char *text, int room) {
    const char *last_break = NULL, *at = text;
    for (; *at && *at != '\n'; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool wide_letter = g_unichar_iswide(character) && g_unichar_isalpha(character);
        if (at > text && (character == ' ' || wide_letter))
            last_break = at;
        room -= width_of(character);
        if (room < 0 && last_break)
            return last_break;
    }
    return at;
}

/* Prints `text` from the cursor, which is at `column`, and keeps to that margin. */
static void print_wrapped(const char *text, int column) {
    for (int indent = 0; *text; indent = column) {
        const char *end = line_end(text, LINE_WIDTH - column);
        printf("%*s%.*s\n", indent, "", (int)(end - text), text);
        text = end + (*end == ' ' || *end == '\n');
    }
}

static void print_item(const char *term, const char *meaning, int column) {
    int used = 2;
    for (const char *at = term; *at; at = g_utf8_next_char(at))
        used += width_of(g_utf8_get_char(at));
    bool fits = used + 2 <= column;
    printf("  %s%s%*s", term, fits ? "" : "\n", fits ? column - used : column, "");
    print_wrapped(meaning, column);
}

static void print_opening(const char *example, const char *name, const char *usage) {
    g_auto(GStrv) lines = g_strsplit(example, "\n", 0);
    puts(_("Example:"));
    for (char **line = lines; *line; line++)
        if (**line)
            printf("  %s\n", *line);
    printf("\n%s\n  spiraltrack %s%s%s\n\n", _("Usage:"), name, *usage ? " " : "", usage);
}

void cli_print_overview(const CliCommand *const *commands) {
    print_opening("spiraltrack track movie.mp4 --roi 120,80,32,32 -o tracks.csv", "COMMAND",
                  "[OPTION...]");
    print_wrapped(_("Follows regions through microscopy videos"), 0);
    printf("\n%s\n", _("Commands:"));
    for (; *commands; commands++)
        print_item((*commands)->name, _((*commands)->summary), COMMAND_COLUMN);
    putchar('\n');
    print_wrapped(_("“spiraltrack COMMAND --help” describes a command, and "
                    "“spiraltrack --version” gives the version."),
                  0);
}

void cli_print_help(const CliCommand *command) {
    print_opening(command->example, command->name, command->usage ? command->usage : "");
    print_wrapped(_(command->summary), 0);
    if (command->details) {
        putchar('\n');
        print_wrapped(_(command->details), 0);
    }
    printf("\n%s\n", _("Options:"));
    g_autoptr(GArray) options = cli_list_options(command);
    for (const GOptionEntry *option = (GOptionEntry *)options->data; option->long_name; option++) {
        g_autoptr(GString) term = g_string_new(NULL);
        if (option->short_name)
            g_string_append_printf(term, "-%c, ", option->short_name);
        g_string_append_printf(term, "--%s", option->long_name);
        if (option->arg_description)
            g_string_append_printf(term, " %s", option->arg_description);
        if (!(option->flags & G_OPTION_FLAG_HIDDEN))
            print_item(term->str, _(option->description), OPTION_COLUMN);
    }
}
