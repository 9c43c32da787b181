/* The text of each CSV layout. Private to the writer. */
#pragma once

#include "results/cell.h"
#include "results/csv.h"
#include "results/drift.h"
#include "results/spool.h"

/* Short text that is copied whole, which is faster than copying its length. */
typedef struct {
    char text[2 * ST_CELL_BYTES];
    int length;
} StFrameText;

typedef struct {
    char id[16]; /* with its comma */
    int id_length, name_length;
    char *name;   /* as a cell */
    int64_t x, y; /* the centre, in ten-thousandths */
    bool is_reference;
} StRegionText;

/* Which columns a file has, and the block that is being printed. */
typedef struct {
    GArray *labels;
    StRegionText *regions;
    bool named, calibrated, drift, references;
    StMotion motion;
    double pixel_size_um, pixel_height_um;
    int um_decimals;
    StFrameText time_source; /* after its comma, or empty */

    const StRowBlock *block;
    const StShift *shifts;     /* beside the rows, with drift */
    const StFrameText *frames; /* "frame,time_s," */
    size_t rows_before;
} StColumns;

enum {
    ST_ROW_BYTES = 640 /* at most, apart from the name */
};

void st_layout_append_header(StLayout layout, const StColumns *columns, GString *header);
/* Its data is the StColumns, and its items are the block's rows. */
StPrinter st_layout_printer(StLayout layout);
