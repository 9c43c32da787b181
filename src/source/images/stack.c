#include "source/images/stack.h"

#include "core/error.h"
#include "source/images/tiff-decode.h"
#include "source/picture.h"

typedef struct {
    StStack *stack;
    int file;         /* the one last opened, or -1 */
    StTiffFile *tiff; /* NULL for other images */
    StTiffDecoder *tiff_decoder;
    StPictureDecoder *picture_decoder;
    StBatch *slice; /* for projections */
} Cursor;

/* A plane, ready to be written out. */
typedef struct {
    StTiffPage page;
    StSourceInfo info;
} Loaded;

static void *cursor_new(StBackend *backend, G_GNUC_UNUSED int threads,
                        G_GNUC_UNUSED GError **error) {
    Cursor *cursor = g_new(Cursor, 1);
    *cursor = (Cursor){(StStack *)backend, .file = -1, .tiff_decoder = st_tiff_decoder_new()};
    return cursor;
}

static void cursor_free(void *data) {
    Cursor *cursor = data;
    st_tiff_file_free(cursor->tiff);
    st_tiff_decoder_free(cursor->tiff_decoder);
    g_clear_pointer(&cursor->picture_decoder, st_picture_decoder_free);
    st_batch_free(cursor->slice);
    g_free(cursor);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cursor, cursor_free)

static StReadResult load_picture(Cursor *cursor, const char *path, Loaded *loaded, GError **error) {
    if (!cursor->picture_decoder)
        cursor->picture_decoder = st_picture_decoder_new();
    g_autoptr(GError) reason = NULL;
    if (st_picture_decoder_load(cursor->picture_decoder, path, &loaded->info, &reason))
        return ST_READ_OK;
    bool damaged = g_error_matches(reason, ST_ERROR, ST_ERROR_INPUT);
    g_propagate_error(error, g_steal_pointer(&reason));
    return damaged ? ST_READ_DAMAGED : ST_READ_FAILED;
}

/* Unlike a backend's read(), this also sets the error for damage. */
static StReadResult load(Cursor *cursor, StPlaneAddress address, Loaded *loaded, GError **error) {
    StCatalogue *catalogue = &cursor->stack->catalogue;
    const char *path = st_catalogue_path(catalogue, address.file);
    if (cursor->file != address.file) {
        st_tiff_file_free(cursor->tiff);
        cursor->tiff = st_tiff_file_open(path, NULL);
        cursor->file = address.file;
    }
    if (!cursor->tiff && address.page == 0)
        return load_picture(cursor, path, loaded, error);
    StTiffPage *page = &loaded->page;
    if (!cursor->tiff ||
        !st_catalogue_read_page(catalogue, address.file, cursor->tiff, address.page, page)) {
        g_set_error(error, ST_ERROR, ST_ERROR_INPUT, _("Page %d of “%s” is damaged"), address.page,
                    path);
        return ST_READ_DAMAGED;
    }
    if (catalogue->one_page_each && page->directory.next &&
        st_catalogue_pages(catalogue, address.file, 0) > 1) {
        g_set_error(error, ST_ERROR, ST_ERROR_INPUT,
                    _("“%s” is a stack among single images; open it alone, or move it away"), path);
        return ST_READ_FAILED;
    }
    if (!st_tiff_page_check(page, path, error))
        return address.page == 0 ? ST_READ_FAILED : ST_READ_DAMAGED;
    if (page->meaning == ST_PAGE_PALETTE && cursor->stack->raw_palettes)
        page->meaning = ST_PAGE_GREY;
    loaded->info.format = page->format;
    return ST_READ_OK;
}

bool st_stack_describe(StStack *stack, StPlaneAddress address, bool several_channels,
                       GError **error) {
    g_autoptr(Cursor) cursor = cursor_new(&stack->backend, 1, NULL);
    StSourceInfo *info = &stack->backend.info;
    Loaded loaded = {.info = *info};
    if (load(cursor, address, &loaded, error) != ST_READ_OK)
        return false;
    *info = loaded.info;
    const StTiffPage *page = &loaded.page;
    if (cursor->tiff) {
        stack->raw_palettes = page->meaning == ST_PAGE_PALETTE &&
                              stack->catalogue.has_display_tables &&
                              (several_channels || st_tiff_page_palette_is_smooth(page));
        info->bit_depth = page->encoding.bits;
        info->colour = !stack->raw_palettes && st_tiff_page_is_colour(page);
        info->channels = MAX(page->channels, info->colour ? 3 : 1);
    }
    double bytes = (double)st_row_stride(info->format) * info->format.height;
    double bytes_per_s = cursor->tiff && page->rows_offset ? 5e9 : 2e8;
    info->read_cost_s = bytes * (info->colour ? 3 : 1) / bytes_per_s;
    return true;
}

static char *describe_format(StFormat format) {
    const char *const types[] = {_("8 bits"), _("16 bits"), _("32 bits")};
    return g_strdup_printf(_("%d×%d pixels of %s"), format.width, format.height,
                           types[format.type]);
}

static bool check_format(const StStack *stack, StPlaneAddress address, StFormat format,
                         GError **error) {
    StFormat wanted = stack->backend.info.format;
    if (format.width == wanted.width && format.height == wanted.height &&
        format.type == wanted.type)
        return true;
    const char *path = st_catalogue_path(&stack->catalogue, address.file);
    g_autofree char *found = describe_format(format);
    g_autofree char *expected = describe_format(wanted);
    if (address.page == 0)
        return st_fail(error, ST_ERROR_INPUT, _("“%s” has %s, but the first frame has %s"), path,
                       found, expected);
    return st_fail(error, ST_ERROR_INPUT, _("Page %d of “%s” has %s, but the first frame has %s"),
                   address.page, path, found, expected);
}

static StReadResult read_plane(Cursor *cursor, StPlaneAddress address, uint8_t *pixels,
                               size_t row_stride, GError **error) {
    StStack *stack = cursor->stack;
    if (address.file < 0)
        return ST_READ_DAMAGED;
    Loaded loaded;
    g_autoptr(GError) reason = NULL;
    StReadResult result = load(cursor, address, &loaded, &reason);
    if (result == ST_READ_DAMAGED)
        st_backend_warn(&stack->backend, "%s", reason->message);
    else if (result == ST_READ_FAILED)
        g_propagate_error(error, g_steal_pointer(&reason));
    if (result != ST_READ_OK)
        return result;
    if (!check_format(stack, address, loaded.info.format, error))
        return ST_READ_FAILED;
    if (!cursor->tiff)
        return st_picture_decoder_copy(cursor->picture_decoder, MIN(stack->sample, 2), pixels,
                                       row_stride, error)
                   ? ST_READ_OK
                   : ST_READ_FAILED;
    if (st_tiff_decode(cursor->tiff_decoder, &loaded.page, stack->sample, pixels, row_stride))
        return ST_READ_OK;
    st_backend_warn(&stack->backend, _("Page %d of “%s” is damaged"), address.page,
                    st_catalogue_path(&stack->catalogue, address.file));
    return ST_READ_DAMAGED;
}

static StReadResult read_frame(void *data, int frame, uint8_t *pixels, size_t row_stride,
                               GError **error) {
    Cursor *cursor = data;
    const StStack *stack = cursor->stack;
    StFormat format = stack->backend.info.format;
    const StPlaneAddress *planes = stack->planes + (size_t)frame * stack->depth;
    if (stack->depth > 1 && !cursor->slice)
        cursor->slice = st_batch_new(format, 1, NULL, error);
    if (stack->depth > 1 && !cursor->slice)
        return ST_READ_FAILED;
    StReadResult result = read_plane(cursor, planes[0], pixels, row_stride, error);
    for (int i = 1; i < stack->depth && result == ST_READ_OK; i++) {
        StBatch *slice = cursor->slice;
        result = read_plane(cursor, planes[i], slice->pixels, slice->row_stride, error);
        for (int y = 0; y < format.height; y++)
            st_samples_maximum(format.type, st_batch_row(slice, 0, y), pixels + y * row_stride,
                               format.width);
    }
    return result;
}

static void finalize(StBackend *backend) {
    StStack *stack = (StStack *)backend;
    st_catalogue_clear(&stack->catalogue);
    g_free(stack->planes);
}

StStack *st_stack_new(void) {
    static const StBackendClass class = {
        .finalize = finalize,
        .cursor_new = cursor_new,
        .cursor_free = cursor_free,
        .read = read_frame,
    };
    StStack *stack = st_backend_new(&class, sizeof(StStack));
    st_catalogue_init(&stack->catalogue, &stack->backend);
    return stack;
}
