/* The keys that work while the canvas has the focus. */
#include "picture/canvas-private.h"

#include "model/edits.h"
#include "model/review.h"
#include "model/viewing.h"

enum {
    LONG_STEP = 10,
    PAN_STEP = 40,
};

static void use_arrow(StCanvas *self, int x, int y, GdkModifierType modifiers) {
    StSession *session = self->session;
    int step = modifiers & GDK_SHIFT_MASK ? LONG_STEP : 1;
    g_autoptr(GArray) selection = st_session_selection(session);
    const StEntry *resizable = st_canvas_resizable(self);
    if (modifiers & GDK_ALT_MASK) {
        st_canvas_pan(self, -x * PAN_STEP, -y * PAN_STEP);
    } else if (!selection->len) {
        st_session_step(session, x * step);
    } else if (!(modifiers & GDK_CONTROL_MASK)) {
        st_session_move_selection(session, (StPoint){x * step, y * step}, "nudge");
    } else if (resizable) {
        StRect box = resizable->mark->region->box;
        box.width += x * step;
        box.height += y * step;
        st_session_resize(session, resizable->index, box, "resize");
    }
}

static void escape(StCanvas *self) {
    if (st_canvas_abort(self))
        return;
    st_session_select(self->session, -1);
    gtk_widget_activate_action(GTK_WIDGET(self), "win.tool", "s", "rectangle");
}

static gboolean key_pressed(StCanvas *self, guint key, guint code, GdkModifierType modifiers) {
    if (!self->session->picture)
        return false;
    int x = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
    int y = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);
    if (x || y)
        use_arrow(self, x, y, modifiers);
    else if (key == GDK_KEY_Escape)
        escape(self);
    else if (self->corners->len && (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter))
        st_canvas_finish_polygon(self);
    else if (self->corners->len && key == GDK_KEY_BackSpace)
        g_array_set_size(self->corners, self->corners->len - 1);
    else if (key == GDK_KEY_Menu)
        g_signal_emit_by_name(self, "menu", (int)self->middle.x, (int)self->middle.y);
    else
        return false;
    gtk_widget_queue_draw(GTK_WIDGET(self));
    return true;
}

void st_canvas_add_key_controller(StCanvas *self) {
    g_signal_connect_swapped(st_add_controller(self, gtk_event_controller_key_new()), "key-pressed",
                             G_CALLBACK(key_pressed), self);
}
