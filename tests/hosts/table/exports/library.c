/* lanekit.h, and what simd.h offers besides kernels. Settings are left as they were. */

#include <lanekit/simd.h>

#include "probe.h"

static void static_text(const char *(*function)(void)) {
    const char *result;
    POINTER(result);
    CHECK(strlen(result) < 1000);
}

EXPORT(lk_version, HOT) { static_text(function); }
EXPORT(lk_isa, HOT) { static_text(function); }
EXPORT(lk_last_error, HOT) { static_text(function); }
EXPORT(SimdVersion, HOT) { static_text(function); }

EXPORT(lk_take_status, HOT) { STATUS(); }
EXPORT(lk_get_num_threads, HOT) { VOID(); }
EXPORT(SimdGetThreadNumber, HOT) { VOID(); }
EXPORT(SimdGetFastMode, HOT) { VOID(); }
EXPORT(SimdAlignment, HOT) { NUMBER(0); }
EXPORT(SimdSetFastMode, HOT) { VOID(SimdGetFastMode()); }

EXPORT(lk_set_num_threads, PLAIN) {
    int32_t before = lk_get_num_threads(), threads = choice(3);
    STATUS(count("threads", threads));
    lk_set_num_threads(before);
}

EXPORT(SimdSetThreadNumber, PLAIN) {
    size_t before = SimdGetThreadNumber(), threads = choice(2) ? SIZE_MAX : 0;
    VOID(threads);
    SimdSetThreadNumber(before);
}

EXPORT(SimdCpuDesc, HOT) {
    const char *result;
    POINTER(result, known("type", SimdCpuDescModel));
}

EXPORT(SimdCpuInfo, PLAIN) {
    /* The next is the frequency, which changes. */
    int type = choice(SimdCpuInfoNeon + 1);
    NUMBER(0, known("type", type));
}

static size_t alignment(void) {
    return spoil("align") ? 0 : spoil("align") ? 48 : 64;
}

EXPORT(SimdAlign, HOT) { NUMBER(0, spoil("size") ? SIZE_MAX : 100, alignment()); }

EXPORT(SimdAllocate, PLAIN) {
    size_t bytes = extent(0, 1 << 20);
    char *result;
    POINTER(result, spoil_with(LK_OUT_OF_MEMORY, "cannot allocate") ? SIZE_MAX : bytes,
            alignment());
    memset(result - 64, 1, 64 + bytes + 64);
    SimdFree(result);
}

EXPORT(SimdFree, PLAIN) {
    void *memory = choice(2) ? SimdAllocate(1, 64) : NULL;
    VOID(memory);
}
