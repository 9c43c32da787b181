/* What stays still in a movie. */
#pragma once

#include "filter/chain.h"

/* Each pixel's median over up to `frames` frames, spread evenly through the whole movie and
 * filtered by `chain`. Returns one float frame on the host. */
StBatch *st_background_find(StSource *source, const StSettings *settings, const StChain *chain,
                            int frames, GError **error);
