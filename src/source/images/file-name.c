#include "source/images/file-name.h"

const char *st_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

int st_image_kind(const char *path) {
    static const char *const extensions[][2] = {
        {".tif", ".tiff"}, {".btf", ".tf8"}, {".png", ".png"}, {".bmp", ".bmp"}, {".jpg", ".jpeg"}};
    const char *dot = strrchr(st_base_name(path), '.');
    for (int kind = 0; dot && kind < (int)G_N_ELEMENTS(extensions); kind++)
        if (!g_ascii_strcasecmp(dot, extensions[kind][0]) ||
            !g_ascii_strcasecmp(dot, extensions[kind][1]))
            return kind;
    return -1;
}

bool st_is_image_name(const char *path) {
    return *st_base_name(path) != '.' && st_image_kind(path) >= 0;
}

char *st_sort_key(const char *path) {
    const char *dot = strrchr(st_base_name(path), '.'), *end = dot ? dot : path + strlen(path);
    if (end - path > 4 && !g_ascii_strncasecmp(end - 4, ".ome", 4))
        end -= 4;
    char *key = g_malloc(3 * (size_t)(end - path) + 1), *out = key;
    while (path < end) {
        if (!g_ascii_isdigit(*path)) {
            *out++ = g_ascii_tolower(*path++);
            continue;
        }
        while (*path == '0')
            path++;
        size_t digits = strspn(path, "0123456789"), length = MIN(digits, 99);
        *out++ = (char)('0' + length / 10);
        *out++ = (char)('0' + length % 10);
        out = mempcpy(out, path, digits);
        path += digits;
    }
    *out = '\0';
    return key;
}

static int compare_paths(const void *a, const void *b) {
    g_autofree char *left = st_sort_key(*(char *const *)a);
    g_autofree char *right = st_sort_key(*(char *const *)b);
    return strcmp(left, right);
}

void st_sort_naturally(GPtrArray *paths) {
    g_ptr_array_sort(paths, compare_paths);
}

int64_t st_number_step(const char *before, const char *after) {
    size_t same = 0;
    while (before[same] && before[same] == after[same])
        same++;
    while (same > 0 && g_ascii_isdigit(before[same - 1]))
        same--;
    if (!g_ascii_isdigit(before[same]) || !g_ascii_isdigit(after[same]))
        return 0;
    return g_ascii_strtoll(after + same, NULL, 10) - g_ascii_strtoll(before + same, NULL, 10);
}
