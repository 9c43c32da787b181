/* summary.csv: a row for each movie, or for each number measured in it. */
#include "core/output.h"
#include "plate/movie.h"
#include "results/cell.h"

#define HEADER                                                                                     \
    "name,input,result,frames,regions,ok_share,regions_from,match,measure,subject,quantity,value," \
    "low,high,unit,message\n"
#define EMPTY_MIDDLE ",,,,,,,,,,,,"

static void add_text(GString *row, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1), *cell = st_cell_quote(valid);
    g_string_append_printf(row, "%s,", cell);
}

static void add_number(GString *row, double value) {
    char cell[ST_CELL_BYTES];
    g_string_append_len(row, cell, st_put_number(cell, value) - cell);
    g_string_append_c(row, ',');
}

static void add_row(GStrvBuilder *rows, const StPlateFacts *facts, const char *measure,
                    const StFinding *finding) {
    g_autoptr(GString) row = g_string_new(NULL);
    g_string_append_printf(row, "%d,%d,", facts->run.frames_done, facts->regions);
    add_number(row, (double)facts->run.ok_rows / (double)facts->run.rows);
    add_text(row, facts->regions_from);
    add_number(row, round(facts->match * 1000) / 1000);
    add_text(row, measure);
    add_text(row, finding->subject);
    add_text(row, finding->quantity);
    add_number(row, finding->value);
    add_number(row, finding->low);
    add_number(row, finding->high);
    add_text(row, finding->unit);
    g_strv_builder_add(rows, row->str);
}

void st_plate_summary_add(GStrvBuilder *rows, const StPlateFacts *facts, const char *measure,
                          const StMeasurement *measurement) {
    const GArray *findings = measurement ? st_measurement_findings(measurement) : NULL;
    if (!findings || !findings->len)
        add_row(rows, facts, measure, &(StFinding){.value = NAN, .low = NAN, .high = NAN});
    for (unsigned i = 0; findings && i < findings->len; i++)
        add_row(rows, facts, measure, &g_array_index(findings, StFinding, i));
}

bool st_plate_summary_write(const StPlate *plate, const char *const *inputs, GError **error) {
    g_autoptr(GString) text = g_string_new(HEADER);
    for (unsigned i = 0; i < plate->movies->len; i++) {
        const StPlateMovie *movie = plate->movies->pdata[i];
        const char *const nothing[] = {EMPTY_MIDDLE, NULL};
        const char *const *middle = movie->summary ? (const char *const *)movie->summary : nothing;
        for (bool failed = movie->state == ST_MOVIE_FAILED; *middle; middle++) {
            add_text(text, movie->name);
            add_text(text, movie->input);
            add_text(text, failed ? "failed" : "done");
            g_string_append(text, *middle);
            add_text(text, failed ? movie->message : NULL);
            text->str[text->len - 1] = '\n';
        }
    }
    g_autofree char *path = g_build_filename(plate->options->folder, ST_PLATE_SUMMARY ".csv", NULL);
    return st_output_save(path, inputs, text->str, text->len, error);
}
