/* spiraltrack devices */
#include "cli/cli.h"
#include "cpu/level.h"

#include <stdio.h>

/* Scripts look for "cuda:N", so only a usable card's line may hold it. */
static void print_unusable(const char *what, const GError *reason) {
    g_autoptr(GString) text = g_string_new(reason->message);
    g_string_replace(text, "cuda:", "GPU ", 0);
    printf("%s: %s\n", what, text->str);
}

static void print_card(int ordinal) {
    g_autoptr(GError) reason = NULL;
    StGpu *gpu = st_gpu_open(ordinal, &reason);
    if (!gpu) {
        g_autofree char *what = g_strdup_printf(_("GPU %d is not usable"), ordinal);
        print_unusable(what, reason);
        return;
    }
    const StGpuInfo *card = st_gpu_info(gpu);
    g_autofree char *memory = g_format_size_full(card->memory, G_FORMAT_SIZE_IEC_UNITS);
    printf("cuda:%-3d", ordinal);
    /* TRANSLATORS: a graphics card's name, its memory and its version */
    printf(_("%s, %s, compute capability %d.%d"), card->name, memory, card->capability / 10,
           card->capability % 10);
    putchar('\n');
}

static bool run(G_GNUC_UNUSED const CliCall *call, G_GNUC_UNUSED GError **error) {
    unsigned cores = g_get_num_processors();
    printf("%-8s%s, ", "cpu", st_cpu_level_name(st_cpu_level()));
    printf(g_dngettext(GETTEXT_PACKAGE, "%u thread", "%u threads", cores), cores);
    putchar('\n');

    g_autoptr(GError) reason = NULL;
    int cards = st_gpu_count(&reason);
    if (reason)
        print_unusable(_("No GPU is usable"), reason);
    for (int ordinal = 0; ordinal < cards; ordinal++)
        print_card(ordinal);
    return true;
}

const CliCommand cli_devices_command = {
    .name = "devices",
    .example = "spiraltrack devices",
    .summary = N_("List the processors and graphics cards that can be used"),
    .details = N_("Each usable device's line starts with the name that --device takes."),
    .run = run,
};
