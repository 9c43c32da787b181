#include "core/table.h"

#include <string.h>

static StTable *open_text(const char *text, GError **error) {
    g_autoptr(GInputStream) stream = g_memory_input_stream_new_from_data(text, -1, NULL);
    return st_table_new(stream, "t.csv", (const char *[]){"x", "track_id|id", NULL}, error);
}

/* Each row as "id=x;", then any error. */
static char *summarise(const char *text) {
    GString *summary = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(StTable) table = open_text(text, &error);
    int id;
    double x;
    while (table && st_table_next(table, &error) &&
           st_table_int(table, st_table_column(table, "track_id|id"), &id, &error) &&
           st_table_number(table, st_table_column(table, "x"), &x, &error))
        g_string_append_printf(summary, "%d=%g;", id, x);
    return g_string_free(g_string_append(summary, error ? error->message : ""), false);
}

static void test_dialects_agree(void) {
    const char *texts[] = {
        "track_id,x\n0,1.5\n1,-2.125\n",
        "\uFEFFX;Track ID\r\n1,5;0\r\n-2,125;1",
        "id\tx (px)\r0\t1,5\r1\t-2,125\r",
        "A 5\" wafer, x\n\n,\n id , x ,\n\n0 , 1.5 ,\n,,\n# done\n1.0,−2.125\n\n",
        "sep=;\n\"id\";\"x\"\n\"0\";\"1.5e0\"\n\"1\";\"-2.125\"\n",
        "id,x\n-,[px]\n0,1.5\n1,-2.125\n",
        "id,note,x\n0,\"a,\n\"\"b\"\"\",\"1,5\"\n1,,\"-2,125\"\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autofree char *summary = summarise(texts[i]);
        g_assert_cmpstr(summary, ==, "0=1.5;1=-2.125;");
    }
}

static void test_errors_give_the_line(void) {
    const char *cases[][2] = {
        {"id,x\n\n0,abc\n", "line 3: “abc” in column “x” is not a number"},
        {"id,n,x\r\n0,\"a\r\nb\",1\r\n1.5,,1\r\n", "line 4: Column “id” needs a whole number"},
        {"id,x\n0,1,5\n", "line 2: The row has 3 cells"},
        {"id,x\n0,1\n1,\"2\n2,3\n", "line 3: A quote is not closed"},
        {"id,x\n0,\"1,234\"\n", "line 2: “1,234” in column “x” could hold thousands"},
        {"id;x\n0;1.234\n", "could hold thousands"},
        {"title\nid,x (µm)\n", "line 2: The header has no column “x”"},
        {"id,x\n-,µm\n0,1\n", "line 2"},
        {"id,x,X\n", "Two columns"},
        {"0,1\n", "no header row with the columns x,track_id"},
        {"", "no header row"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *summary = summarise(cases[i][0]);
        if (!strstr(summary, cases[i][1]))
            g_assert_cmpstr(summary, ==, cases[i][1]);
    }
}

/* Long enough for rows, quotes and CR LF pairs to straddle the reader's refills. */
static void test_numbers_equal_strtod_in_a_long_file(void) {
    g_autoptr(GString) text = g_string_new("id,x\r\n");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const int rows = 300000;
    for (int i = 0; i < rows; i++)
        g_string_append_printf(text, i % 7 ? "%d,%.*f\r\n" : "%d,\"%.*f\"\r\n", i, i % 17,
                               g_rand_double_range(random, -5000, 5000));
    g_string_append(text, "0,x\r\n");
    g_autoptr(StTable) table = open_text(text->str, NULL);
    double x;
    for (int i = 0, id; i < rows; i++) {
        g_assert_true(st_table_next(table, NULL) && st_table_int(table, 0, &id, NULL));
        g_assert_true(st_table_number(table, 1, &x, NULL));
        g_assert_cmpint(id, ==, i);
        g_assert_cmpfloat(x, ==, g_ascii_strtod(st_table_text(table, 1), NULL));
    }
    g_autoptr(GError) error = NULL;
    g_assert_true(st_table_next(table, NULL) && !st_table_number(table, 1, &x, &error));
    g_assert_nonnull(strstr(error->message, "line 300002:"));
}

static void test_labels_come_back_and_are_no_formulas(void) {
    const char *labels[] = {"=1+1", "'=1", " @a ", "-3", "it's", "a,\"b\";\nc", "細胞", "\tx"};
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        g_autoptr(GString) text = g_string_new("id,x\n0,");
        st_table_append_label(text, labels[i]);
        g_autoptr(StTable) table = open_text(text->str, NULL);
        g_assert_true(st_table_next(table, NULL));
        g_assert_null(strchr("=+-@\t ", *st_table_text(table, 1)));
        g_autofree char *label = st_table_dup_label(table, 1);
        g_assert_cmpstr(label, ==, labels[i]);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/table/dialects", test_dialects_agree);
    g_test_add_func("/table/errors", test_errors_give_the_line);
    g_test_add_func("/table/long", test_numbers_equal_strtod_in_a_long_file);
    g_test_add_func("/table/labels", test_labels_come_back_and_are_no_formulas);
    return g_test_run();
}
