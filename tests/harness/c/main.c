/* Runs the tests of each family, with aligned and with misaligned buffers. */

#include "harness.h"

/* Each is a file in families/ that defines `void test_NAME(void)`. */
#define FAMILIES(X) \
    X(library) X(linear) X(simd_support) X(simd_products) X(simd_inner_product_32f) \
    X(simd_inner_product_16b) X(simd_quantized) X(simd_conversions) X(simd_activations) \
    X(simd_layers) X(simd_reductions) X(mlnet) X(ffm) X(word2vec_kernels) X(word2vec) \
    X(niutensor) X(hpt) X(attention) X(generated)

#define DECLARE(name) void test_##name(void);
FAMILIES(DECLARE)

static void run(const char *name, void (*test)(void)) {
    for (int pass = 0; pass < 2; pass++) {
        misaligned = pass == 1;
        test();
        check_accepted(name);
        release_buffers(name);
    }
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: harness CASES\n", stderr);
        return 2;
    }
    load_cases(argv[1]);
#define RUN(name) run(#name, test_##name);
    FAMILIES(RUN)
    printf("checks %u\n", checks_passed);
    return 0;
}
