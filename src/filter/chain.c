#include "filter/chain.h"

#include "core/error.h"
#include "filter/background.h"
#include "filter/matrix.h"
#include "filter/pixel.h"

enum {
    GAUSS_REACH_SIGMAS = 4,
    BACKGROUND_FRAMES = 31,
};

typedef struct {
    StChain *chain;
    StSource *source;
    const StSettings *settings;
    StChainOptions options;
    int step;
} Builder;

float st_white(StSampleType type) {
    return type == ST_SAMPLE_U8 ? UINT8_MAX : type == ST_SAMPLE_U16 ? UINT16_MAX : 1;
}

static void clear_op(void *data) {
    StOp *op = data;
    g_free(op->weights);
    g_free(op->image);
    if (op->inner)
        g_free(op->inner->weights);
    g_free(op->inner);
}

/* An operation on what the chain gives so far. */
static StOp next_op(const Builder *builder, StOpKind kind, int radius, StSampleType to) {
    int border = builder->settings->border;
    return (StOp){.kind = kind,
                  .from = builder->chain->to.type,
                  .to = to,
                  .border = border == ST_UNSET ? ST_BORDER_REPLICATE : (StBorder)border,
                  .has_nan = builder->chain->has_nan,
                  .radius = radius,
                  .gain = 1,
                  .step = builder->step};
}

static bool append(Builder *builder, StOp op) {
    g_array_append_val(builder->chain->ops, op);
    builder->chain->to.type = op.to;
    return true;
}

/* A `sigma` of infinity gives a box, whose sums of whole levels stay exact until they are divided.
 */
static StOp blur_op(const Builder *builder, int radius, double sigma) {
    StOp op = next_op(builder, ST_OP_BLUR, radius, ST_SAMPLE_F32);
    op.weight_count = radius + 1;
    op.weights = g_new0(float, op.weight_count);
    double sum = 1;
    for (int k = 1; k <= radius; k++)
        sum += 2 * exp(-0.5 * k * k / (sigma * sigma));
    for (int k = 0; k <= radius; k++)
        op.weights[k] = isinf(sigma) ? 1 : (k ? exp(-0.5 * k * k / (sigma * sigma)) : 1) / sum;
    op.total = st_blur_of_constant(&op, op.weights, st_blur_of_constant(&op, op.weights, 1));
    op.gain = isinf(sigma) ? op.total : 1;
    op.sums_exactly = isinf(sigma) && op.from != ST_SAMPLE_F32 && !st_op_has_gaps(&op) &&
                      (double)op.total * st_white(op.from) <= INT32_MAX;
    return op;
}

static StOp gauss_op(const Builder *builder, double sigma) {
    return blur_op(builder, (int)lround(GAUSS_REACH_SIGMAS * sigma), sigma);
}

static bool add_bandpass(Builder *builder, const StStep *step) {
    StOp op = gauss_op(builder, step->numbers[1]), inner = gauss_op(builder, step->numbers[0]);
    op.inner = g_memdup2(&inner, sizeof inner);
    return append(builder, op);
}

/* A matrix of even width gains a row and a column of zeros after its last. */
static StOp window_op(const Builder *builder, StOpKind kind, const float *matrix, int width) {
    StSampleType to = kind == ST_OP_KERNEL ? ST_SAMPLE_F32 : builder->chain->to.type;
    StOp op = next_op(builder, kind, width / 2, to);
    int side = width | 1;
    op.weight_count = side * side;
    op.weights = g_new0(float, op.weight_count);
    bool negative = false;
    for (int i = 0; i < width * width; i++) {
        int place = i / width * side + i % width;
        /* Turned half round, a dilation's shape grows a single pixel into the shape as drawn. */
        op.weights[kind == ST_OP_DILATE_SHAPE ? op.weight_count - 1 - place : place] = matrix[i];
        op.total += matrix[i];
        negative |= matrix[i] < 0;
    }
    op.total = negative ? 0 : op.total;
    return op;
}

static bool add_matrix(Builder *builder, StOpKind kind, const char *path, GError **error) {
    int width = 0;
    g_autofree float *matrix = st_matrix_read(path, &width, error);
    if (!matrix)
        return false;
    int ones = 0, zeros = 0;
    for (int i = 0; i < width * width; i++)
        ones += matrix[i] == 1, zeros += matrix[i] == 0;
    if (kind != ST_OP_KERNEL && (!ones || ones + zeros < width * width))
        return st_fail(error, ST_ERROR_INPUT,
                       _("The shape in “%s” must consist of 0 and 1, with at least one 1"), path);
    return append(builder, window_op(builder, kind, matrix, width));
}

static bool add_morphology(Builder *builder, const StStep *step, GError **error) {
    bool erodes = step->kind == ST_STEP_ERODE;
    if (step->file)
        return add_matrix(builder, erodes ? ST_OP_ERODE_SHAPE : ST_OP_DILATE_SHAPE, step->file,
                          error);
    StOp op = next_op(builder, erodes ? ST_OP_ERODE : ST_OP_DILATE, (int)step->numbers[0] / 2,
                      builder->chain->to.type);
    /* Repeating the edge adds no new value to a square, and is faster. */
    op.border = op.border == ST_BORDER_INSIDE ? ST_BORDER_REPLICATE : op.border;
    return append(builder, op);
}

static bool add_point(Builder *builder, StOpKind kind, StSampleType to, float gain, float level) {
    StOp op = next_op(builder, kind, 0, to);
    op.gain = gain;
    op.level = level;
    return append(builder, op);
}

static bool add_threshold(Builder *builder, double level) {
    const StChain *chain = builder->chain;
    return add_point(builder, ST_OP_THRESHOLD, chain->has_nan ? ST_SAMPLE_F32 : chain->from.type,
                     st_white(chain->from.type), (float)level);
}

static bool add_picture(Builder *builder, const StBatch *picture, float gain) {
    StFormat format = {picture->format.width, picture->format.height, ST_SAMPLE_F32};
    size_t stride = st_row_stride(format) / sizeof(float);
    StOp op = next_op(builder, ST_OP_ADD, 0, ST_SAMPLE_F32);
    op.gain = gain;
    op.image = g_new0(float, stride *format.height);
    for (int y = 0; y < format.height; y++)
        for (int x = 0; x < format.width; x++) {
            op.image[y * stride + x] = st_batch_sample(picture, 0, x, y);
            builder->chain->has_nan |= !isfinite(op.image[y * stride + x]);
        }
    return append(builder, op);
}

StSource *st_companion_open(const char *path, const StSettings *settings, GError **error) {
    const char *paths[] = {path, NULL};
    StSourceOptions options = ST_SOURCE_OPTIONS_DEFAULT;
    g_autoptr(StSource) image = st_source_open(paths, &options, error);
    options.channel = settings->source.channel;
    if (image && options.channel != ST_CHANNEL_DEFAULT && st_source_info(image)->channels > 1)
        return st_source_open(paths, &options, error);
    return g_steal_pointer(&image);
}

static bool add_image(Builder *builder, const char *path, float gain, GError **error) {
    g_autoptr(StSource) image = st_companion_open(path, builder->settings, error);
    if (!image)
        return false;
    const StSourceInfo *info = st_source_info(image);
    StFormat frame = builder->chain->from;
    if (info->format.width != frame.width || info->format.height != frame.height)
        return st_fail(error, ST_ERROR_INPUT, _("“%s” is %d×%d pixels, but the frames are %d×%d"),
                       path, info->format.width, info->format.height, frame.width, frame.height);
    if (info->frames != 1)
        return st_fail(error, ST_ERROR_INPUT,
                       _("“%s” has %d frames, but only a single image can be added or subtracted"),
                       path, info->frames);
    g_autoptr(StBatch) picture = st_source_read(image, 0, error);
    if (picture && picture->frames[0].damaged)
        return st_fail(error, ST_ERROR_INPUT, _("The image “%s” is damaged"), path);
    return picture && add_picture(builder, picture, gain);
}

static bool add_background(Builder *builder, const StStep *step, GError **error) {
    int frames = isnan(step->numbers[0]) ? BACKGROUND_FRAMES : (int)step->numbers[0];
    g_autoptr(StBatch) background =
        st_background_find(builder->source, builder->settings, builder->chain, frames, error);
    return background && add_picture(builder, background, -1);
}

static bool add_step(Builder *builder, const StStep *step, GError **error) {
    static const float sharpen[] = {0, -1, 0, -1, 5, -1, 0, -1, 0};
    const StChain *chain = builder->chain;
    double number = step->numbers[0];
    switch (step->kind) {
    case ST_STEP_GAUSS:
        return append(builder, gauss_op(builder, number));
    case ST_STEP_BOX:
        return append(builder, blur_op(builder, (int)number / 2, INFINITY));
    case ST_STEP_SHARPEN:
        return append(builder, window_op(builder, ST_OP_KERNEL, sharpen, 3));
    case ST_STEP_BANDPASS:
        return add_bandpass(builder, step);
    case ST_STEP_KERNEL:
        return add_matrix(builder, ST_OP_KERNEL, step->file, error);
    case ST_STEP_MEDIAN:
        return append(builder, next_op(builder, ST_OP_MEDIAN, (int)number / 2, chain->to.type));
    case ST_STEP_ERODE:
    case ST_STEP_DILATE:
        return add_morphology(builder, step, error);
    case ST_STEP_SOBEL:
        return append(builder, next_op(builder, ST_OP_SOBEL, 1, ST_SAMPLE_F32));
    case ST_STEP_EDGES:
        append(builder, next_op(builder, ST_OP_RIDGE, 2, ST_SAMPLE_F32));
        return add_threshold(builder, number);
    case ST_STEP_THRESHOLD:
        return add_threshold(builder, number);
    case ST_STEP_INVERT:
        return add_point(builder, ST_OP_INVERT, chain->to.type, st_white(chain->from.type), 0);
    case ST_STEP_SCALE:
        return add_point(builder, ST_OP_SCALE, ST_SAMPLE_F32, (float)number, 0);
    case ST_STEP_BACKGROUND:
        return builder->options.fragment || add_background(builder, step, error);
    default:
        return builder->options.fragment ||
               add_image(builder, step->file, step->kind == ST_STEP_ADD ? 1 : -1, error);
    }
}

static bool mixes_pixels(const GArray *steps) {
    for (guint i = 0; i < steps->len; i++) {
        const StStep *step = &g_array_index(steps, StStep, i);
        if (step->kind < ST_STEP_THRESHOLD ||
            (step->kind == ST_STEP_THRESHOLD && isnan(step->numbers[0])))
            return true;
    }
    return false;
}

StChain *st_chain_new(StSource *source, const StSettings *settings, const StChainOptions *options,
                      GError **error) {
    g_autoptr(StChain) chain = g_new0(StChain, 1);
    Builder builder = {chain, source, settings, options ? *options : (StChainOptions){0}, 0};
    chain->from = chain->to =
        builder.options.fragment ? *builder.options.fragment : st_source_info(source)->format;
    chain->has_nan = chain->from.type == ST_SAMPLE_F32;
    chain->ops = g_array_new(FALSE, FALSE, sizeof(StOp));
    g_array_set_clear_func(chain->ops, clear_op);
    chain->steps = st_chain_parse(settings->filter, error);
    if (!chain->steps)
        return NULL;
    if (builder.options.hide_masked && settings->mask && mixes_pixels(chain->steps))
        chain->has_nan = add_point(&builder, ST_OP_MASK, ST_SAMPLE_F32, 1, 0);
    for (; builder.step < (int)chain->steps->len; builder.step++)
        if (!add_step(&builder, &g_array_index(chain->steps, StStep, builder.step), error))
            return NULL;
    return g_steal_pointer(&chain);
}

void st_chain_free(StChain *chain) {
    if (!chain)
        return;
    g_clear_pointer(&chain->steps, g_array_unref);
    g_array_unref(chain->ops);
    g_free(chain);
}

StChain *st_chain_part(const StChain *chain, int first, int end) {
    StChain *part = g_memdup2(chain, sizeof *chain);
    g_array_ref(part->steps);
    part->ops = g_array_new(FALSE, FALSE, sizeof(StOp));
    g_array_append_vals(part->ops, st_chain_op(chain, first), end - first);
    part->from.type = st_chain_op(chain, first)->from;
    part->to.type = st_chain_op(chain, end - 1)->to;
    return part;
}

int st_chain_reach(const StChain *chain) {
    int reach = 0;
    for (int i = 0; i < st_chain_length(chain); i++) {
        const StOp *op = st_chain_op(chain, i);
        reach += st_op_finds_level(op) ? chain->from.height : op->radius;
    }
    return MIN(reach, chain->from.height);
}
