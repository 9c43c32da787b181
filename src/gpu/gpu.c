#include "gpu/gpu.h"

#include "config.h"
#include "core/error.h"
#include "core/limits.h"
#include "gpu/spares.h"

#include <dlfcn.h>

/* The part of the driver's stable ABI that we use. Declaring it here lets the host code build
 * where the CUDA toolkit is absent. */
#define DRIVER_FUNCTIONS(X)                                                               \
    X(cuInit, unsigned)                                                                   \
    X(cuGetErrorString, int, const char **)                                               \
    X(cuDeviceGetCount, int *)                                                            \
    X(cuDeviceGet, int *, int)                                                            \
    X(cuDeviceGetName, char *, int, int)                                                  \
    X(cuDeviceGetAttribute, int *, int, int)                                              \
    X(cuDeviceTotalMem_v2, size_t *, int)                                                 \
    X(cuDevicePrimaryCtxRetain, void **, int)                                             \
    X(cuCtxSetCurrent, void *)                                                            \
    X(cuMemGetInfo_v2, size_t *, size_t *)                                                \
    X(cuMemAlloc_v2, void **, size_t)                                                     \
    X(cuMemFree_v2, void *)                                                               \
    X(cuMemHostAlloc, void **, size_t, unsigned)                                          \
    X(cuMemFreeHost, void *)                                                              \
    X(cuMemcpyAsync, void *, const void *, size_t, void *)                                \
    X(cuMemsetD8Async, void *, unsigned char, size_t, void *)                             \
    X(cuModuleLoadData, void **, const void *)                                            \
    X(cuModuleUnload, void *)                                                             \
    X(cuModuleGetFunction, void **, void *, const char *)                                 \
    X(cuModuleGetGlobal_v2, void **, size_t *, void *, const char *)                      \
    X(cuFuncSetAttribute, void *, int, int)                                               \
    X(cuStreamCreate, void **, unsigned)                                                  \
    X(cuStreamDestroy_v2, void *)                                                         \
    X(cuStreamSynchronize, void *)                                                        \
    X(cuLaunchKernel, void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
      unsigned, void *, void **, void **)

enum {
    CU_ERROR_OUT_OF_MEMORY = 2,
    CU_ATTRIBUTE_MULTIPROCESSORS = 16,
    CU_ATTRIBUTE_MAJOR = 75,
    CU_ATTRIBUTE_MINOR = 76,
    CU_FUNCTION_MAX_DYNAMIC_SHARED = 8,
    CU_HOST_ALLOC_PORTABLE = 1,
    CU_STREAM_NON_BLOCKING = 1,
    DEFAULT_SHARED_LIMIT = 48 * 1024,
    OLDEST_CAPABILITY = 75,
};

#define DECLARE_FUNCTION(name, ...) int (*(name))(__VA_ARGS__);
static struct { DRIVER_FUNCTIONS(DECLARE_FUNCTION) } driver;

#define DECLARE_FATBIN(name) extern const unsigned long long st_fatbin_##name[];
#define LIST_FATBIN(name) {#name, st_fatbin_##name},
ST_CUDA_MODULES(DECLARE_FATBIN)
static const struct {
    const char *name;
    const void *image;
} fatbins[] = {ST_CUDA_MODULES(LIST_FATBIN){NULL, NULL}};

/* What a card keeps between jobs. A small allocation takes a page of the driver's all the same. */
enum {
    SPARE_DEVICE_BYTES = 512 << 20,
    SPARE_PINNED_BYTES = 128 << 20,
    LEAST_WEIGHT_BYTES = 256 << 10,
    SPARE_MODULES = 64,
    SPARE_STREAMS = 128,
};

typedef struct {
    int (*allocate)(void **memory, size_t size);
    StSpares spares; /* by size */
    GMutex lock;
    GHashTable *sizes; /* of the allocations in use */
} Heap;

struct StGpu {
    StGpuInfo info;
    void *context;
    Heap device, pinned;
    StSpares modules, streams;
};

struct StGpuModule {
    StGpu *gpu;
    void *handle;
    size_t fatbin;
};

struct StGpuStream {
    StGpu *gpu;
    void *handle;
    int failure;
};

static bool check(int result, GError **error) {
    if (result == 0)
        return true;
    const char *text = NULL;
    driver.cuGetErrorString(result, &text);
    return st_fail(error, result == CU_ERROR_OUT_OF_MEMORY ? ST_ERROR_LIMIT : ST_ERROR_DEVICE,
                   _("The NVIDIA driver reports: %s (error %d)"), text ? text : "", result);
}

static bool start_driver(GError **error) {
    if (!ST_HAVE_CUDA)
        return st_fail(error, ST_ERROR_DEVICE, _("This build of Spiraltrack has no CUDA kernels"));
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return st_fail(error, ST_ERROR_DEVICE, _("No NVIDIA driver was found (%s)"), dlerror());
#define LOAD_FUNCTION(name, ...)                                                               \
    if (!(driver.name = dlsym(library, #name)))                                                \
        return st_fail(error, ST_ERROR_DEVICE, _("The NVIDIA driver is too old: it lacks %s"), \
                       #name);
    DRIVER_FUNCTIONS(LOAD_FUNCTION)
    return check(driver.cuInit(0), error);
}

int st_gpu_count(GError **error) {
    static gsize started;
    static GError *failure;
    static int count;
    if (g_once_init_enter(&started)) {
        if (start_driver(&failure) && check(driver.cuDeviceGetCount(&count), &failure) && !count)
            g_set_error(&failure, ST_ERROR, ST_ERROR_DEVICE, _("No NVIDIA GPU was found"));
        g_once_init_leave(&started, 1);
    }
    if (failure)
        g_propagate_error(error, g_error_copy(failure));
    return MIN(count, ST_MAX_GPUS);
}

static int allocate_pinned(void **memory, size_t size) {
    return driver.cuMemHostAlloc(memory, size, CU_HOST_ALLOC_PORTABLE);
}

static void release_device(void *memory) {
    driver.cuMemFree_v2(memory);
}

static void release_pinned(void *memory) {
    driver.cuMemFreeHost(memory);
}

static void release_module(void *module) {
    driver.cuModuleUnload(module);
}

static void release_stream(void *stream) {
    driver.cuStreamDestroy_v2(stream);
}

static void prepare_spares(StGpu *gpu) {
    gpu->device = (Heap){driver.cuMemAlloc_v2,
                         {.limit = SPARE_DEVICE_BYTES, .release = release_device},
                         .sizes = g_hash_table_new(NULL, NULL)};
    gpu->pinned = (Heap){allocate_pinned,
                         {.limit = SPARE_PINNED_BYTES, .release = release_pinned},
                         .sizes = g_hash_table_new(NULL, NULL)};
    gpu->modules = (StSpares){.limit = SPARE_MODULES, .release = release_module};
    gpu->streams = (StSpares){.limit = SPARE_STREAMS, .release = release_stream};
}

static bool open_card(StGpu *gpu, int ordinal, GError **error) {
    StGpuInfo *info = &gpu->info;
    int device = 0, major = 0, minor = 0;
    if (!check(driver.cuDeviceGet(&device, ordinal), error))
        return false;
    driver.cuDeviceGetName(info->name, sizeof info->name, device);
    driver.cuDeviceGetAttribute(&major, CU_ATTRIBUTE_MAJOR, device);
    driver.cuDeviceGetAttribute(&minor, CU_ATTRIBUTE_MINOR, device);
    driver.cuDeviceGetAttribute(&info->multiprocessors, CU_ATTRIBUTE_MULTIPROCESSORS, device);
    driver.cuDeviceTotalMem_v2(&info->memory, device);
    info->ordinal = ordinal;
    info->capability = 10 * major + minor;
    if (info->capability < OLDEST_CAPABILITY)
        return st_fail(error, ST_ERROR_DEVICE,
                       _("%s has compute capability %d.%d; Spiraltrack needs 7.5 or more"),
                       info->name, major, minor);
    if (!check(driver.cuDevicePrimaryCtxRetain(&gpu->context, device), error))
        return false;
    prepare_spares(gpu);
    return true;
}

StGpu *st_gpu_open(int ordinal, GError **error) {
    static StGpu gpus[ST_MAX_GPUS];
    static GMutex lock;
    int count = st_gpu_count(error);
    if (count == 0)
        return NULL;
    if (ordinal < 0 || ordinal >= count) {
        g_set_error(error, ST_ERROR, ST_ERROR_DEVICE,
                    _("There is no GPU %d: the cards are numbered 0 to %d"), ordinal, count - 1);
        return NULL;
    }
    StGpu *gpu = &gpus[ordinal];
    g_mutex_lock(&lock);
    bool opened = gpu->context || open_card(gpu, ordinal, error);
    g_mutex_unlock(&lock);
    return opened ? gpu : NULL;
}

const StGpuInfo *st_gpu_info(const StGpu *gpu) {
    return &gpu->info;
}

static void enter(const StGpu *gpu) {
    driver.cuCtxSetCurrent(gpu->context);
}

size_t st_gpu_free_memory(StGpu *gpu) {
    size_t available = 0, total = 0;
    enter(gpu);
    driver.cuMemGetInfo_v2(&available, &total);
    return available + st_spares_weight(&gpu->device.spares);
}

static void *allocate(const StGpu *gpu, Heap *heap, size_t size, GError **error) {
    enter(gpu);
    void *memory = st_spares_take(&heap->spares, size);
    int result = memory ? 0 : heap->allocate(&memory, MAX(size, 1));
    if (result == CU_ERROR_OUT_OF_MEMORY && st_spares_release(&heap->spares))
        result = heap->allocate(&memory, MAX(size, 1));
    if (!check(result, error))
        return NULL;
    g_mutex_lock(&heap->lock);
    g_hash_table_insert(heap->sizes, memory, GSIZE_TO_POINTER(size));
    g_mutex_unlock(&heap->lock);
    return memory;
}

static void give_back(const StGpu *gpu, Heap *heap, void *memory) {
    void *value = NULL;
    g_mutex_lock(&heap->lock);
    g_hash_table_steal_extended(heap->sizes, memory, NULL, &value);
    g_mutex_unlock(&heap->lock);
    size_t size = GPOINTER_TO_SIZE(value);
    enter(gpu);
    st_spares_keep(&heap->spares, memory, size, MAX(size, LEAST_WEIGHT_BYTES));
}

void *st_gpu_alloc(StGpu *gpu, size_t size, GError **error) {
    return allocate(gpu, &gpu->device, size, error);
}

void st_gpu_free(StGpu *gpu, void *memory) {
    if (memory)
        give_back(gpu, &gpu->device, memory);
}

void *st_gpu_alloc_pinned(StGpu *gpu, size_t size, GError **error) {
    return allocate(gpu, &gpu->pinned, size, error);
}

void st_gpu_free_pinned(StGpu *gpu, void *memory) {
    if (memory)
        give_back(gpu, &gpu->pinned, memory);
}

StGpuModule *st_gpu_module_load(StGpu *gpu, const char *name, GError **error) {
    size_t index = 0;
    while (fatbins[index].name && !g_str_equal(fatbins[index].name, name))
        index++;
    StGpuModule module = {gpu, st_spares_take(&gpu->modules, index), index};
    enter(gpu);
    if (!module.handle &&
        !check(driver.cuModuleLoadData(&module.handle, fatbins[index].image), error))
        return NULL;
    return g_memdup2(&module, sizeof module);
}

void st_gpu_module_free(StGpuModule *module) {
    if (!module)
        return;
    enter(module->gpu);
    st_spares_keep(&module->gpu->modules, module->handle, module->fatbin, 1);
    g_free(module);
}

StGpuKernel *st_gpu_module_kernel(StGpuModule *module, const char *name, GError **error) {
    void *kernel = NULL;
    enter(module->gpu);
    return check(driver.cuModuleGetFunction(&kernel, module->handle, name), error) ? kernel : NULL;
}

void *st_gpu_module_symbol(StGpuModule *module, const char *name, GError **error) {
    void *address = NULL;
    enter(module->gpu);
    int result = driver.cuModuleGetGlobal_v2(&address, NULL, module->handle, name);
    return check(result, error) ? address : NULL;
}

StGpuStream *st_gpu_stream_new(StGpu *gpu, GError **error) {
    StGpuStream stream = {.gpu = gpu, .handle = st_spares_take(&gpu->streams, 0)};
    enter(gpu);
    if (!stream.handle &&
        !check(driver.cuStreamCreate(&stream.handle, CU_STREAM_NON_BLOCKING), error))
        return NULL;
    return g_memdup2(&stream, sizeof stream);
}

void st_gpu_stream_free(StGpuStream *stream) {
    if (!stream)
        return;
    st_gpu_stream_wait(stream, NULL);
    st_spares_keep(&stream->gpu->streams, stream->handle, 0, 1);
    g_free(stream);
}

bool st_gpu_stream_wait(StGpuStream *stream, GError **error) {
    enter(stream->gpu);
    int result = driver.cuStreamSynchronize(stream->handle);
    if (!stream->failure)
        stream->failure = result;
    return check(stream->failure, error);
}

void *st_gpu_stream_handle(const StGpuStream *stream) {
    return stream->handle;
}

void st_gpu_copy(StGpuStream *stream, void *to, const void *from, size_t size) {
    enter(stream->gpu);
    if (!stream->failure && size)
        stream->failure = driver.cuMemcpyAsync(to, from, size, stream->handle);
}

void st_gpu_zero(StGpuStream *stream, void *memory, size_t size) {
    enter(stream->gpu);
    if (!stream->failure && size)
        stream->failure = driver.cuMemsetD8Async(memory, 0, size, stream->handle);
}

void st_gpu_launch(StGpuStream *stream, StGpuKernel *kernel, StGpuSize grid, StGpuSize block,
                   size_t shared_bytes, void **arguments) {
    enter(stream->gpu);
    if (!stream->failure && shared_bytes > DEFAULT_SHARED_LIMIT)
        stream->failure =
            driver.cuFuncSetAttribute(kernel, CU_FUNCTION_MAX_DYNAMIC_SHARED, (int)shared_bytes);
    if (!stream->failure)
        stream->failure =
            driver.cuLaunchKernel(kernel, MAX(grid.x, 1), MAX(grid.y, 1), MAX(grid.z, 1),
                                  MAX(block.x, 1), MAX(block.y, 1), MAX(block.z, 1),
                                  (unsigned)shared_bytes, stream->handle, arguments, NULL);
}
