#include "source/images/ome-xml.h"

typedef struct {
    StOme *ome;
    char *uuid;
    GHashTable *file_numbers;
    StOmeImage *image; /* while inside Pixels */
    StOmeRun *run;     /* while inside TiffData */
    char *time_unit;   /* the last one seen, as every plane repeats it */
    double time_unit_s;
} Parser;

typedef struct {
    const char **names, **values;
} Attributes;

static const char *attribute(Attributes attributes, const char *name, const char *fallback) {
    for (int i = 0; attributes.names[i]; i++)
        if (g_str_equal(attributes.names[i], name))
            return attributes.values[i];
    return fallback;
}

static double number(Attributes attributes, const char *name) {
    return st_leading_number(attribute(attributes, name, NULL));
}

static int whole_number(Attributes attributes, const char *name) {
    return st_axis_size(number(attributes, name) + 1) - 1;
}

static double pixel_size(Attributes attributes, const char *name, const char *unit_name) {
    double unit_um = st_length_unit_um(attribute(attributes, unit_name, "um"));
    return st_believable_pixel_size(number(attributes, name) * unit_um, unit_um);
}

static double seconds(Parser *parser, Attributes attributes, const char *name,
                      const char *unit_name) {
    const char *unit = attribute(attributes, unit_name, "s");
    if (g_strcmp0(unit, parser->time_unit) != 0) {
        g_free(parser->time_unit);
        parser->time_unit = g_strdup(unit);
        parser->time_unit_s = st_time_unit_s(unit);
    }
    return number(attributes, name) * parser->time_unit_s;
}

static void start_pixels(Parser *parser, Attributes attributes) {
    double interval_s = seconds(parser, attributes, "TimeIncrement", "TimeIncrementUnit");
    StOmeImage image = {
        .axes.sizes = {st_axis_size(number(attributes, "SizeC")),
                       st_axis_size(number(attributes, "SizeZ")),
                       st_axis_size(number(attributes, "SizeT")), 1},
        .runs = g_array_new(FALSE, FALSE, sizeof(StOmeRun)),
        .times = g_array_new(FALSE, FALSE, sizeof(StOmeTime)),
        .calibration = {pixel_size(attributes, "PhysicalSizeX", "PhysicalSizeXUnit"),
                        pixel_size(attributes, "PhysicalSizeY", "PhysicalSizeYUnit"),
                        interval_s > 0 ? interval_s : NAN, false},
    };
    st_axes_set_order(&image.axes, attribute(attributes, "DimensionOrder", ""));
    GArray *images = g_array_append_val(parser->ome->images, image);
    parser->image = &g_array_index(images, StOmeImage, images->len - 1);
}

static void start_run(Parser *parser, Attributes attributes) {
    int count = MAX(whole_number(attributes, "PlaneCount"), whole_number(attributes, "NumPlanes"));
    if (!count)
        count = attribute(attributes, "IFD", NULL) ? 1 : ST_OME_ALL_PAGES;
    StOmeRun run = {
        .file = ST_OME_OWN_FILE,
        .page = whole_number(attributes, "IFD"),
        .count = count,
        .first = {whole_number(attributes, "FirstC"), whole_number(attributes, "FirstZ"),
                  whole_number(attributes, "FirstT")},
    };
    GArray *runs = g_array_append_val(parser->image->runs, run);
    parser->run = &g_array_index(runs, StOmeRun, runs->len - 1);
}

static void add_time(Parser *parser, Attributes attributes) {
    StOmeTime time = {
        .place = {whole_number(attributes, "TheC"), whole_number(attributes, "TheZ"),
                  whole_number(attributes, "TheT")},
        .time_s = seconds(parser, attributes, "DeltaT", "DeltaTUnit"),
    };
    if (isfinite(time.time_s))
        g_array_append_val(parser->image->times, time);
}

static int file_number(Parser *parser, const char *name) {
    void *known = NULL;
    if (g_hash_table_lookup_extended(parser->file_numbers, name, NULL, &known))
        return GPOINTER_TO_INT(known);
    int next = (int)parser->ome->files->len;
    g_ptr_array_add(parser->ome->files, g_strdup(name));
    g_hash_table_insert(parser->file_numbers, parser->ome->files->pdata[next],
                        GINT_TO_POINTER(next));
    return next;
}

static bool is_element(const char *element, const char *name) {
    const char *colon = strchr(element, ':');
    return g_str_equal(colon ? colon + 1 : element, name);
}

static void on_start(G_GNUC_UNUSED GMarkupParseContext *context, const char *element,
                     const char **names, const char **values, void *data,
                     G_GNUC_UNUSED GError **error) {
    Parser *parser = data;
    Attributes attributes = {names, values};
    if (parser->run) {
        const char *name = attribute(attributes, "FileName", NULL);
        if (name && is_element(element, "UUID"))
            parser->run->file = file_number(parser, name);
    } else if (parser->image) {
        if (is_element(element, "TiffData"))
            start_run(parser, attributes);
        else if (is_element(element, "Plane"))
            add_time(parser, attributes);
        else if (is_element(element, "Channel") && !parser->image->samples)
            parser->image->samples = whole_number(attributes, "SamplesPerPixel");
    } else if (is_element(element, "Pixels")) {
        start_pixels(parser, attributes);
    } else if (is_element(element, "OME") && !parser->uuid) {
        parser->uuid = g_strdup(attribute(attributes, "UUID", NULL));
    } else if (is_element(element, "BinaryOnly") && !parser->ome->metadata_file) {
        parser->ome->metadata_file = g_strdup(attribute(attributes, "MetadataFile", NULL));
    }
}

static void on_end(G_GNUC_UNUSED GMarkupParseContext *context, const char *element, void *data,
                   G_GNUC_UNUSED GError **error) {
    Parser *parser = data;
    if (is_element(element, "TiffData"))
        parser->run = NULL;
    else if (!parser->run && is_element(element, "Pixels"))
        parser->image = NULL;
}

static void on_text(G_GNUC_UNUSED GMarkupParseContext *context, const char *text, size_t length,
                    void *data, G_GNUC_UNUSED GError **error) {
    Parser *parser = data;
    if (parser->run && parser->uuid && *parser->uuid &&
        g_strstr_len(text, (gssize)length, parser->uuid))
        parser->run->file = ST_OME_OWN_FILE;
}

static void clear_image(void *data) {
    StOmeImage *image = data;
    g_array_unref(image->runs);
    g_array_unref(image->times);
}

bool st_is_ome(const char *text) {
    enum {
        PROLOGUE_BYTES = 4096
    };
    const char *start = strchr(text, '<');
    return start && start - text < 8 &&
           (g_strstr_len(start, PROLOGUE_BYTES, "<OME") ||
            g_strstr_len(start, PROLOGUE_BYTES, ":OME "));
}

StOme *st_ome_parse(const char *text, size_t size, GError **error) {
    static const GMarkupParser callbacks = {on_start, on_end, on_text, NULL, NULL};
    g_autoptr(StOme) ome = g_new0(StOme, 1);
    ome->images = g_array_new(FALSE, FALSE, sizeof(StOmeImage));
    g_array_set_clear_func(ome->images, clear_image);
    ome->files = g_ptr_array_new_with_free_func(g_free);

    g_autoptr(GHashTable) file_numbers = g_hash_table_new(g_str_hash, g_str_equal);
    Parser parser = {.ome = ome, .file_numbers = file_numbers};
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&callbacks, G_MARKUP_DEFAULT_FLAGS, &parser, NULL);
    /* A stray byte in a comment or a channel's name must not cost the layout. */
    g_autofree char *mended =
        g_utf8_validate_len(text, size, NULL) ? NULL : g_utf8_make_valid(text, (gssize)size);
    if (mended) {
        text = mended;
        size = strlen(mended);
    }
    const char *start = memchr(text, '<', size);
    start = start ? start : text;
    bool parsed = g_markup_parse_context_parse(context, start, text + size - start, error) &&
                  g_markup_parse_context_end_parse(context, error);
    g_free(parser.uuid);
    g_free(parser.time_unit);
    return parsed ? g_steal_pointer(&ome) : NULL;
}

void st_ome_free(StOme *ome) {
    if (!ome)
        return;
    g_array_unref(ome->images);
    g_ptr_array_unref(ome->files);
    g_free(ome->metadata_file);
    g_free(ome);
}
