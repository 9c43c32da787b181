/* Something to show while a long stack is being opened. */
#pragma once

#include "core/batch.h"

/* The first page of a TIFF file, or of a folder's first image, without a look at the others. It
 * need not be the movie's first frame. NULL where there is none; opening tells why. */
StBatch *st_glimpse(const char *path);
