/* simd.h */

#include <float.h>

#include <lanekit/simd.h>

#include "harness.h"

static void gemm(const Case *c, __typeof__(SimdGemm32fNN) *function) {
    float alpha = real(c, "alpha"), beta = real(c, "beta");
    function(integer(c, "M"), integer(c, "N"), integer(c, "K"), &alpha, array(c, "A"),
             integer(c, "lda"), array(c, "B"), integer(c, "ldb"), &beta, array(c, "C"),
             integer(c, "ldc"));
}

static void gemm_nn(const Case *c) { gemm(c, CALL(SimdGemm32fNN)); }
static void gemm_nt(const Case *c) { gemm(c, CALL(SimdGemm32fNT)); }

static void inner_product(const Case *c) {
    void *context = CALL(SimdSynetInnerProduct32fInit)(
        integer(c, "batch"), integer(c, "input"), integer(c, "output"), integer(c, "transpose"),
        integer(c, "activation"));
    SimdBool internal = SimdFalse;
    CALL(SimdSynetInnerProduct32fSetParams)(context, array(c, "weight"), &internal,
                                            array(c, "bias"), array(c, "params"));
    CHECK(internal == SimdTrue);
    CHECK(CALL(SimdSynetInnerProduct32fInternalBufferSize)(context) >= length(c, "weight"));
    CALL(SimdSynetInnerProduct32fForward)(context, array(c, "src"), array(c, "dst"));
    CALL(SimdRelease)(context);
}

static void layer(const Case *c) {
    CALL(SimdSynetInnerProductLayerForward)(array(c, "src"), array(c, "weight"), array(c, "bias"),
                                            integer(c, "count"), integer(c, "size"),
                                            array(c, "dst"));
}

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

static void refusal(void) {
    const float *ones = PLACE(float, 1, 1, 1, 1);
    float *product = blank(2, sizeof *product);
    CALL(SimdGemm32fNN)(2, 1, 2, ones, ones, 1, ones, 1, ones, product, 1);
    check_refused(LK_INVALID_ARGUMENT, "`lda`");
    CHECK(is_blank(product, 2 * sizeof *product));

    CHECK(CALL(SimdSynetInnerProduct32fInit)(1, 1, 1, SimdFalse, -1) == NULL);
    check_refused(LK_INVALID_ARGUMENT, "`activation`");
}

void test_simd(void) {
    replay("SimdGemm32fNN", gemm_nn);
    replay("SimdGemm32fNT", gemm_nt);
    replay("SimdSynetInnerProduct32fForward", inner_product);
    replay("SimdSynetInnerProductLayerForward", layer);
    memory();
    machine();
    threads();
    fast_mode(SimdTrue);
    fast_mode(SimdFalse);
    refusal();
}
