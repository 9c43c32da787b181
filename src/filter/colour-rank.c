#include "filter/colour-rank.h"

enum {
    BLACK = -1, /* a pixel of the constant border */
    NOWHERE = -2,
};

/* The lowest key wins. */
typedef struct {
    float *keys;
    int *places; /* in the frame, counted by rows */
} Candidates;

typedef struct {
    const StOp *op;
    StBatch *const *from, *const *to;
    int width, height;
    Candidates before, after;
    int radius_x, radius_y;
} Ranking;

bool st_op_ranks_colours(const StOp *op) {
    return op->kind == ST_OP_ERODE || op->kind == ST_OP_DILATE || op->kind == ST_OP_ERODE_SHAPE ||
           op->kind == ST_OP_DILATE_SHAPE;
}

static void measure_row(void *data, int y, G_GNUC_UNUSED int worker) {
    const Ranking *job = data;
    double sign = job->op->kind == ST_OP_ERODE || job->op->kind == ST_OP_ERODE_SHAPE ? 1 : -1;
    for (int x = 0, place = y * job->width; x < job->width; x++, place++) {
        job->after.keys[place] = (float)(sign * (299.0 * st_batch_sample(job->from[0], 0, x, y) +
                                                 587.0 * st_batch_sample(job->from[1], 0, x, y) +
                                                 114.0 * st_batch_sample(job->from[2], 0, x, y)));
        job->after.places[place] = place;
    }
}

static void challenge(float *restrict keys, int *restrict places, const float *other_keys,
                      const int *other_places, int count) {
    for (int x = 0; x < count; x++) {
        int wins = -(other_keys[x] < keys[x]);
        places[x] = (other_places[x] & wins) | (places[x] & ~wins);
        keys[x] = other_keys[x] < keys[x] ? other_keys[x] : keys[x];
    }
}

/* Lets each pixel of row `y` meet the neighbour at (dx, dy). */
static void meet(const Ranking *job, int y, int dx, int dy) {
    StBorder border = job->op->border;
    int width = job->width, row = st_border_index(border, y + dy, job->height);
    float *keys = job->after.keys + y * width;
    int *places = job->after.places + y * width;
    for (int x = 0; x < width;) {
        int column = st_border_index(border, x + dx, width), other = row * width + column;
        int run = row >= 0 && column >= 0 && column == x + dx ? width - MAX(x, column) : 1;
        if (row >= 0 && column >= 0)
            challenge(keys + x, places + x, job->before.keys + other, job->before.places + other,
                      run);
        else if (border == ST_BORDER_CONSTANT)
            challenge(keys + x, places + x, &(float){0}, &(int){BLACK}, 1);
        x += run;
    }
}

static void rank_row(void *data, int y, G_GNUC_UNUSED int worker) {
    const Ranking *job = data;
    for (int place = y * job->width; place < (y + 1) * job->width; place++) {
        job->after.keys[place] = INFINITY;
        job->after.places[place] = NOWHERE;
    }
    const float *shape = job->op->weights;
    for (int dy = -job->radius_y; dy <= job->radius_y; dy++)
        for (int dx = -job->radius_x; dx <= job->radius_x; dx++)
            if (!shape || *shape++ != 0)
                meet(job, y, dx, dy);
}

static void copy_row(void *data, int y, G_GNUC_UNUSED int worker) {
    const Ranking *job = data;
    size_t size = st_sample_size(job->op->from);
    for (int x = 0; x < job->width; x++) {
        int place = job->after.places[y * job->width + x];
        if (place == NOWHERE || isnan(st_batch_sample(job->from[0], 0, x, y)))
            place = y * job->width + x;
        for (int channel = 0; channel < 3; channel++) {
            uint8_t *to = st_batch_row(job->to[channel], 0, y) + x * size;
            if (place == BLACK)
                memset(to, 0, size);
            else
                memcpy(to,
                       st_batch_row(job->from[channel], 0, place / job->width) +
                           place % job->width * size,
                       size);
        }
    }
}

static void rank(Ranking *job, int radius_x, int radius_y, StWorkers *workers) {
    Candidates spare = job->before;
    job->before = job->after;
    job->after = spare;
    job->radius_x = radius_x;
    job->radius_y = radius_y;
    st_workers_run(workers, job->height, rank_row, job);
}

void st_rank_colours(const StOp *op, StBatch *const *from, StBatch *const *to, StWorkers *workers) {
    Ranking job = {op, from, to, .width = from[0]->format.width, .height = from[0]->format.height};
    size_t pixels = (size_t)job.width * job.height;
    g_autofree float *keys = g_new(float, 2 * pixels);
    g_autofree int *places = g_new(int, 2 * pixels);
    job.before = (Candidates){keys, places};
    job.after = (Candidates){keys + pixels, places + pixels};
    st_workers_run(workers, job.height, measure_row, &job);
    if (st_op_is_separable(op))
        rank(&job, op->radius, 0, workers);
    rank(&job, st_op_is_separable(op) ? 0 : op->radius, op->radius, workers);
    st_workers_run(workers, job.height, copy_row, &job);
}
