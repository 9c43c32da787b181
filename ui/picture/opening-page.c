#include "picture/opening-page.h"

#include "source/images/glimpse.h"

#include <math.h>

enum {
    QUIET_MILLISECONDS = 100, /* most movies are open sooner */
    MARGIN_Y = 200,           /* for the spinner, the title and the button */
    MARGIN_X = 48,
};

struct _StOpeningPage {
    GtkBox parent_instance;
    StSession *session;
    GtkPicture *picture;
    char *path;
    guint wait_source;
};

G_DEFINE_FINAL_TYPE(StOpeningPage, st_opening_page, GTK_TYPE_BOX)

typedef struct {
    char *path;
    int width, height; /* the room for it */
    cairo_surface_t *surface;
} Glimpse;

/* What fails here also fails the opening, which tells the user. */
static bool draw_glimpse(StActivity *activity, void *data, GError **error) {
    Glimpse *task = data;
    g_autoptr(StProject) project =
        st_project_is_file(task->path) ? st_project_load(task->path, NULL) : NULL;
    g_autoptr(StBatch) batch = st_glimpse(project ? project->inputs[0] : task->path);
    g_autoptr(StPicture) picture = batch ? st_picture_new(batch, 0, NULL) : NULL;
    if (!picture)
        return true;
    StFormat format = batch->format;
    double zoom = fmin((double)task->width / format.width, (double)task->height / format.height);
    task->surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, (int)ceil(format.width * zoom),
                                               (int)ceil(format.height * zoom));
    st_picture_paint(picture, picture->automatic, (StPoint){0, 0}, zoom, task->surface);
    return true;
}

static void show_glimpse(void *owner, void *data) {
    g_autoptr(GdkTexture) texture = st_texture_from_surface(&((Glimpse *)data)->surface);
    if (gtk_widget_get_mapped(owner))
        gtk_picture_set_paintable(ST_OPENING_PAGE(owner)->picture, GDK_PAINTABLE(texture));
}

static void free_glimpse(void *data) {
    Glimpse *task = data;
    g_free(task->path);
    g_clear_pointer(&task->surface, cairo_surface_destroy);
    g_free(task);
}

static const StActivityKind glimpsing = {draw_glimpse, show_glimpse, NULL, free_glimpse, false};

static gboolean start_glimpse(void *data) {
    StOpeningPage *self = data;
    self->wait_source = 0;
    GtkWidget *parent = gtk_widget_get_parent(data);
    Glimpse task = {self->path, MAX(gtk_widget_get_width(parent) - MARGIN_X, 1),
                    MAX(gtk_widget_get_height(parent) - MARGIN_Y, 1), NULL};
    if (gtk_widget_get_mapped(data)) {
        self->path = NULL;
        st_session_start(self->session, &glimpsing, self, g_memdup2(&task, sizeof task), NULL);
    }
    return G_SOURCE_REMOVE;
}

static void forget_glimpse(StOpeningPage *self) {
    g_clear_handle_id(&self->wait_source, g_source_remove);
    g_clear_pointer(&self->path, g_free);
    gtk_picture_set_paintable(self->picture, NULL);
}

void st_opening_page_begin(StOpeningPage *self, StSession *session, const char *path) {
    forget_glimpse(self);
    st_session_cancel(session, &glimpsing);
    self->session = session;
    if (!path || session->movie)
        return;
    self->path = g_strdup(path);
    self->wait_source = g_timeout_add(QUIET_MILLISECONDS, start_glimpse, self);
}

bool st_opening_page_has_picture(StOpeningPage *self) {
    return gtk_picture_get_paintable(self->picture);
}

static void st_opening_page_unroot(GtkWidget *widget) {
    forget_glimpse(ST_OPENING_PAGE(widget));
    GTK_WIDGET_CLASS(st_opening_page_parent_class)->unroot(widget);
}

static void st_opening_page_class_init(StOpeningPageClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    widget_class->unroot = st_opening_page_unroot;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                ST_RESOURCES "/picture/opening-page.ui");
    gtk_widget_class_bind_template_child(widget_class, StOpeningPage, picture);
    gtk_widget_class_bind_template_callback(widget_class, forget_glimpse);
}

static void st_opening_page_init(StOpeningPage *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
