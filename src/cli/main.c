/* The command line: sets up the process and chooses a command. */
#include "cli/options.h"
#include "config.h"
#include "core/language.h"
#include "core/output.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    EXIT_USAGE = 2
};

#define COMMAND_ADDRESS(name) &cli_##name##_command,
#define COMMAND_NAME(name) #name,
static const CliCommand *const commands[] = {CLI_COMMANDS(COMMAND_ADDRESS) NULL};
static const char *const command_names[] = {CLI_COMMANDS(COMMAND_NAME) NULL};

static void *await_signal(void *signals) {
    int number;
    sigwait(signals, &number);
    st_output_discard_all();
    cli_progress_wipe();
    /* Dying of the signal itself tells a calling shell to stop its loop too. */
    pthread_sigmask(SIG_UNBLOCK, signals, NULL);
    raise(number);
    return NULL;
}

/* Must come before any other thread starts, as threads inherit the mask. */
static void watch_signals(void) {
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    static sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        struct sigaction inherited;
        sigaction(endings[i], NULL, &inherited);
        if (inherited.sa_handler != SIG_IGN) /* as under nohup */
            sigaddset(&signals, endings[i]);
    }
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    g_thread_unref(g_thread_new("signals", await_signal, &signals));
    /* A closed pipe or a size limit then fails the write, like a full disk. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static const CliCommand *find_command(const char *name, GError **error) {
    for (int i = 0; commands[i]; i++)
        if (g_str_equal(name, commands[i]->name))
            return commands[i];
    static const char *const own_options[] = {"--help", "--version", NULL};
    const char *meant = cli_suggest(name, name[0] == '-' ? own_options : command_names);
    if (meant)
        g_set_error(error, ST_ERROR, ST_ERROR_USAGE,
                    _("There is no command “%s”. Did you mean “%s”?"), name, meant);
    else
        g_set_error(error, ST_ERROR, ST_ERROR_USAGE,
                    _("There is no command “%s”. “spiraltrack --help” lists them."), name);
    return NULL;
}

static bool dispatch(char **words, GError **error) {
    if (!words[0])
        return st_fail(error, ST_ERROR_USAGE,
                       _("A command is needed, as in “%s”. “spiraltrack --help” lists them all."),
                       "spiraltrack track movie.mp4 --roi 120,80,32,32 -o tracks.csv");
    if (g_str_equal(words[0], "--version")) {
        puts("spiraltrack " ST_VERSION);
        return true;
    }
    bool help = g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, words[0]);
    if (help && !words[1]) {
        cli_print_overview(commands);
        return true;
    }
    const CliCommand *command = find_command(words[help ? 1 : 0], error);
    if (command && help)
        cli_print_help(command);
    return command && (help || cli_run(command, words, error));
}

int main(G_GNUC_UNUSED int argc, char **argv) {
    /* The driver's default of 8 work queues takes longer to set up and close than it gains. */
    g_setenv("CUDA_DEVICE_MAX_CONNECTIONS", "2", false);
    watch_signals();
    st_language_init();
    g_set_prgname("spiraltrack");

    g_autoptr(GError) error = NULL;
    bool done = dispatch(argv + 1, &error);
    cli_progress_wipe();
    if (done && fflush(stdout) != 0)
        done = st_output_fail(_("standard output"), errno, &error);
    if (done)
        return EXIT_SUCCESS;
    /* A reader such as `head` has all that it wants. */
    if (error && !g_error_matches(error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE))
        cli_warn("%s", error->message);
    return g_error_matches(error, ST_ERROR, ST_ERROR_USAGE) ? EXIT_USAGE : EXIT_FAILURE;
}
