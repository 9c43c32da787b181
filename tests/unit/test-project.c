#include "project/project.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

static void test_version_1_opens(void) {
    const char *path = g_test_get_filename(G_TEST_DIST, "../projects/version-1.spiraltrack", NULL);
    g_autofree char *json = NULL;
    size_t size;
    g_assert_true(g_file_get_contents(path, &json, &size, NULL));
    g_autoptr(StProject) project = st_project_from_json(json, size, "/lab/runs", NULL);
    g_autofree char *command = st_project_command(project, "out.csv");
    g_assert_cmpstr(
        command, ==,
        "spiraltrack track '/lab/movies/well A1.tif' --roi=-4,20,32,24 --ellipse 60,40,21,15 "
        "--name '細胞' --start 6 --manual '10:71.25,48 20:75,50.5' --polygon '9.5,9.5 39.5,9.5 "
        "39.5,29.5 9.5,29.5 / 19.5,14.5 29.5,14.5 29.5,24.5 19.5,24.5' --channel 1 --slice max "
        "--position 2 --pixel-size 0.16um --interval 300s --frames 2:40:2 --filter "
        "median=3,subtract=/lab/runs/dark.tif --border mirror --mask /lab/runs/mask.png "
        "--mask-label 3 --reference 4:8 --radius 24 --subpixel none --template fixed "
        "--min-score 0.6 --motion rigid --drift '0,細胞' -o out.csv");

    g_autofree char *saved = st_project_to_json(project, "/lab/runs", NULL);
    g_assert_cmpstr(strstr(saved, "\"movie\""), ==, strstr(json, "\"movie\""));
}

static void test_a_shell_reads_the_command_back(void) {
    const char *name = "it's $(a) `b` \"c\" \\ ~ *;\n!d", *movie = "-a b.tif";
    g_autoptr(StProject) project = st_project_new();
    st_project_set_inputs(project, (const char *[]){movie, NULL});
    StRegion *region = st_region_new(ST_SHAPE_RECTANGLE, (StRect){1, 2, 30, 40});
    region->name = g_strdup(name);
    g_ptr_array_add(project->regions, region);
    g_autofree char *command = st_project_command(project, NULL);
    g_autofree char *script =
        g_strconcat("spiraltrack() { printf '<%s>' \"$@\"; }; ", command, NULL);
    const char *arguments[] = {"/bin/sh", "-c", script, NULL};
    g_autofree char *words = NULL;
    g_spawn_sync(NULL, (char **)arguments, NULL, 0, NULL, NULL, &words, NULL, NULL, NULL);
    g_autofree char *expected =
        g_strdup_printf("<track><./%s><--roi><1,2,30,40><--name><%s>", movie, name);
    g_assert_cmpstr(words, ==, expected);
}

/* From a linked folder, ".." is not the folder that holds the link. */
static void test_paths_survive_a_linked_folder(void) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *before = g_get_current_dir();
    g_assert_cmpint(chdir(folder), ==, 0);
    g_assert_cmpint(g_mkdir_with_parents("deep/down", 0700) + symlink("deep/down", "link"), ==, 0);
    g_assert_true(g_file_set_contents("movie.tif", "pixels", -1, NULL));
    g_autoptr(StProject) project = st_project_new();
    st_project_set_inputs(project, (const char *[]){"movie.tif", NULL});
    g_assert_true(st_project_save(project, "link/run.json", NULL));
    g_assert_false(st_project_save(project, "movie.tif", NULL));

    g_assert_true(st_project_is_file("link/run.json") && !st_project_is_file("movie.tif"));
    g_autoptr(StProject) loaded = st_project_load("link/run.json", NULL);
    g_autofree char *content = NULL;
    g_file_get_contents(loaded->inputs[0], &content, NULL, NULL);
    g_assert_cmpstr(content, ==, "pixels");
    const char *made[] = {"link/run.json", "link", "deep/down", "deep", "movie.tif"};
    for (size_t i = 0; i < G_N_ELEMENTS(made); i++)
        g_assert_cmpint(g_remove(made[i]), ==, 0);
    g_assert_cmpint(chdir(before) + rmdir(folder), ==, 0);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/project/version-1", test_version_1_opens);
    g_test_add_func("/project/shell", test_a_shell_reads_the_command_back);
    g_test_add_func("/project/links", test_paths_survive_a_linked_folder);
    return g_test_run();
}
