/* NVIDIA GPUs, through a driver that is loaded on first use. Always compiled: in a build without
 * kernels, or on a machine without a driver, st_gpu_open() fails with the reason.
 *
 * Device addresses are plain pointers that the host must not follow. Any thread may call these. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>

typedef struct StGpu StGpu;
typedef struct StGpuModule StGpuModule;
typedef struct StGpuKernel StGpuKernel;
typedef struct StGpuStream StGpuStream;

typedef struct {
    int ordinal;
    char name[128];
    int capability; /* 90 for 9.0 */
    int multiprocessors;
    size_t memory; /* bytes */
} StGpuInfo;

/* How many cards there are, or 0 with the reason. The first call starts the driver. */
int st_gpu_count(GError **error);

/* A card stays open until the process ends, so only the first call for it is slow. */
StGpu *st_gpu_open(int ordinal, GError **error);
const StGpuInfo *st_gpu_info(const StGpu *gpu);
size_t st_gpu_free_memory(StGpu *gpu);

/* Both fail with ST_ERROR_LIMIT when memory is short. Freeing NULL does nothing. Freeing waits for
 * nothing, so first wait for the streams that use the memory, or the module. */
void *st_gpu_alloc(StGpu *gpu, size_t size, GError **error);
void st_gpu_free(StGpu *gpu, void *memory);
void *st_gpu_alloc_pinned(StGpu *gpu, size_t size, GError **error);
void st_gpu_free_pinned(StGpu *gpu, void *memory);

/* Loads cuda/NAME.cu. Each load has __constant__ symbols of its own, which may hold anything. */
StGpuModule *st_gpu_module_load(StGpu *gpu, const char *name, GError **error);
void st_gpu_module_free(StGpuModule *module);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StGpuModule, st_gpu_module_free)
/* An extern "C" kernel, or a symbol's device address. They live as long as the module. */
StGpuKernel *st_gpu_module_kernel(StGpuModule *module, const char *name, GError **error);
void *st_gpu_module_symbol(StGpuModule *module, const char *name, GError **error);

/* Work on a stream is queued in order, by one thread at a time. A stream keeps its first failure,
 * skips what follows, and reports it from st_gpu_stream_wait(). */
StGpuStream *st_gpu_stream_new(StGpu *gpu, GError **error);
void st_gpu_stream_free(StGpuStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StGpuStream, st_gpu_stream_free)
bool st_gpu_stream_wait(StGpuStream *stream, GError **error);
/* The CUstream, for FFmpeg. */
void *st_gpu_stream_handle(const StGpuStream *stream);

/* Either side may be on the host or on a device. Only pinned host memory overlaps with kernels. */
void st_gpu_copy(StGpuStream *stream, void *to, const void *from, size_t size);
void st_gpu_zero(StGpuStream *stream, void *memory, size_t size);

typedef struct {
    unsigned x, y, z; /* 0 counts as 1 */
} StGpuSize;

/* `arguments` points at each of the kernel's parameters. */
void st_gpu_launch(StGpuStream *stream, StGpuKernel *kernel, StGpuSize grid, StGpuSize block,
                   size_t shared_bytes, void **arguments);
