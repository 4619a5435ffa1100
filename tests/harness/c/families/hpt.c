/* hpt.h */

#include <lanekit/hpt.h>

#include "harness.h"

#define FORWARD(f) \
    static void replay_##f(const Case *c) { \
        CHECK(CALL(f)(tensor(c, "in"), tensor(c, "out"), integer(c, "axis")) == LK_OK); \
    }

#define BACKWARD(f) \
    static void replay_##f(const Case *c) { \
        CHECK(CALL(f)(tensor(c, "y"), tensor(c, "dy"), tensor(c, "dx"), integer(c, "axis")) == \
              LK_OK); \
    }

#define FUNCTIONS(FORWARD, BACKWARD) \
    FORWARD(hpt_softmax) FORWARD(hpt_log_softmax) \
    BACKWARD(hpt_softmax_backward) BACKWARD(hpt_log_softmax_backward)

FUNCTIONS(FORWARD, BACKWARD)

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
#define REPLAY(f) replay(#f, replay_##f);
    FUNCTIONS(REPLAY, REPLAY)
    refusals();
}
