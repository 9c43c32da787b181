#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_region_file(data, size, "regions.csv");
    return 0;
}
