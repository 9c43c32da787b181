/* The window's named actions, when each can be used, and their keys. */
#include "window-private.h"

#include "model/edits.h"
#include "model/viewing.h"

static const StWindowAction *const tables[] = {st_open_actions, st_save_actions, st_export_actions,
                                               st_region_actions, st_view_actions};

static const char *const tool_names[ST_TOOL_COUNT] = {"rectangle", "ellipse", "polygon",
                                                      "outline",   "grid",    "ruler"};

/* These reach the window only if the widget with the focus has no use for them, as text has. */
static const struct {
    const char *keys, *action;
} shortcuts[] = {
    {"<Control>z", "win.undo"},
    {"<Control><Shift>z", "win.redo"},
    {"<Control>y", "win.redo"},
    {"<Control>a", "win.select-all"},
    {"BackSpace|KP_Delete", "win.delete"},
    {"Delete", "win.delete"},
    {"Insert", "win.add-region"},
    {"F2", "win.rename"},
    {"d", "win.drift-reference"},
    {"space", "win.play"},
    {"comma|Page_Up", "win.step(-1)"},
    {"period|Page_Down", "win.step(1)"},
    {"Home", "win.step(-1000000000)"},
    {"End", "win.step(1000000000)"},
    {"n", "win.go-to-trouble(1)"},
    {"<Shift>n", "win.go-to-trouble(-1)"},
    {"plus|equal|KP_Add", "win.zoom(2.0)"},
    {"<Control>plus|<Control>equal", "win.zoom(2.0)"},
    {"minus|KP_Subtract", "win.zoom(0.5)"},
    {"<Control>minus", "win.zoom(0.5)"},
    {"0|<Control>0", "win.zoom-fit"},
    {"1|<Control>1", "win.zoom-original"},
    {"r", "win.tool::rectangle"},
    {"e", "win.tool::ellipse"},
    {"p", "win.tool::polygon"},
    {"o", "win.tool::outline"},
    {"g", "win.tool::grid"},
    {"l", "win.tool::ruler"},
};

static void add_shortcuts(StWindow *self) {
    GtkShortcutController *controller = st_add_controller(self, gtk_shortcut_controller_new());
    for (size_t i = 0; i < G_N_ELEMENTS(shortcuts); i++) {
        g_autofree char *name = NULL;
        g_autoptr(GVariant) target = NULL;
        g_action_parse_detailed_name(shortcuts[i].action, &name, &target, NULL);
        GtkShortcut *shortcut = gtk_shortcut_new(
            gtk_shortcut_trigger_parse_string(shortcuts[i].keys), gtk_named_action_new(name));
        gtk_shortcut_set_arguments(shortcut, target);
        gtk_shortcut_controller_add_shortcut(controller, shortcut);
    }
}

static GSimpleAction *find_action(StWindow *self, const char *name) {
    return G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self), name));
}

static void activated(GSimpleAction *action, GVariant *parameter, StWindow *self) {
    const StWindowAction *entry = g_object_get_data(G_OBJECT(action), "entry");
    entry->activate(self, parameter);
}

static void change_tool(GSimpleAction *action, GVariant *name, void *self) {
    for (StTool tool = 0; tool < ST_TOOL_COUNT; tool++)
        if (g_str_equal(g_variant_get_string(name, NULL), tool_names[tool])) {
            g_simple_action_set_state(action, name);
            st_canvas_set_tool(st_stage_get_canvas(ST_WINDOW(self)->stage), tool);
        }
}

static void change_drift_reference(GSimpleAction *action, GVariant *state, void *self) {
    st_session_set_references(ST_WINDOW(self)->session, g_variant_get_boolean(state));
}

void st_window_add_actions(StWindow *self) {
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const StWindowAction *entry = tables[i]; entry->name; entry++) {
            g_autoptr(GSimpleAction) action =
                g_simple_action_new(entry->name, (const GVariantType *)entry->parameter_type);
            g_object_set_data(G_OBJECT(action), "entry", (void *)entry);
            g_signal_connect(action, "activate", G_CALLBACK(activated), self);
            g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(action));
        }
    static const GActionEntry stateful[] = {
        {.name = "tool",
         .parameter_type = "s",
         .state = "'rectangle'",
         .change_state = change_tool},
        {.name = "drift-reference", .state = "false", .change_state = change_drift_reference},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(self), stateful, G_N_ELEMENTS(stateful), self);
    g_autoptr(GPropertyAction) sidebar =
        g_property_action_new("sidebar", self->flap, "reveal-flap");
    g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(sidebar));
    add_shortcuts(self);
}

void st_window_update_actions(StWindow *self, StChange change) {
    if (!(change & (ST_CHANGED_DOCUMENT | ST_CHANGED_SELECTION | ST_CHANGED_PICTURE)))
        return;
    const StSession *session = self->session;
    bool met[ST_NEEDS_COUNT] = {[ST_NEEDS_NOTHING] = true,
                                [ST_NEEDS_MOVIE] = session->movie != NULL,
                                [ST_NEEDS_REGIONS] = st_session_count(session) > 0};
    int selected = 0, references = 0;
    for (int i = 0; i < st_session_count(session); i++) {
        const StEntry *entry = st_session_entry(session, i);
        if (!entry->selected)
            continue;
        selected++;
        references += entry->mark->is_reference;
        met[ST_NEEDS_CORRECTIONS] |= entry->mark->region->manual->len > 0;
        met[ST_NEEDS_CORRECTION_HERE] |=
            st_region_has_correction(entry->mark->region, st_session_shown_frame(session));
    }
    met[ST_NEEDS_SELECTION] = selected > 0;
    met[ST_NEEDS_ONE_REGION] = selected == 1;
    met[ST_NEEDS_UNDO] = session->movie && st_history_can_move(session->history, -1);
    met[ST_NEEDS_REDO] = session->movie && st_history_can_move(session->history, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const StWindowAction *entry = tables[i]; entry->name; entry++)
            g_simple_action_set_enabled(find_action(self, entry->name), met[entry->need]);
    GSimpleAction *reference = find_action(self, "drift-reference");
    g_simple_action_set_enabled(reference, selected > 0);
    g_simple_action_set_state(reference, g_variant_new_boolean(selected && references == selected));
}
