/* mlnet.h */

#include <math.h>

#include <lanekit/mlnet.h>

#include "harness.h"

static void vector_refusals(void) {
    const float *ones = PLACE(float, 1, 1);
    float *dst = blank(1, sizeof *dst);
    CALL(AddSU)(ones, PLACE(int, 0, -1), dst, 2);
    check_refused(LK_INVALID_ARGUMENT, "`idx[1]`");
    CHECK(is_blank(dst, sizeof *dst));
    CHECK(isnan(CALL(DotU)(ones, NULL, 2)));
    check_refused(LK_INVALID_ARGUMENT, "`y`");
}

static void ffm_refusal(void) {
    const float *ones = PLACE(float, 1, 1);
    float *sum = blank(1, sizeof *sum), *response = blank(1, sizeof *response);
    CALL(CalculateIntermediateVariablesNative)(1, 1, 2, PLACE(int, 0, 1), PLACE(int, 0, 1), ones,
                                               ones, ones, sum, response);
    check_refused(LK_INVALID_ARGUMENT, "`fieldIndices[1]`");
    CHECK(is_blank(sum, sizeof *sum) && is_blank(response, sizeof *response));
}

void test_mlnet(void) {
    vector_refusals();
    ffm_refusal();
}
