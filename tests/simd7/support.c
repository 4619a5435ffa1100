/*
 * What the build with Simd 7's ABI says of itself and of the machine. The program exits with the
 * number of the first part that goes wrong, or with 0.
 */

#include <stdio.h>
#include <string.h>

#include "declarations.h"

static int starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static int system_knows_frequency(void) {
    char line[256];
    int known = 0;
    FILE *file = fopen("/proc/cpuinfo", "r");
    while (file && fgets(line, sizeof line, file)) {
        known |= starts_with(line, "cpu MHz");
    }
    if (file) {
        fclose(file);
    }
    return known;
}

static int cpu_info(void) {
    return SimdCpuInfo(SimdCpuInfoThreads) >= 1 && SimdCpuInfo(SimdCpuInfoSve) == 0 &&
           SimdCpuInfo(SimdCpuInfoSveSize) == 0 && SimdCpuInfo(SimdCpuInfoHvx) == 0 &&
           (SimdCpuInfo(SimdCpuInfoCurrentFrequency) > 0) == system_knows_frequency() &&
           lk_take_status() == 0;
}

static int unknown_cpu_item(void) {
    return SimdCpuInfo(SimdCpuInfoCurrentFrequency + 1) == 0 &&
           strcmp(lk_last_error(), "SimdCpuInfo: `type` is 17; it must lie in 0 to 16") == 0;
}

static int message_has_plain_name(void) {
    return !SimdSynetInnerProduct32fInit(1, 0, 1, SimdTrue, SimdTrue, SimdTrue,
                                         SimdConvolutionActivationLeakyRelu) &&
           starts_with(lk_last_error(), "SimdSynetInnerProduct32fInit: `N` is 0");
}

int main(void) {
    return !starts_with(SimdVersion(), "7.1.162.lanekit-") ? 1
           : !cpu_info()                                   ? 2
           : !unknown_cpu_item()                           ? 3
           : !message_has_plain_name()                     ? 4
                                                           : 0;
}
