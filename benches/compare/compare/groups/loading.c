/* usage: loading LIBRARY ENTRY_POINT
 *
 * Prints the microseconds from before dlopen to after a first call. The program needs only libc, so
 * whatever else the library needs is loaded within that time. */

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include <lanekit/hpt.h>
#include <lanekit/mlnet.h>
#include <lanekit/niutensor.h>
#include <lanekit/simd.h>
#include <lanekit/word2vec.h>

#define IS(function) (strcmp(name, #function) == 0)
#define AS(function) ((__typeof__(function) *)entry)

/* Calls the entry point on sixteen twos, and says whether its result is right. */
static int computes(const char *name, void *entry) {
    enum { SIDE = 4, COUNT = SIDE * SIDE };
    const int count = COUNT, step = 1;
    const float one = 1, zero = 0;
    float x[COUNT], y[COUNT] = {0};
    for (int i = 0; i < COUNT; i++) x[i] = 2;
    int64_t shape[] = {COUNT};
    LkTensor in = {x, {LK_DEVICE_CPU, 0}, 1, {LK_DTYPE_FLOAT, 32, 1}, shape, NULL, 0}, out = in;
    out.data = y;

    if (IS(SimdGemm32fNN)) {
        AS(SimdGemm32fNN)(SIDE, SIDE, SIDE, &one, x, SIDE, x, SIDE, &zero, y, SIDE);
        return y[0] == 4 * SIDE;
    }
    if (IS(hpt_softmax)) return AS(hpt_softmax)(&in, &out, 0) == LK_OK && y[0] == one / COUNT;
    if (IS(nts_Div)) return AS(nts_Div)(&in, &in, &out, 0, 0) == LK_OK && y[0] == 1;
    if (IS(DotU)) return AS(DotU)(x, x, COUNT) == 4 * COUNT;
    return IS(w2v_sdot) && AS(w2v_sdot)(&count, x, &step, x, &step) == 4 * COUNT;
}

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    const double start = microseconds();
    void *library = dlopen(argv[1], RTLD_NOW);
    void *entry = library ? dlsym(library, argv[2]) : NULL;
    const int right = entry && computes(argv[2], entry);
    const double end = microseconds();
    if (right)
        printf("%f\n", end - start);
    else
        fprintf(stderr, "%s\n", entry ? "the first call gives a wrong result" : dlerror());
    return !right;
}
