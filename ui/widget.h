/* What the widgets share. */
#pragma once

#include "core/error.h"
#include "model/session.h"

#include <adwaita.h>

#define ST_APPLICATION_ID "org.spiraltrack.Spiraltrack"
#define ST_RESOURCES "/org/spiraltrack/Spiraltrack"

/* The user's preferences, of data/desktop's schema. */
GSettings *st_preferences(void);

bool st_is_dark(void);
GdkRGBA st_theme_colour(GtkWidget *widget, const char *name, float alpha);
GdkRGBA st_rgba(StColour colour);
void st_set_css_class(GtkWidget *widget, const char *name, bool present);
void st_set_accessible_label(GtkWidget *widget, const char *label);
/* Labels the buttons that GTK hides inside drop-downs and menu buttons below `container`. */
void st_label_inner_buttons(GtkWidget *container);

/* Keeps a bin at the least width of its child, whose sentences then wrap rather than widen it. */
void st_keep_narrow(GtkWidget *bin);

/* A transparent image of the widget's size, which draws in its units at the screen's resolution. */
cairo_surface_t *st_surface_new(GtkWidget *widget);
/* Unlike a texture, this needs no conversion where GTK draws without a graphics card. */
void st_snapshot_surface(GtkSnapshot *snapshot, GtkWidget *widget, cairo_surface_t *surface);
/* Takes the surface from its place. NULL gives NULL. */
GdkTexture *st_texture_from_surface(cairo_surface_t **place);

void st_snapshot_box(GtkSnapshot *snapshot, GdkRGBA colour, graphene_rect_t box, float radius);

/* A wheel's click is one step; a touchpad's motion is some share of one. */
double st_scroll_steps(GtkEventControllerScroll *controller, double delta);
GdkModifierType st_modifiers(void *controller);

/* Adds a controller to the widget and returns it, to connect to. */
void *st_add_controller(void *widget, void *controller);

/* For plain text. */
AdwToast *st_toast_new(const char *text);
