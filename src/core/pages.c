#include "core/pages.h"

#include <stdint.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20
};

void *st_prefer_huge_pages(void *memory, size_t size) {
    size_t before = -(uintptr_t)memory % HUGE_PAGE_BYTES;
    size_t pages = memory && size > before ? (size - before) / HUGE_PAGE_BYTES : 0;
    if (pages > 0)
        madvise((char *)memory + before, pages * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    return memory;
}
