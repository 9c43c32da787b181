/* Each reference remembers its offset from the drift when last seen, and the drift is the mean of
 * what the references then imply. So it does not jump when one leaves. One that returns brings its
 * old offset back, which keeps the sum of all offsets constant: errors cannot add up.
 *
 * Medians only decide who takes part in that mean. References are dealt into folds, and each is
 * corrected by an estimate that never saw its own fold. */
#include "results/drift.h"

#include "results/median.h"
#include "results/record.h"

enum {
    FOLDS = ST_DRIFT_FOLDS,
    COMMON = FOLDS, /* the estimate from every fold */
    ESTIMATES,
    MEMORY_FRAMES = 32,
    MEDIAN_SAMPLE = 63,
};

/* Limits on squared distances, as multiples of the typical one. Noise passes them about once in
 * 100,000 frames. */
static const double JUMP_LIMIT = 12, WANDER_LIMIT = 9, STRAY_LIMIT = 20;
/* References that have wandered less than this many squared steps count as fixed. */
static const double FIXED_LIMIT = 4;
static const double LEAST_VARIANCE = 0.002 * 0.002;

typedef struct {
    double mean;
    int count;
} Average;

typedef struct {
    int region, fold;
    bool known;           /* its offsets mean something */
    bool present, stayed; /* trusted in this frame, and also in the last that had any */
    bool wandering, jumped;
    StPoint shown;  /* its displacement in this frame */
    StPoint anchor; /* its offset where it started */
    StPoint offsets[ESTIMATES];
    Average step, wander; /* squared, apart from the others' */
} Reference;

typedef struct {
    int estimate, group, start_frame;
    bool named, started;
    StPoint base; /* the drift at its own reference frame; NaN where none was in sight */
} Follower;

/* The drift on the run's reference frames. It is zero if any reference is measured from there. */
typedef struct {
    int first, last, count;
    StPoint sum;
    bool settled;
} Origin;

struct StDrift {
    Origin origin;
    int region_count, reference_count;
    Follower *followers;
    Reference *references;
    Reference **voters; /* scratch */
    StPoint estimates[ESTIMATES];
    Average step;
    double wander;
};

static bool any_known(const StDrift *drift) {
    bool known = false;
    for (int i = 0; !known && i < drift->reference_count; i++)
        known = drift->references[i].known;
    return known;
}

StDrift *st_drift_new(const GArray *labels, const char *references, GError **error) {
    g_autoptr(GArray) chosen = st_labels_select(labels, references, error);
    if (!chosen)
        return NULL;
    StDrift *drift = g_new0(StDrift, 1);
    drift->region_count = (int)labels->len;
    drift->reference_count = (int)chosen->len;
    drift->followers = g_new0(Follower, labels->len);
    drift->references = g_new0(Reference, chosen->len);
    drift->voters = g_new(Reference *, chosen->len);
    for (int i = 0; i < drift->region_count; i++) {
        int start = g_array_index(labels, StLabel, i).start_frame;
        drift->followers[i] = (Follower){
            .estimate = COMMON, .start_frame = start, .started = start == ST_START_AT_REFERENCE};
    }
    for (int i = 0; i < drift->reference_count; i++) {
        int region = g_array_index(chosen, int, i);
        Follower *follower = &drift->followers[region];
        drift->references[i] =
            (Reference){.region = region, .fold = i % FOLDS, .known = follower->started};
        follower->named = !st_labels_means_all(references);
        /* A sole named reference is the drift by definition. */
        if (drift->reference_count > 1 || !follower->named)
            follower->estimate = i % FOLDS;
    }
    drift->origin = (Origin){.first = G_MAXINT, .settled = any_known(drift)};
    int sharers[ESTIMATES] = {0}; /* a region that follows each estimate, plus one */
    for (int i = drift->region_count - 1; i >= 0; i--) {
        Follower *follower = &drift->followers[i];
        if (follower->started && !sharers[follower->estimate])
            sharers[follower->estimate] = i + 1;
        follower->group = follower->started ? sharers[follower->estimate] - 1 : i;
        if (!drift->origin.settled)
            follower->base = (StPoint){NAN, NAN};
    }
    return drift;
}

void st_drift_free(StDrift *drift) {
    if (!drift)
        return;
    g_free(drift->followers);
    g_free(drift->references);
    g_free(drift->voters);
    g_free(drift);
}

void st_drift_set_origin(StDrift *drift, int first, int last) {
    drift->origin.first = first;
    drift->origin.last = last;
}

bool st_drift_is_named(const StDrift *drift, int region) {
    return drift->followers[region].named;
}

int st_drift_group(const StDrift *drift, int region) {
    return drift->followers[region].group;
}

static void average_in(Average *average, double value) {
    average->count = MIN(average->count + 1, MEMORY_FRAMES);
    average->mean += (value - average->mean) / average->count;
}

static StPoint minus(StPoint a, StPoint b) {
    return (StPoint){a.x - b.x, a.y - b.y};
}

static double squared_distance(StPoint a, StPoint b) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

static StPoint from_anchor(const Reference *reference) {
    return minus(reference->shown, reference->anchor);
}

static StPoint from_last_sighting(const Reference *reference) {
    return minus(reference->shown, reference->offsets[COMMON]);
}

static bool is_usable(const Reference *reference) {
    return reference->present && reference->known;
}

/* Lists the steady references, thinned evenly to a sample that is enough for a median. */
static int gather_voters(StDrift *drift, bool must_have_stayed) {
    int count = 0;
    for (int i = 0; i < drift->reference_count; i++) {
        Reference *reference = &drift->references[i];
        if (is_usable(reference) && !reference->wandering &&
            (reference->stayed || !must_have_stayed))
            drift->voters[count++] = reference;
    }
    for (int i = 0; count > MEDIAN_SAMPLE && i < MEDIAN_SAMPLE; i++)
        drift->voters[i] = drift->voters[(gint64)i * count / MEDIAN_SAMPLE];
    return MIN(count, MEDIAN_SAMPLE);
}

static StPoint median_point(const StDrift *drift, int voters, StPoint (*of)(const Reference *)) {
    double x[MEDIAN_SAMPLE], y[MEDIAN_SAMPLE];
    for (int i = 0; i < voters; i++) {
        StPoint point = of(drift->voters[i]);
        x[i] = point.x;
        y[i] = point.y;
    }
    return (StPoint){st_median(x, voters), st_median(y, voters)};
}

/* Finds those that move by themselves, however slowly. */
static void mark_wanderers(StDrift *drift) {
    int voters = gather_voters(drift, false);
    if (voters < 2)
        return;
    StPoint centre = median_point(drift, voters, from_anchor);
    for (int i = 0; i < drift->reference_count; i++) {
        Reference *reference = &drift->references[i];
        if (is_usable(reference))
            average_in(&reference->wander, squared_distance(from_anchor(reference), centre));
    }
    double wander[MEDIAN_SAMPLE], now[MEDIAN_SAMPLE];
    for (int i = 0; i < voters; i++) {
        wander[i] = drift->voters[i]->wander.mean;
        now[i] = squared_distance(from_anchor(drift->voters[i]), centre);
    }
    /* Few voters lie closer to their own median than another reference would. */
    drift->wander = st_median(wander, voters) * voters / (voters - 1);
    double typical = MAX(MAX(drift->wander, drift->step.mean), LEAST_VARIANCE);
    double stray = STRAY_LIMIT * fmax(typical, st_median(now, voters));
    for (int i = 0; i < drift->reference_count; i++) {
        Reference *reference = &drift->references[i];
        if (is_usable(reference))
            reference->wandering = reference->wander.mean > WANDER_LIMIT * typical ||
                                   squared_distance(from_anchor(reference), centre) > stray;
    }
}

/* Finds those that have stepped apart from the rest, in this frame or while they were away. */
static void mark_jumps(StDrift *drift) {
    int voters = gather_voters(drift, true);
    bool stayed = voters > 0;
    if (!stayed)
        voters = gather_voters(drift, false);
    if (voters == 0)
        return;
    StPoint centre = median_point(drift, voters, from_last_sighting);
    double steps[MEDIAN_SAMPLE];
    for (int i = 0; i < voters; i++)
        steps[i] = squared_distance(from_last_sighting(drift->voters[i]), centre);
    double now = st_median(steps, voters) / G_LN2 * voters / MAX(voters - 1, 1);
    /* A repeated frame, or a single voter, says nothing about noise. */
    bool telling = stayed && now > LEAST_VARIANCE * 1e-6;
    if (telling)
        average_in(&drift->step, now);
    double typical = MAX(MAX(drift->step.mean, now), LEAST_VARIANCE);
    for (int i = 0; i < drift->reference_count; i++) {
        Reference *reference = &drift->references[i];
        if (!is_usable(reference))
            continue;
        double step = squared_distance(from_last_sighting(reference), centre);
        double limit = JUMP_LIMIT * MAX(typical, reference->step.mean) * (1 + 1.0 / voters);
        reference->jumped = step > limit;
        if (telling && reference->stayed)
            average_in(&reference->step, MIN(step, limit));
    }
}

typedef struct {
    StPoint stepped, anchored;
    int count;
} Votes;

static void vote(const Reference *reference, Votes *votes) {
    StPoint anchored = from_anchor(reference);
    for (int i = 0; i < ESTIMATES; i++) {
        if (i == reference->fold)
            continue;
        votes[i].stepped.x += reference->shown.x - reference->offsets[i].x;
        votes[i].stepped.y += reference->shown.y - reference->offsets[i].y;
        votes[i].anchored.x += anchored.x;
        votes[i].anchored.y += anchored.y;
        votes[i].count++;
    }
}

/* Sets `found` for each estimate that this frame supports. */
static void estimate(StDrift *drift, bool *found) {
    Votes steady[ESTIMATES] = {0}, jumped[ESTIMATES] = {0};
    bool any_present = false;
    for (int i = 0; i < drift->reference_count; i++) {
        const Reference *reference = &drift->references[i];
        any_present |= reference->present;
        if (is_usable(reference) && !reference->wandering)
            vote(reference, reference->jumped ? jumped : steady);
    }
    /* Fixed references also tell the drift directly, which undoes what a wanderer added before it
     * was noticed. */
    double pull = fmax(1 - drift->wander / (FIXED_LIMIT * drift->step.mean + LEAST_VARIANCE), 0);
    for (int i = 0; i < ESTIMATES; i++) {
        const Votes *votes = steady[i].count ? &steady[i] : &jumped[i];
        /* The first references to start define zero. Later ones must overlap with a known one. */
        found[i] = votes->count > 0 || (any_present && !any_known(drift));
        if (votes->count > 0)
            drift->estimates[i] = (StPoint){
                (votes->stepped.x + pull * (votes->anchored.x - votes->stepped.x)) / votes->count,
                (votes->stepped.y + pull * (votes->anchored.y - votes->stepped.y)) / votes->count};
    }
}

static void remember_offsets(StDrift *drift, const bool *found) {
    for (int i = 0; found[COMMON] && i < drift->reference_count; i++) {
        Reference *reference = &drift->references[i];
        reference->stayed = reference->present;
        if (!reference->present)
            continue;
        for (int j = 0; j < ESTIMATES; j++)
            if (found[j] || !reference->known)
                reference->offsets[j] =
                    minus(reference->shown, drift->estimates[found[j] ? j : COMMON]);
        if (!reference->known)
            reference->anchor = reference->offsets[COMMON];
        reference->known = true;
    }
}

/* Until the origin has passed, the regions that are measured from it have no correction. */
static void find_origin(StDrift *drift, int frame, const StRow *rows, bool found) {
    Origin *origin = &drift->origin;
    if (origin->settled || frame < origin->first)
        return;
    bool readable = false;
    for (int i = 0; !readable && i < drift->region_count; i++)
        readable = drift->followers[i].start_frame == ST_START_AT_REFERENCE &&
                   st_status_is_trusted(rows[i].status);
    if (readable) {
        origin->sum.x += found ? drift->estimates[COMMON].x : NAN;
        origin->sum.y += found ? drift->estimates[COMMON].y : NAN;
        origin->count++;
    }
    origin->settled = frame >= origin->last && origin->count > 0;
    for (int i = 0; origin->settled && i < drift->region_count; i++)
        if (drift->followers[i].start_frame == ST_START_AT_REFERENCE)
            drift->followers[i].base =
                (StPoint){origin->sum.x / origin->count, origin->sum.y / origin->count};
}

static StShift shift_from(StPoint estimate, StPoint base, bool found) {
    return found ? (StShift){(float)(estimate.x - base.x), (float)(estimate.y - base.y)}
                 : (StShift){NAN, NAN};
}

StShift st_drift_step(StDrift *drift, int frame, const StRow *rows, StShift *shifts) {
    for (int i = 0; i < drift->reference_count; i++) {
        Reference *reference = &drift->references[i];
        const StRow *row = &rows[reference->region];
        reference->present = st_status_is_trusted(row->status) && isfinite(row->dx + row->dy);
        reference->shown = (StPoint){row->dx, row->dy};
    }
    bool found[ESTIMATES];
    mark_wanderers(drift);
    mark_jumps(drift);
    estimate(drift, found);
    remember_offsets(drift, found);
    find_origin(drift, frame, rows, found[COMMON]);

    for (int i = 0; shifts && i < drift->region_count; i++) {
        Follower *follower = &drift->followers[i];
        StPoint own = drift->estimates[follower->estimate];
        if (!follower->started && frame >= follower->start_frame) {
            follower->started = true;
            follower->base = found[follower->estimate] ? own
                             : found[COMMON]           ? drift->estimates[COMMON]
                                                       : (StPoint){NAN, NAN};
        }
        shifts[i] = shift_from(own, follower->base, follower->started && found[follower->estimate]);
    }
    return shift_from(drift->estimates[COMMON], (StPoint){0, 0}, found[COMMON]);
}
