/* hpt.h */

#include <lanekit/hpt.h>

#include "harness.h"

static void softmax(const Case *c) {
    CHECK(CALL(hpt_softmax)(tensor(c, "in"), tensor(c, "out"), integer(c, "axis")) == LK_OK);
}

static void refusal(void) {
    LkTensor *in = vector(PLACE(float, 1, 2), 2), *out = vector(blank(2, sizeof(float)), 2);
    /* This axis would be valid if it were cut to 32 bits. */
    CHECK(CALL(hpt_softmax)(in, out, INT64_C(1) << 32) == LK_INVALID_ARGUMENT);
    check_refused(LK_INVALID_ARGUMENT, "`axis`");
    CHECK(is_blank(out->data, 2 * sizeof(float)));
}

void test_hpt(void) {
    replay("hpt_softmax", softmax);
    refusal();
}
