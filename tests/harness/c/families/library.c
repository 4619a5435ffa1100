/* lanekit.h: the library's own calls and the tensor descriptor. */

#include "harness.h"

static void threads(void) {
    CHECK(CALL(lk_get_num_threads)() == 1);
    CHECK(CALL(lk_set_num_threads)(0) == LK_OK);
    int32_t all = CALL(lk_get_num_threads)();
    CHECK(all >= 1);

    CHECK(CALL(lk_set_num_threads)(-1) == LK_INVALID_ARGUMENT);
    check_refused(LK_INVALID_ARGUMENT, "`threads`");
    CHECK(CALL(lk_take_status)() == LK_OK);
    CHECK(CALL(lk_get_num_threads)() == all);
    CHECK(CALL(lk_set_num_threads)(1) == LK_OK);
}

static void layout(void) {
    CHECK(sizeof(LkTensor) == 48);
    CHECK(offsetof(LkTensor, data) == 0);
    CHECK(offsetof(LkTensor, device) == 8);
    CHECK(offsetof(LkTensor, ndim) == 16);
    CHECK(offsetof(LkTensor, dtype) == 20);
    CHECK(offsetof(LkTensor, shape) == 24);
    CHECK(offsetof(LkTensor, strides) == 32);
    CHECK(offsetof(LkTensor, byte_offset) == 40);
}

void test_library(void) {
    report("isa", CALL(lk_isa)());
    report("version", CALL(lk_version)());
    threads();
    layout();
}
