/* The names in a folder, one a line. */
#include "fuzz.h"
#include "source/images/file-name.h"
#include "source/images/names.h"
#include "source/images/stack.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup((const char *)data, size);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (char **line = lines; *line; line++)
        if (st_is_image_name(*line))
            g_ptr_array_add(paths, *line);
    if (!paths->len)
        return 0;
    g_autoptr(StStack) stack = st_stack_new();
    g_autoptr(GArray) images = st_arrange_names(paths, &stack->backend);
    g_assert_cmpuint(images->len, >, 0);
    return 0;
}
