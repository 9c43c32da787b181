#include "dialogs/prompt.h"

struct _StPrompt {
    AdwWindow parent_instance;
    GtkLabel *explanation, *problem;
    GtkListBox *rows;
    GtkButton *button;
    GtkEditable *entries[ST_MAX_PROMPT_FIELDS];
    bool (*accept)(void *window, const char *const *values, GVariant *context, GError **error);
    GVariant *context;
};

G_DEFINE_FINAL_TYPE(StPrompt, st_prompt, ADW_TYPE_WINDOW)

static void accepted(StPrompt *self) {
    const char *values[ST_MAX_PROMPT_FIELDS];
    for (int i = 0; i < ST_MAX_PROMPT_FIELDS; i++)
        values[i] = self->entries[i] ? gtk_editable_get_text(self->entries[i]) : "";
    g_autoptr(GError) error = NULL;
    if (self->accept(gtk_window_get_transient_for(GTK_WINDOW(self)), values, self->context,
                     &error)) {
        gtk_window_close(GTK_WINDOW(self));
        return;
    }
    gtk_label_set_label(self->problem, error->message);
    gtk_widget_set_visible(GTK_WIDGET(self->problem), true);
}

void st_prompt(void *window, const StQuestion *question) {
    StPrompt *self =
        g_object_new(ST_TYPE_PROMPT, "transient-for", window, "title", question->title, NULL);
    self->accept = question->accept;
    self->context = question->context ? g_variant_ref_sink(question->context) : NULL;
    gtk_label_set_label(self->explanation, question->explanation);
    gtk_button_set_label(self->button, question->button);
    for (int i = 0; i < ST_MAX_PROMPT_FIELDS && question->fields[i].label; i++) {
        GtkWidget *entry =
            g_object_new(GTK_TYPE_ENTRY, "text", question->fields[i].value, "placeholder-text",
                         question->fields[i].placeholder, "activates-default", true, "valign",
                         GTK_ALIGN_CENTER, "width-chars", 10, "max-width-chars", 10, NULL);
        AdwActionRow *row = g_object_new(ADW_TYPE_ACTION_ROW, "title", question->fields[i].label,
                                         "focusable", false, NULL);
        adw_action_row_add_suffix(row, entry);
        st_set_accessible_label(entry, question->fields[i].label);
        gtk_list_box_append(self->rows, GTK_WIDGET(row));
        self->entries[i] = GTK_EDITABLE(entry);
    }
    gtk_widget_grab_focus(GTK_WIDGET(self->entries[0]));
    gtk_window_present(GTK_WINDOW(self));
}

static void st_prompt_finalize(GObject *object) {
    g_clear_pointer(&ST_PROMPT(object)->context, g_variant_unref);
    G_OBJECT_CLASS(st_prompt_parent_class)->finalize(object);
}

static void st_prompt_class_init(StPromptClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = st_prompt_finalize;
    gtk_widget_class_set_template_from_resource(widget_class, ST_RESOURCES "/dialogs/prompt.ui");
    gtk_widget_class_bind_template_child(widget_class, StPrompt, explanation);
    gtk_widget_class_bind_template_child(widget_class, StPrompt, problem);
    gtk_widget_class_bind_template_child(widget_class, StPrompt, rows);
    gtk_widget_class_bind_template_child(widget_class, StPrompt, button);
    gtk_widget_class_bind_template_callback(widget_class, accepted);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void st_prompt_init(StPrompt *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
