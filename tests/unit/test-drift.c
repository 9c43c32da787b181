#include "made-up-tracks.h"

static const double NOISE = 0.02;

typedef struct {
    GRand *random;
    int count, frame;
    StDrift *drift;
    StPoint stage; /* the truth */
    StPoint own[200];
    bool lost[200];
    StShift shifts[200], common;
} Scene;

static void clear_scene(Scene *scene) {
    g_rand_free(scene->random);
    st_drift_free(scene->drift);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scene, clear_scene)

static Scene new_scene(int count, const char *references) {
    g_autoptr(GPtrArray) regions = make_regions(count);
    g_autoptr(GArray) labels = st_labels_of_regions(regions);
    return (Scene){.random = g_rand_new_with_seed(5),
                   .count = count,
                   .drift = st_drift_new(labels, references, NULL)};
}

static void step(Scene *scene) {
    GRand *random = scene->random;
    double noise = scene->frame > 0 ? NOISE : 0;
    scene->stage.x += 15 * noise * gaussian(random);
    scene->stage.y += noise / 2;
    StRow rows[G_N_ELEMENTS(scene->own)];
    for (int i = 0; i < scene->count; i++)
        rows[i] = scene->lost[i]
                      ? empty_row(ST_STATUS_LOST)
                      : ok_row(scene->stage.x + scene->own[i].x + noise * gaussian(random),
                               scene->stage.y + scene->own[i].y + noise * gaussian(random));
    scene->common = st_drift_step(scene->drift, scene->frame++, rows, scene->shifts);
}

static double error_of(const Scene *scene, StShift shift) {
    return hypot(shift.x - scene->stage.x, shift.y - scene->stage.y);
}

static void test_own_motion_does_not_leak(void) {
    for (int count = 2; count <= 5; count++) {
        g_auto(Scene) scene = new_scene(count, "all");
        for (int frame = 0; frame < 500; frame++) {
            scene.own[0].x = 3 * sin(frame / 20.0);
            scene.lost[1] = frame % 100 > 80;
            step(&scene);
            if (count == 2 && scene.lost[1])
                g_assert_true(isnan(scene.shifts[0].x));
            else
                g_assert_cmpfloat(error_of(&scene, scene.shifts[0]), <, 6 * NOISE);
            if (count > 3)
                g_assert_cmpfloat(error_of(&scene, scene.shifts[2]), <, 6 * NOISE);
        }
    }
}

static void test_slow_movers_are_outvoted(void) {
    g_auto(Scene) scene = new_scene(10, "all");
    for (int frame = 0; frame < 1000; frame++) {
        for (int i = 0; i < 4; i++)
            scene.own[i].x = frame * NOISE / 4;
        step(&scene);
        g_assert_cmpfloat(error_of(&scene, scene.common), <, frame < 100 ? 6 * NOISE : 2.5 * NOISE);
    }
}

static void test_no_jump_when_a_reference_leaves_or_returns(void) {
    g_auto(Scene) scene = new_scene(4, "0,1,2");
    StPoint last = {0, 0};
    for (int frame = 0; frame < 900; frame++) {
        scene.own[0].x = frame * 0.004;
        scene.own[1].y = frame * -0.003;
        scene.lost[frame / 300] = frame % 300 >= 100 && frame % 300 < 250;
        step(&scene);
        StPoint error = {scene.shifts[3].x - scene.stage.x, scene.shifts[3].y - scene.stage.y};
        g_assert_cmpfloat(hypot(error.x - last.x, error.y - last.y), <, 6 * NOISE);
        last = error;
    }
}

static void test_no_creep_with_flickering_references(void) {
    for (int count = 2; count <= 12; count += 2) {
        g_auto(Scene) scene = new_scene(count, "all");
        double squares = 0, frames = 0;
        for (int frame = 0; frame < 30000; frame++) {
            step(&scene);
            for (int i = 0; i < count; i++) {
                /* The reference frame's own noise stays in every displacement. */
                scene.own[i].x = frame == 0 ? NOISE * gaussian(scene.random) : scene.own[i].x;
                scene.lost[i] = g_rand_double(scene.random) < 0.15;
            }
            if (frame > 29000 && !isnan(scene.shifts[0].x)) {
                squares += pow(error_of(&scene, scene.shifts[0]), 2);
                frames++;
            }
        }
        g_assert_cmpfloat(sqrt(squares / frames), <, 3 * NOISE / sqrt(count - 1));
    }
}

static void test_diffusing_beads_that_come_and_go(void) {
    g_auto(Scene) scene = new_scene(200, "all");
    double squares = 0, last = 0;
    const int frames = 1000;
    for (int frame = 0; frame < frames; frame++) {
        step(&scene);
        double error = scene.common.x - scene.stage.x;
        squares += (error - last) * (error - last);
        last = error;
        for (int i = 0; i < scene.count; i++) {
            scene.own[i].x += gaussian(scene.random);
            scene.own[i].y += gaussian(scene.random);
            /* Those that stray to one side are lost, which must not drag the rest. */
            scene.lost[i] =
                scene.own[i].x > 25 ||
                (scene.lost[i] ^ (g_rand_double(scene.random) < (scene.lost[i] ? 0.05 : 0.01)));
        }
    }
    /* The mean of some 140 unit steps cannot be known better than 0.085. */
    g_assert_cmpfloat(sqrt(squares / frames), <, 0.11);
    g_assert_cmpfloat(fabs(last), <, 2.5 * 0.085 * sqrt(frames));
}

static void test_late_region_counts_from_its_start(void) {
    g_autoptr(GPtrArray) regions = make_regions(3);
    ((StRegion *)regions->pdata[2])->start_frame = 10;
    g_autoptr(GArray) labels = st_labels_of_regions(regions);
    g_autoptr(StDrift) drift = st_drift_new(labels, "all", NULL);
    for (int frame = 0; frame < 30; frame++) {
        StRow early = frame < 20 ? ok_row(frame, 0) : empty_row(ST_STATUS_LOST);
        StRow rows[] = {early, early,
                        frame < 10 ? empty_row(ST_STATUS_PENDING) : ok_row(frame - 10, 0)};
        StShift shifts[3];
        g_assert_cmpfloat_with_epsilon(st_drift_step(drift, frame, rows, shifts).x, frame, 1e-5);
        if (frame >= 10 && frame < 20)
            g_assert_cmpfloat_with_epsilon(shifts[2].x, frame - 10, 1e-5);
    }
}

static void test_no_correction_from_a_start_without_references(void) {
    g_autoptr(GPtrArray) regions = make_regions(3);
    ((StRegion *)regions->pdata[1])->start_frame = 10;
    ((StRegion *)regions->pdata[2])->start_frame = 15;
    g_autoptr(GArray) labels = st_labels_of_regions(regions);
    g_autoptr(StDrift) drift = st_drift_new(labels, "0", NULL);
    for (int frame = 0; frame < 30; frame++) {
        StRow rows[] = {frame < 5 || frame > 12 ? ok_row(frame, 0) : empty_row(ST_STATUS_LOST),
                        frame < 10 ? empty_row(ST_STATUS_PENDING) : ok_row(frame - 10, 0),
                        frame < 15 ? empty_row(ST_STATUS_PENDING) : ok_row(frame - 15, 0)};
        StShift shifts[3];
        st_drift_step(drift, frame, rows, shifts);
        g_assert_true(isnan(shifts[1].x));
        if (frame >= 15)
            g_assert_cmpfloat_with_epsilon(shifts[2].x, frame - 15, 1e-5);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/drift/own-motion", test_own_motion_does_not_leak);
    g_test_add_func("/drift/slow-movers", test_slow_movers_are_outvoted);
    g_test_add_func("/drift/no-jump", test_no_jump_when_a_reference_leaves_or_returns);
    g_test_add_func("/drift/no-creep", test_no_creep_with_flickering_references);
    g_test_add_func("/drift/diffusing", test_diffusing_beads_that_come_and_go);
    g_test_add_func("/drift/late-region", test_late_region_counts_from_its_start);
    g_test_add_func("/drift/unseen-start", test_no_correction_from_a_start_without_references);
    return g_test_run();
}
