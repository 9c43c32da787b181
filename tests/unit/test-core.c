#include "core/border.h"
#include "core/parallel.h"

static void count_visit(void *data, int index, int worker) {
    g_assert_cmpint(worker, <, 3);
    g_atomic_int_inc((int *)data + index);
}

static void test_workers_visit_each_index_once(void) {
    g_autoptr(StWorkers) workers = st_workers_new(3);
    for (int count = 0; count < 200; count += 13) {
        int visits[200] = {0};
        st_workers_run(workers, count, count_visit, visits);
        for (int i = 0; i < 200; i++)
            g_assert_cmpint(visits[i], ==, i < count);
    }
}

static void test_borders_extend_a_row(void) {
    const char *expected[] = {
        [ST_BORDER_INSIDE] = ".....abc.....",   [ST_BORDER_REPLICATE] = "aaaaaabcccccc",
        [ST_BORDER_MIRROR] = "babcbabcbabcb",   [ST_BORDER_WRAP] = "bcabcabcabcab",
        [ST_BORDER_CONSTANT] = ".....abc.....",
    };
    for (StBorder border = 0; border < G_N_ELEMENTS(expected); border++)
        for (int x = -5; x < 8; x++)
            g_assert_cmpint(".abc"[st_border_index(border, x, 3) + 1], ==, expected[border][x + 5]);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/core/workers", test_workers_visit_each_index_once);
    g_test_add_func("/core/borders", test_borders_extend_a_row);
    return g_test_run();
}
