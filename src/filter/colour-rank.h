/* Erosion and dilation in colour: a pixel takes the whole colour of its darkest or brightest
 * neighbour, so that no new colours appear. */
#pragma once

#include "core/batch.h"
#include "core/parallel.h"
#include "filter/operation.h"

bool st_op_ranks_colours(const StOp *op);

/* `from` has three host batches of one frame: red, green and blue. `to` has three like them. */
void st_rank_colours(const StOp *op, StBatch *const *from, StBatch *const *to, StWorkers *workers);
