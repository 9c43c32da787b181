#include "cpu/level.h"

#include <glib.h>

const char *const ST_CPU_NAME(st_cpu_name) = G_STRINGIFY(ST_CPU_SUFFIX);
