/* simd.h: memory, facts about the machine, and settings. */

#include <float.h>
#include <stdlib.h>

#include <lanekit/simd.h>

#include "harness.h"

static void memory(void) {
    unsigned char *block = CALL(SimdAllocate)(100, 4096);
    CHECK(block && (uintptr_t)block % 4096 == 0);
    memset(block - 64, 0, 64 + 100 + 64);
    CALL(SimdFree)(block);
    CHECK(CALL(SimdAlign)(65, 32) == 96);

    const char *isa = CALL(lk_isa)();
    size_t vector_bytes = strcmp(isa, "avx512") == 0     ? 64
                          : strcmp(isa, "avx2") == 0     ? 32
                          : strcmp(isa, "portable") == 0 ? sizeof(void *)
                                                         : 16;
    CHECK(CALL(SimdAlignment)() == vector_bytes);
}

static void machine(void) {
    const char *version = CALL(SimdVersion)();
    CHECK(strstr(version, "6.2.159") == version && strstr(version, CALL(lk_version)()));
    CHECK(CALL(SimdCpuDesc)(SimdCpuDescModel) != NULL);
    for (SimdCpuInfoType type = SimdCpuInfoSockets; type <= SimdCpuInfoRam; type++) {
        CHECK(CALL(SimdCpuInfo)(type) >= 1);
    }
    CHECK(CALL(SimdCpuInfo)(SimdCpuInfoAvx2) == 1 || strcmp(CALL(lk_isa)(), "avx2") != 0);
}

static void threads(void) {
    CALL(SimdSetThreadNumber)(SIZE_MAX);
    CHECK(CALL(SimdGetThreadNumber)() == CALL(SimdCpuInfo)(SimdCpuInfoThreads));
    CHECK(CALL(SimdGetThreadNumber)() == (size_t)CALL(lk_get_num_threads)());
    CALL(SimdSetThreadNumber)(0);
    CHECK(CALL(SimdGetThreadNumber)() == 1);
}

static void fast_mode(SimdBool on) {
    CALL(SimdSetFastMode)(on);
    CHECK(CALL(SimdGetFastMode)() == on);
    volatile float least_normal = FLT_MIN;
    volatile float half = least_normal / 2;
    CHECK((half == 0) == on);
}

void test_simd_support(void) {
    memory();
    machine();
    threads();
    /* valgrind's CPU cannot flush. */
    fast_mode(getenv("UNDER_VALGRIND") ? SimdFalse : SimdTrue);
    fast_mode(SimdFalse);
}
