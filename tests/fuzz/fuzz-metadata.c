/* Every parser of the text in TIFF tags. */
#include "fuzz.h"
#include "source/images/micromanager-json.h"
#include "source/images/ome-xml.h"

static void check_axes(const StAxes *axes) {
    int last = st_axes_planes(axes) - 1, place[ST_AXIS_COUNT];
    st_axes_place(axes, last, place);
    g_assert_cmpint(st_axes_number(axes, place), ==, last);
}

static void check_ome(const StOme *ome) {
    for (unsigned i = 0; ome && i < ome->images->len; i++) {
        const StOmeImage *image = &g_array_index(ome->images, StOmeImage, i);
        check_axes(&image->axes);
        for (unsigned j = 0; j < image->runs->len; j++) {
            const StOmeRun *run = &g_array_index(image->runs, StOmeRun, j);
            g_assert_cmpint(run->file, <, (int)ome->files->len);
            g_assert_cmpint(st_axes_number(&image->axes, run->first), >=, 0);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    StSpan bytes = {(const char *)data, (const char *)data + size};
    g_autofree char *text = g_strndup(bytes.start, size);
    StHyperstack stack;
    if (st_imagej_parse(text, &stack) || st_shape_parse(text, 1 + (int)(size % 2), &stack) ||
        st_scanimage_parse(text, &stack))
        check_axes(&stack.axes);

    g_autoptr(StOme) ome = st_is_ome(text) ? st_ome_parse(bytes.start, size, NULL) : NULL;
    check_ome(ome);

    StPlaneNote note;
    st_plane_note_parse(bytes, &note);
    st_plane_note_clear(&note);
    g_assert_false(st_micromanager_pixel_size(bytes) <= 0);
    g_hash_table_unref(st_micromanager_file_times(bytes));
    return 0;
}
