/* Standard error: messages, and the progress bar that they share a terminal with. */
#include "cli/cli.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    REDRAW_US = 100000,
    WIDEST_BAR = 40,
    NARROWEST_BAR = 5,
};

#define WIPE_LINE "\r\033[K"

static GMutex lock;
static struct {
    gint64 started_at, drawn_at; /* monotonic µs */
    gint64 done_at_start;
    bool visible;
} bar;

static void wipe_locked(void) {
    if (bar.visible)
        fputs(WIPE_LINE, stderr);
    bar.visible = false;
}

void cli_progress_wipe(void) {
    /* Ctrl-C must work even while another thread is stuck writing to a stopped terminal. */
    if (!g_mutex_trylock(&lock))
        return;
    wipe_locked();
    g_mutex_unlock(&lock);
}

G_GNUC_PRINTF(2, 0) static void print_line(const char *prefix, const char *format, va_list values) {
    g_autofree char *text = g_strdup_vprintf(format, values);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_mutex_lock(&lock);
    wipe_locked();
    fprintf(stderr, "%s%s\n", prefix, valid);
    g_mutex_unlock(&lock);
}

void cli_note(const CliCall *call, const char *format, ...) {
    if (call->quiet)
        return;
    va_list values;
    va_start(values, format);
    print_line("", format, values);
    va_end(values);
}

void cli_warn(const char *format, ...) {
    va_list values;
    va_start(values, format);
    print_line("spiraltrack: ", format, values);
    va_end(values);
}

static void draw_bar(double share, double seconds_left) {
    int left = (int)MIN(seconds_left + 1, G_MAXINT);
    g_autofree char *time =
        left < 3600 ? g_strdup_printf("%d:%02d", left / 60, left % 60)
                    : g_strdup_printf("%d:%02d:%02d", left / 3600, left / 60 % 60, left % 60);
    /* TRANSLATORS: the time that a job still needs, such as 1:05 */
    g_autofree char *label = g_strdup_printf(_("%s left"), time);

    struct winsize terminal = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal);
    int room = terminal.ws_col ? terminal.ws_col - (int)strlen(label) - 8 : WIDEST_BAR;
    int cells = CLAMP(room, NARROWEST_BAR, WIDEST_BAR);
    g_autoptr(GString) line = g_string_new(WIPE_LINE);
    for (int cell = 0; cell < cells; cell++)
        g_string_append(line, cell + 0.5 < share * cells ? "█" : "░");
    fprintf(stderr, "%s %3d%%  %s", line->str, (int)(100 * share), label);
    bar.visible = true;
}

void cli_progress(const CliCall *call, gint64 done, gint64 total) {
    gint64 now = g_get_monotonic_time();
    g_mutex_lock(&lock);
    /* The rate is measured from the first report, which leaves start-up out of it. */
    if (!bar.started_at || done < bar.done_at_start) {
        bar.started_at = bar.drawn_at = now;
        bar.done_at_start = done;
    }
    if (now - bar.drawn_at >= REDRAW_US && done > bar.done_at_start && done <= total) {
        bar.drawn_at = now;
        double each_s = (now - bar.started_at) * 1e-6 / (done - bar.done_at_start);
        if (!call->quiet && isatty(STDERR_FILENO))
            draw_bar((double)done / total, each_s * (total - done));
    }
    g_mutex_unlock(&lock);
}
