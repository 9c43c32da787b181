/* Touching small pages for the first time costs more than reading a frame into them. */
#pragma once

#include <stddef.h>

/* Asks for huge pages behind a fresh allocation, and returns it. NULL passes through. */
void *st_prefer_huge_pages(void *memory, size_t size);
