/* hpt.h */

#include <lanekit/hpt.h>

#include "harness.h"

static void check_axis_refused(LkStatus status) {
    CHECK(status == LK_INVALID_ARGUMENT);
    check_refused(LK_INVALID_ARGUMENT, "`axis`");
}

static void refusals(void) {
    LkTensor *in = vector(PLACE(float, 1, 2), 2), *out = vector(blank(2, sizeof(float)), 2);
    /* This axis would be valid if it were cut to 32 bits. */
    int64_t axis = INT64_C(1) << 32;
    check_axis_refused(CALL(hpt_softmax)(in, out, axis));
    check_axis_refused(CALL(hpt_log_softmax)(in, out, axis));
    check_axis_refused(CALL(hpt_softmax_backward)(in, in, out, axis));
    check_axis_refused(CALL(hpt_log_softmax_backward)(in, in, out, axis));
    CHECK(is_blank(out->data, 2 * sizeof(float)));
}

void test_hpt(void) {
    refusals();
}
