/* Square tables of numbers in text files: kernels, and shapes for erosion and dilation. */
#pragma once

#include <glib.h>

/* Returns `width` × `width` numbers by rows, for g_free(). */
float *st_matrix_read(const char *path, int *width, GError **error);
