#include "cli/options.h"

static struct { gboolean help, quiet; } flags;

static gboolean take_setting(const char *option, const char *value, void *data, GError **error) {
    CliCall *call = data;
    const char *name = option + strlen("--");
    /* A bad value is refused before any file is opened. */
    g_auto(StSettings) trial;
    st_settings_init(&trial);
    if (!st_settings_set(&trial, name, value, error))
        return false;
    g_ptr_array_add(call->settings, g_strdup(name));
    g_ptr_array_add(call->settings, g_strdup(value));
    return true;
}

static gboolean take_region(const char *option, const char *value, void *data, GError **error) {
    return st_region_request_add(((CliCall *)data)->regions, option + strlen("--"), value, error);
}

static void add_shared(GArray *options, const char *name, const char *placeholder, const char *help,
                       GOptionArgFunc take) {
    GOptionEntry entry = {name, 0,          G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take,
                          help, placeholder};
    g_array_append_val(options, entry);
}

GArray *cli_list_options(const CliCommand *command) {
    static const GOptionEntry universal[] = {
        {"quiet", 'q', 0, G_OPTION_ARG_NONE, &flags.quiet, N_("Print only warnings and errors"),
         NULL},
        {"help", 'h', 0, G_OPTION_ARG_NONE, &flags.help, N_("Show this help"), NULL},
    };
    GArray *options = g_array_new(true, false, sizeof(GOptionEntry));
    for (const GOptionEntry *own = command->options; own && own->long_name; own++)
        g_array_append_vals(options, own, 1);
    for (int i = 0; command->takes_regions && st_region_option(i); i++) {
        const StRegionOption *option = st_region_option(i);
        add_shared(options, option->name, option->placeholder, option->help, take_region);
    }
    for (const StSetting *setting = st_settings_table(); setting->name; setting++)
        if (setting->group & command->settings)
            add_shared(options, setting->name, setting->placeholder, setting->help, take_setting);
    return g_array_append_vals(options, universal, G_N_ELEMENTS(universal));
}

bool cli_apply_settings(const CliCall *call, StSettings *settings, GError **error) {
    return st_settings_set_all(settings, (const char *const *)call->settings->pdata, error);
}

bool cli_refuse_value(const char *option, const char *value, const char *example, GError **error) {
    return st_fail(error, ST_ERROR_USAGE, _("“%s” is not a value for %s. For example: %s %s"),
                   value, option, option, example);
}

static bool refuse_option(const CliCommand *command, const GArray *options, const char *word,
                          GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(options->len, NULL, true);
    for (unsigned i = 0; i < options->len; i++)
        g_ptr_array_add(names, (char *)g_array_index(options, GOptionEntry, i).long_name);
    g_autofree char *typed = g_strndup(word, strcspn(word, "="));
    const char *meant = cli_suggest(typed + strspn(typed, "-"), (const char **)names->pdata);
    if (meant)
        return st_fail(error, ST_ERROR_USAGE, _("“%s” has no option %s. Did you mean --%s?"),
                       command->name, typed, meant);
    return st_fail(error, ST_ERROR_USAGE,
                   _("“%s” has no option %s. “spiraltrack %s --help” lists them."), command->name,
                   typed, command->name);
}

static const GOptionEntry *find_option(const GArray *options, const char *word) {
    size_t length = strcspn(word, "=");
    for (const GOptionEntry *option = (GOptionEntry *)options->data; option->long_name; option++) {
        if (word[1] == '-' ? length == strlen(option->long_name) + 2 &&
                                 g_str_has_prefix(word + 2, option->long_name)
                           : word[1] == option->short_name && !word[2])
            return option;
    }
    return NULL;
}

/* GOption's own complaint neither names the option apart nor suggests one. */
static bool check_spelling(const CliCommand *command, const GArray *options, char **words,
                           GError **error) {
    for (char **word = words + 1; *word && !g_str_equal(*word, "--"); word++) {
        if ((*word)[0] != '-' || !(*word)[1])
            continue;
        const GOptionEntry *option = find_option(options, *word);
        if (!option)
            return refuse_option(command, options, *word, error);
        bool takes_value = option->arg != G_OPTION_ARG_NONE &&
                           !(option->flags & (G_OPTION_FLAG_NO_ARG | G_OPTION_FLAG_OPTIONAL_ARG));
        if (takes_value && !strchr(*word, '=') && !*++word)
            return st_fail(error, ST_ERROR_USAGE, _("%s needs a value: %s"), word[-1],
                           option->arg_description);
    }
    return true;
}

static bool parse(CliCall *call, const GArray *options, char ***arguments, char **words,
                  GError **error) {
    if (!check_spelling(call->command, options, words, error))
        return false;
    const GOptionEntry rest[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, arguments, NULL, NULL}, {0}};
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, call, NULL);
    g_option_group_add_entries(group, (GOptionEntry *)options->data);
    g_option_group_add_entries(group, rest);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    g_option_context_set_main_group(context, group);

    g_auto(GStrv) copy = g_strdupv(words);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, &copy, &cause))
        return st_fail(error, ST_ERROR_USAGE, "%s", cause->message);
    return true;
}

static bool check_argument_count(const CliCall *call, GError **error) {
    const CliCommand *command = call->command;
    if (call->argument_count > command->max_arguments)
        return st_fail(error, ST_ERROR_USAGE,
                       _("“%s” is one argument too many. Usage: spiraltrack %s %s"),
                       call->arguments[command->max_arguments], command->name,
                       command->usage ? command->usage : "");
    if (call->argument_count < command->min_arguments)
        return st_fail(error, ST_ERROR_USAGE, _("An argument is missing. Usage: spiraltrack %s %s"),
                       command->name, command->usage);
    return true;
}

static void free_option_values(const GOptionEntry *option) {
    for (; option && option->long_name; option++) {
        if (option->arg == G_OPTION_ARG_STRING || option->arg == G_OPTION_ARG_FILENAME)
            g_clear_pointer((char **)option->arg_data, g_free);
        if (option->arg == G_OPTION_ARG_STRING_ARRAY || option->arg == G_OPTION_ARG_FILENAME_ARRAY)
            g_clear_pointer((char ***)option->arg_data, g_strfreev);
    }
}

bool cli_run(const CliCommand *command, char **words, GError **error) {
    g_autoptr(GArray) options = cli_list_options(command);
    g_autoptr(GPtrArray) settings = g_ptr_array_new_null_terminated(8, g_free, true);
    g_autoptr(StRegionRequest) regions = command->takes_regions ? st_region_request_new() : NULL;
    g_auto(GStrv) arguments = NULL;
    CliCall call = {.command = command, .settings = settings, .regions = regions};
    if (!parse(&call, options, &arguments, words, error))
        return false;
    if (!arguments)
        arguments = g_new0(char *, 1);
    call.arguments = (const char *const *)arguments;
    call.argument_count = (int)g_strv_length(arguments);
    call.quiet = flags.quiet;

    if (flags.help)
        cli_print_help(command);
    bool done = flags.help || (check_argument_count(&call, error) && command->run(&call, error));
    free_option_values(command->options);
    return done;
}
