/* A build without the Simd feature, and a library with Simd's names, each answer for their own. */

#include <dlfcn.h>

#include <lanekit/hpt.h>
#include <lanekit/simd.h>

#include "host.h"

int main(void) {
    float x[] = {7, 7, 7, 7};
    SimdSynetSoftmax32f(x, 1, 4, 1, x);
    CHECK(strcmp(SimdVersion(), "mock") == 0 && x[0] == 13);
    SimdSetThreadNumber(2);
    CHECK(lk_get_num_threads() == 1 && !dlsym(RTLD_DEFAULT, "SimdRelease"));

    LkTensor t = {x, {LK_DEVICE_CPU, 0}, 1, {LK_DTYPE_FLOAT, 32, 1}, (int64_t[]){2}, NULL, 8};
    CHECK(hpt_softmax(&t, &t, 0) == LK_OK && x[2] == 0.5f && x[3] == 0.5f);
}
