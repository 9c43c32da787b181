/* For builds without NVDEC's headers: software decodes everything. */
#include "source/video/nvdec.h"

bool st_nvdec_suits(G_GNUC_UNUSED const StBackend *backend) {
    return false;
}

StNvdec *st_nvdec_new(G_GNUC_UNUSED const StSource *source, G_GNUC_UNUSED StGpu *gpu,
                      G_GNUC_UNUSED StGpuModule *frames_module, G_GNUC_UNUSED bool is_first) {
    return NULL;
}

void st_nvdec_free(G_GNUC_UNUSED StNvdec *nvdec) {
}

bool st_nvdec_read(G_GNUC_UNUSED StNvdec *nvdec, G_GNUC_UNUSED int first, G_GNUC_UNUSED int step,
                   G_GNUC_UNUSED int count, G_GNUC_UNUSED uint8_t *const *destinations) {
    return false;
}

bool st_nvdec_found_damage(G_GNUC_UNUSED const StNvdec *nvdec) {
    return false;
}
