#include "source/video/nvdec.h"

#include "source/video/video.h"

#include <dlfcn.h>
#include <ffnvcodec/dynlink_cuda.h>
#include <ffnvcodec/dynlink_nvcuvid.h>

#define CUVID_FUNCTIONS(X)     \
    X(cuvidCreateDecoder)      \
    X(cuvidCreateVideoParser)  \
    X(cuvidDecodePicture)      \
    X(cuvidDestroyDecoder)     \
    X(cuvidDestroyVideoParser) \
    X(cuvidGetDecodeStatus)    \
    X(cuvidMapVideoFrame64)    \
    X(cuvidParseVideoData)     \
    X(cuvidUnmapVideoFrame64)

#define DECLARE_FUNCTION(name) t##name *(name);
static struct { CUVID_FUNCTIONS(DECLARE_FUNCTION) } cuvid;

enum {
    PICTURES_IN_FLIGHT = 4, /* keep the engine busy while an earlier one is copied */
    OUTPUT_SURFACES = 2,
    CHECKED_FRAME = 3,
    TILE_WIDTH = 64,
    TILE_HEIGHT = 4,
};

enum {
    PROFILE_MASK = 0xFF, /* FFmpeg adds flags above it */
    H264_BASELINE = 66,
    H264_MAIN = 77,
    H264_HIGH = 100,
    HEVC_MAIN = 1,
    HEVC_MAIN_10 = 2,
};

typedef struct {
    int surface, packet;
} Picture;

struct StNvdec {
    const StVideo *video;
    StGpuStream *stream;
    StGpuKernel *copy_luma;
    AVBSFContext *to_annex_b;
    AVPacket *packet;
    CUvideoparser parser;
    CUvideodecoder decoder;
    CUVIDEOFORMAT format;

    int first, step, count; /* the frames wanted */
    uint8_t *const *destinations;
    int copied;
    bool failed, found_damage;

    int key, next_packet;
    bool in_leading; /* only leading packets, which may lack references, have followed `key` */
    int pictures_in_packet;
    Picture pending[PICTURES_IN_FLIGHT];
    int pending_count;
};

static void *load_library(G_GNUC_UNUSED void *unused) {
    void *library = dlopen("libnvcuvid.so.1", RTLD_NOW);
#define LOAD_FUNCTION(name) \
    library = library && (cuvid.name = dlsym(library, #name)) ? library : NULL;
    CUVID_FUNCTIONS(LOAD_FUNCTION)
    return library;
}

static bool require(StNvdec *nvdec, bool condition, const char *failure) {
    if (!condition && !nvdec->failed)
        g_debug("NVDEC leaves frames from %d to software: %s", nvdec->first, failure);
    nvdec->failed |= !condition;
    return condition;
}

bool st_nvdec_suits(const StBackend *backend) {
    const StVideo *video = st_backend_video(backend);
    if (!video || video->grey.channel >= 0 || video->packets->changes_headers)
        return false;
    /* The other profiles have tools, such as lossless H.264, that NVDEC accepts and gets wrong. */
    enum AVCodecID codec = video->packets->codec->codec_id;
    int profile = video->profile & PROFILE_MASK;
    if (codec == AV_CODEC_ID_H264)
        return profile == H264_BASELINE || profile == H264_MAIN || profile == H264_HIGH;
    return codec == AV_CODEC_ID_HEVC && (profile == HEVC_MAIN || profile == HEVC_MAIN_10);
}

/* FFmpeg reports monochrome H.264 as 4:2:0, and NVDEC alters its samples. */
static bool is_exact(const StVideo *video, const CUVIDEOFORMAT *format) {
    const StSourceInfo *info = &video->backend.info;
    bool transpose = video->grey.orientation.transpose;
    return format->chroma_format == cudaVideoChromaFormat_420 && format->progressive_sequence &&
           format->bit_depth_luma_minus8 + 8 == info->bit_depth &&
           format->display_area.right - format->display_area.left ==
               (transpose ? info->format.height : info->format.width) &&
           format->display_area.bottom - format->display_area.top ==
               (transpose ? info->format.width : info->format.height);
}

/* Returns the number of surfaces, or 0 to refuse the sequence. */
static int CUDAAPI begin_sequence(void *data, CUVIDEOFORMAT *format) {
    StNvdec *nvdec = data;
    if (!nvdec->decoder && is_exact(nvdec->video, format)) {
        CUVIDDECODECREATEINFO info = {
            .ulWidth = format->coded_width,
            .ulHeight = format->coded_height,
            .ulTargetWidth = format->coded_width,
            .ulTargetHeight = format->coded_height,
            .ulNumDecodeSurfaces = format->min_num_decode_surfaces + PICTURES_IN_FLIGHT,
            .ulNumOutputSurfaces = OUTPUT_SURFACES,
            .CodecType = format->codec,
            .ChromaFormat = format->chroma_format,
            .bitDepthMinus8 = format->bit_depth_luma_minus8,
            .OutputFormat = format->bit_depth_luma_minus8 ? cudaVideoSurfaceFormat_P016
                                                          : cudaVideoSurfaceFormat_NV12,
            .DeinterlaceMode = cudaVideoDeinterlaceMode_Weave,
            .ulCreationFlags = cudaVideoCreate_PreferCUVID,
        };
        if (cuvid.cuvidCreateDecoder(&nvdec->decoder, &info) != CUDA_SUCCESS)
            nvdec->decoder = NULL;
        nvdec->format = *format;
    }
    const CUVIDEOFORMAT *own = &nvdec->format;
    require(nvdec, is_exact(nvdec->video, format), "this kind of stream is not decoded exactly");
    require(nvdec, nvdec->decoder, "the GPU has no decoder for it");
    require(nvdec,
            format->coded_width == own->coded_width && format->coded_height == own->coded_height &&
                format->min_num_decode_surfaces <= own->min_num_decode_surfaces &&
                !memcmp(&format->display_area, &own->display_area, sizeof own->display_area),
            "the stream's format changes");
    return nvdec->failed ? 0 : own->min_num_decode_surfaces + PICTURES_IN_FLIGHT;
}

static uint8_t *destination(const StNvdec *nvdec, int packet) {
    int distance = nvdec->video->packets->items[packet].frame - nvdec->first;
    bool wanted =
        distance >= 0 && distance % nvdec->step == 0 && distance / nvdec->step < nvdec->count;
    return wanted ? nvdec->destinations[distance / nvdec->step] : NULL;
}

static void copy_luma(StNvdec *nvdec, unsigned long long surface, unsigned pitch, uint8_t *to) {
    const StSourceInfo *info = &nvdec->video->backend.info;
    StFormat shown = info->format;
    ptrdiff_t size = (ptrdiff_t)st_sample_size(shown.type);
    StPixelWalk walk =
        st_pixel_walk(nvdec->video->grey.orientation, shown.width, shown.height, size, pitch);
    walk.origin +=
        (ptrdiff_t)nvdec->format.display_area.top * pitch + nvdec->format.display_area.left * size;
    size_t row_stride = st_row_stride(shown);
    void *arguments[] = {
        &surface, &walk, &to, &row_stride, &shown.width, &shown.height, (void *)&info->bit_depth};
    StGpuSize grid = {.x = (shown.width + TILE_WIDTH - 1) / TILE_WIDTH,
                      .y = (shown.height + TILE_HEIGHT - 1) / TILE_HEIGHT};
    st_gpu_launch(nvdec->stream, nvdec->copy_luma, grid,
                  (StGpuSize){.x = TILE_WIDTH, .y = TILE_HEIGHT}, 0, arguments);
    nvdec->copied++;
}

static bool is_sound(StNvdec *nvdec, int surface) {
    CUVIDGETDECODESTATUS status = {0};
    cuvid.cuvidGetDecodeStatus(nvdec->decoder, surface, &status);
    if (status.decodeStatus == cuvidDecodeStatus_InProgress &&
        st_gpu_stream_wait(nvdec->stream, NULL))
        cuvid.cuvidGetDecodeStatus(nvdec->decoder, surface, &status);
    nvdec->found_damage |= status.decodeStatus >= cuvidDecodeStatus_Error;
    return status.decodeStatus == cuvidDecodeStatus_Success;
}

/* Pictures are taken in decoding order, since each one's place is known beforehand. Those that
 * are not wanted are still checked: others may depend on them. */
static void finish_oldest(StNvdec *nvdec) {
    Picture picture = nvdec->pending[0];
    memmove(nvdec->pending, nvdec->pending + 1, --nvdec->pending_count * sizeof picture);
    CUVIDPROCPARAMS options = {.progressive_frame = 1,
                               .output_stream = st_gpu_stream_handle(nvdec->stream)};
    unsigned long long address = 0;
    unsigned pitch = 0;
    CUresult result =
        cuvid.cuvidMapVideoFrame64(nvdec->decoder, picture.surface, &address, &pitch, &options);
    if (!require(nvdec, result == CUDA_SUCCESS, "a picture cannot be mapped"))
        return;
    uint8_t *to = destination(nvdec, picture.packet);
    if (to)
        copy_luma(nvdec, address, pitch, to);
    require(nvdec, is_sound(nvdec, picture.surface), "a picture is damaged");
    cuvid.cuvidUnmapVideoFrame64(nvdec->decoder, address);
}

static bool is_pending(const StNvdec *nvdec, int surface) {
    for (int i = 0; i < nvdec->pending_count; i++)
        if (nvdec->pending[i].surface == surface)
            return true;
    return false;
}

static bool may_fail(const StNvdec *nvdec, int packet) {
    return nvdec->in_leading && packet != nvdec->key && !destination(nvdec, packet);
}

static int CUDAAPI decode_picture(void *data, CUVIDPICPARAMS *parameters) {
    StNvdec *nvdec = data;
    while (nvdec->pending_count == PICTURES_IN_FLIGHT || is_pending(nvdec, parameters->CurrPicIdx))
        finish_oldest(nvdec);
    require(nvdec, nvdec->decoder && !parameters->field_pic_flag, "a picture is no whole frame");
    if (nvdec->failed)
        return 0;
    bool started = cuvid.cuvidDecodePicture(nvdec->decoder, parameters) == CUDA_SUCCESS;
    nvdec->pictures_in_packet += started;
    if (started && !may_fail(nvdec, nvdec->next_packet))
        nvdec->pending[nvdec->pending_count++] =
            (Picture){parameters->CurrPicIdx, nvdec->next_packet};
    return 1;
}

static void parse(StNvdec *nvdec, const uint8_t *bytes, int size, unsigned flags) {
    CUVIDSOURCEDATAPACKET packet = {.flags = flags, .payload = bytes, .payload_size = size};
    require(nvdec, cuvid.cuvidParseVideoData(nvdec->parser, &packet) == CUDA_SUCCESS,
            "parsing fails");
}

static void stop(StNvdec *nvdec) {
    while (nvdec->pending_count > 0)
        finish_oldest(nvdec);
    g_clear_pointer(&nvdec->parser, cuvid.cuvidDestroyVideoParser);
}

static void start(StNvdec *nvdec, int key) {
    stop(nvdec);
    const AVCodecParameters *codec = nvdec->to_annex_b->par_out;
    CUVIDPARSERPARAMS parameters = {
        .CodecType =
            codec->codec_id == AV_CODEC_ID_H264 ? cudaVideoCodec_H264 : cudaVideoCodec_HEVC,
        .ulMaxNumDecodeSurfaces = 1, /* begin_sequence() sets it */
        .pUserData = nvdec,
        .pfnSequenceCallback = begin_sequence,
        .pfnDecodePicture = decode_picture,
    };
    nvdec->key = nvdec->next_packet = key;
    nvdec->in_leading = true;
    require(nvdec, cuvid.cuvidCreateVideoParser(&nvdec->parser, &parameters) == CUDA_SUCCESS,
            "there is no parser");
    if (!nvdec->failed && codec->extradata_size > 0)
        parse(nvdec, codec->extradata, codec->extradata_size, 0);
}

static void feed(StNvdec *nvdec) {
    const StPackets *packets = nvdec->video->packets;
    AVPacket *packet = nvdec->packet;
    int index = nvdec->next_packet;
    nvdec->in_leading &= index == nvdec->key || packets->items[index].leading;
    nvdec->pictures_in_packet = 0;
    if (packets->items[index].size > 0 && st_packets_fetch(packets, index, false, packet) &&
        st_av.av_bsf_send_packet(nvdec->to_annex_b, packet) == 0 &&
        st_av.av_bsf_receive_packet(nvdec->to_annex_b, packet) == 0)
        parse(nvdec, packet->data, packet->size, CUVID_PKT_ENDOFPICTURE);
    st_av.av_packet_unref(packet);
    require(nvdec, nvdec->pictures_in_packet == 1 || may_fail(nvdec, index),
            "a packet gives no picture");
    nvdec->next_packet++;
}

bool st_nvdec_read(StNvdec *nvdec, int first, int step, int count, uint8_t *const *destinations) {
    nvdec->first = first;
    nvdec->step = step;
    nvdec->count = count;
    nvdec->destinations = destinations;
    nvdec->copied = 0;
    nvdec->found_damage = false;
    /* Waiting also makes the GPU's context this thread's. */
    nvdec->failed = !st_gpu_stream_wait(nvdec->stream, NULL);
    for (int i = 0; i < count && !nvdec->failed; i++) {
        const StVideoFrame *frame = &nvdec->video->timeline.frames[first + i * step];
        if (!nvdec->parser || frame->key > nvdec->next_packet)
            start(nvdec, frame->key);
        while (!nvdec->failed && nvdec->next_packet <= frame->packet) {
            feed(nvdec);
            nvdec->failed |= g_cancellable_is_cancelled(g_cancellable_get_current());
        }
    }
    stop(nvdec);
    require(nvdec, nvdec->copied == count, "some have no picture of their own");
    return st_gpu_stream_wait(nvdec->stream, NULL) && !nvdec->failed;
}

/* Compares a frame a few after the first, which builds on predicted ones too. */
static bool matches_software(StNvdec *nvdec, const StSource *source, StGpu *gpu) {
    StBackend *backend = st_source_backend(source);
    const StVideoFrame *frames = nvdec->video->timeline.frames;
    int frame = MIN(CHECKED_FRAME, backend->info.frames - 1);
    while (frame > 0 &&
           (frames[frame].packet < 0 || frames[frame].packet == frames[frame - 1].packet))
        frame--;
    StFormat format = backend->info.format;
    g_autoptr(StBatch) device = st_batch_new(format, 1, gpu, NULL);
    g_autoptr(StBatch) host = st_batch_new(format, 2, NULL, NULL);
    if (!device || !host || !st_nvdec_read(nvdec, frame, 1, 1, &device->pixels))
        return false;
    st_gpu_copy(nvdec->stream, st_batch_row(host, 1, 0), device->pixels, device->frame_stride);
    void *cursor = backend->class->cursor_new(backend, 1, NULL);
    bool same = st_source_fill(source, cursor, frame, host->pixels, host->frames, NULL) &&
                !host->frames[0].damaged;
    backend->class->cursor_free(cursor);
    same = st_gpu_stream_wait(nvdec->stream, NULL) && same;
    for (int y = 0; same && y < format.height; y++)
        same = !memcmp(st_batch_row(host, 0, y), st_batch_row(host, 1, y),
                       format.width << format.type);
    return require(nvdec, same, "its pixels differ from software's");
}

bool st_nvdec_found_damage(const StNvdec *nvdec) {
    return nvdec->found_damage;
}

static bool open_filter(StNvdec *nvdec) {
    const AVCodecParameters *codec = nvdec->video->packets->codec;
    const AVBitStreamFilter *kind = st_av.av_bsf_get_by_name(
        codec->codec_id == AV_CODEC_ID_H264 ? "h264_mp4toannexb" : "hevc_mp4toannexb");
    return kind && st_av.av_bsf_alloc(kind, &nvdec->to_annex_b) == 0 &&
           st_av.avcodec_parameters_copy(nvdec->to_annex_b->par_in, codec) >= 0 &&
           st_av.av_bsf_init(nvdec->to_annex_b) == 0;
}

/* Creating the decoder is slow, so it must not wait until others wait for its frames. */
static bool warm_up(StNvdec *nvdec) {
    nvdec->step = 1;
    start(nvdec, nvdec->video->timeline.frames[0].key);
    if (!nvdec->failed)
        feed(nvdec);
    stop(nvdec);
    return !nvdec->failed;
}

StNvdec *st_nvdec_new(const StSource *source, StGpu *gpu, StGpuModule *frames_module,
                      bool is_first) {
    static GOnce loaded = G_ONCE_INIT;
    if (!g_once(&loaded, load_library, NULL))
        return NULL;
    g_autoptr(StNvdec) nvdec = g_new(StNvdec, 1);
    *nvdec = (StNvdec){
        .video = st_backend_video(st_source_backend(source)),
        .stream = st_gpu_stream_new(gpu, NULL),
        .copy_luma = st_gpu_module_kernel(frames_module, "copy_luma", NULL),
        .packet = st_av.av_packet_alloc(),
    };
    bool usable = nvdec->stream && nvdec->copy_luma && open_filter(nvdec) &&
                  (is_first ? matches_software(nvdec, source, gpu) : warm_up(nvdec));
    return usable ? g_steal_pointer(&nvdec) : NULL;
}

void st_nvdec_free(StNvdec *nvdec) {
    if (!nvdec)
        return;
    st_gpu_stream_free(nvdec->stream);
    if (nvdec->decoder)
        cuvid.cuvidDestroyDecoder(nvdec->decoder);
    st_av.av_bsf_free(&nvdec->to_annex_b);
    st_av_packet_free(nvdec->packet);
    g_free(nvdec);
}
