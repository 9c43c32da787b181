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

static void check_order(void *data, int index, int worker) {
    int *latest = data;
    g_assert_cmpint(index, >, latest[worker]);
    latest[worker] = index;
}

/* New threads wake too late for such short tasks, which the caller then takes over. */
static void test_a_workers_indices_rise(void) {
    for (int round = 0; round < 50; round++) {
        g_autoptr(StWorkers) workers = st_workers_new(4);
        st_workers_run(workers, 9, check_order, (int[]){-1, -1, -1, -1});
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/core/workers", test_workers_visit_each_index_once);
    g_test_add_func("/core/borders", test_borders_extend_a_row);
    g_test_add_func("/workers/order", test_a_workers_indices_rise);
    return g_test_run();
}
