#include "track/spill.h"

#include "core/error.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

struct StSpill {
    int fd;
    StFramePlan plan;
};

StSpill *st_spill_new(const StFramePlan *plan, GError **error) {
    g_autofree char *path = NULL;
    StSpill spill = {g_file_open_tmp("spiraltrack-XXXXXX", &path, error), *plan};
    if (spill.fd < 0)
        return NULL;
    unlink(path);
    return g_memdup2(&spill, sizeof spill);
}

void st_spill_free(StSpill *spill) {
    if (spill)
        close(spill->fd);
    g_free(spill);
}

typedef ssize_t (*Transfer)(int fd, const struct iovec *parts, int count, off_t offset);

/* A frame's record is its information, its rows and its warps. */
static bool transfer(const StSpill *spill, Transfer how, const StRows *block, int frame, int index,
                     GError **error) {
    size_t count = (size_t)block->region_count, first = (size_t)frame * count;
    struct iovec parts[] = {
        {&block->frames[frame], sizeof(StFrameInfo)},
        {block->rows + first, count * sizeof(StRow)},
        {block->warps ? block->warps + first : NULL, block->warps ? count * sizeof(StWarp) : 0}};
    ssize_t size = (ssize_t)(parts[0].iov_len + parts[1].iov_len + parts[2].iov_len);
    errno = ENOSPC; /* what a short write means */
    if (how(spill->fd, parts, G_N_ELEMENTS(parts),
            size * ((index - spill->plan.first) / spill->plan.step)) == size)
        return true;
    return st_fail(error, ST_ERROR_OUTPUT,
                   _("Cannot keep the rows before the reference in “%s”: %s"), g_get_tmp_dir(),
                   g_strerror(errno));
}

bool st_spill_write(StSpill *spill, const StRows *block, GError **error) {
    for (int frame = 0; frame < block->frame_count; frame++)
        if (!transfer(spill, pwritev, block, frame, block->frames[frame].index, error))
            return false;
    return true;
}

bool st_spill_read(StSpill *spill, int first, StRows *block, GError **error) {
    for (int frame = 0; frame < block->frame_count; frame++)
        if (!transfer(spill, preadv, block, frame, first + frame * spill->plan.step, error))
            return false;
    return true;
}
