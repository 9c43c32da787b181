/* Opens a movie or project in the real window, uses it, and prints a JSON line of times for each
 * phase. window.py runs it. */
#include "application.h"
#include "core/number.h"
#include "model/edits.h"
#include "model/tracking.h"
#include "model/viewing.h"
#include "timeline/plot-view.h"
#include "window-private.h"

#include <sys/resource.h>
#include <time.h>

enum {
    STEPS = 60,
    EDITS = 12,
};

/* On the wall's clock, and as the main thread's own time, which other programs do not disturb. */
typedef struct {
    double wall, own;
} Time;

static Time busy_since, longest_busy, paint_began;
static GdkFrameClock *frame_clock;
static guint paint_count;
static GArray *paints; /* of this phase, in milliseconds */

static double read_clock(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static Time since(Time start) {
    return (Time){read_clock(CLOCK_MONOTONIC) - start.wall,
                  read_clock(CLOCK_THREAD_CPUTIME_ID) - start.own};
}

static void end_turn(void) {
    Time busy = since(busy_since);
    longest_busy = (Time){MAX(busy.wall, longest_busy.wall), MAX(busy.own, longest_busy.own)};
}

static int timed_poll(GPollFD *files, guint count, int timeout) {
    end_turn();
    int ready = g_poll(files, count, timeout);
    busy_since = since((Time){0});
    return ready;
}

static void before_paint(void) {
    paint_began = since((Time){0});
}

static void after_paint(void) {
    Time paint = since(paint_began);
    g_array_append_val(paints, paint.own);
    paint_count++;
}

static void wait_for_paint(void) {
    gdk_frame_clock_request_phase(frame_clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
    for (guint before = paint_count; paint_count == before;)
        g_main_context_iteration(NULL, true);
}

/* Until the picture and every plot show the session as it is. */
static void settle(const StSession *session) {
    while (!session->picture || session->picture->frame != session->frame || session->changes ||
           !st_plot_views_are_drawn())
        g_main_context_iteration(NULL, true);
    wait_for_paint();
}

static void begin_phase(Time *start) {
    g_array_set_size(paints, 0);
    longest_busy = (Time){0};
    *start = busy_since = since((Time){0});
}

static void end_phase(const char *name, Time *start) {
    end_turn();
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    g_array_sort(paints, st_compare_doubles);
    g_print("{\"phase\": \"%s\", \"ms\": %.0f, \"redraw_ms\": %.1f, \"max_redraw_ms\": %.1f, "
            "\"stall_ms\": %.0f, \"wall_stall_ms\": %.0f, \"peak_mb\": %ld}\n",
            name, since(*start).wall, g_array_index(paints, double, paints->len / 2),
            g_array_index(paints, double, paints->len - 1), longest_busy.own, longest_busy.wall,
            usage.ru_maxrss / 1024);
    begin_phase(start);
}

static void scrub(StSession *session, int step) {
    st_session_set_frame(session, (int)((gint64)session->plan.last * (step + 1) / (STEPS + 1)));
}

static void zoom_time(StSession *session, int step) {
    st_session_zoom_range(session, st_session_whole_range(session).high / 2,
                          step < STEPS / 2 ? 1.25 : 0.8);
}

static void select_region(StSession *session, int step) {
    st_session_select(session, step * 7 % st_session_count(session));
}

static void edit(StSession *session, int step) {
    if (step % 4 == 0)
        st_session_move_selection(session, (StPoint){1, 0}, NULL);
    else if (step % 4 == 1)
        st_session_delete_selection(session);
    else
        st_session_move_in_history(session, -1);
    select_region(session, step);
}

static void use_tracks(StSession *session, Time *start) {
    static const struct {
        const char *name;
        void (*act)(StSession *session, int step);
    } phases[] = {{"scrub", scrub}, {"zoom", zoom_time}, {"select", select_region}, {"edit", edit}};
    while (!st_session_is_tracked(session) || session->poll_source)
        g_main_context_iteration(NULL, true);
    end_phase("track", start);
    for (size_t i = 0; i < G_N_ELEMENTS(phases); i++) {
        for (int step = 0; step < (phases[i].act == edit ? EDITS : STEPS); step++) {
            phases[i].act(session, step);
            settle(session);
        }
        end_phase(phases[i].name, start);
    }
}

static void give_up(StSession *session, const char *problem) {
    g_error("%s", problem);
}

int main(int argc, char **argv) {
    g_autoptr(StApplication) application = st_application_new();
    if (argc != 2 || !g_application_register(G_APPLICATION(application), NULL, NULL))
        return 2;
    paints = g_array_new(false, false, sizeof(double));
    StWindow *window = st_window_new(GTK_APPLICATION(application));
    StSession *session = st_window_get_session(window);
    gtk_window_present(GTK_WINDOW(window));
    frame_clock = gtk_widget_get_frame_clock(GTK_WIDGET(window));
    g_signal_connect(frame_clock, "before-paint", before_paint, NULL);
    g_signal_connect(frame_clock, "after-paint", after_paint, NULL);
    g_signal_connect(session, "problem", G_CALLBACK(give_up), NULL);
    while (!paint_count)
        g_main_context_iteration(NULL, true);
    g_main_context_set_poll_func(NULL, timed_poll);

    g_autoptr(GListStore) files = g_list_store_new(G_TYPE_FILE);
    g_autoptr(GFile) file = g_file_new_for_commandline_arg(argv[1]);
    g_list_store_append(files, file);
    Time start;
    begin_phase(&start);
    st_window_open_files(window, G_LIST_MODEL(files));
    while (!session->picture && !st_opening_page_has_picture(window->opening_page))
        g_main_context_iteration(NULL, true);
    wait_for_paint();
    end_phase("picture", &start);
    settle(session);
    end_phase("open", &start);
    if (st_session_count(session))
        use_tracks(session, &start);
    st_session_close(session);
    while (session->activities->len)
        g_main_context_iteration(NULL, true);
    return 0;
}
