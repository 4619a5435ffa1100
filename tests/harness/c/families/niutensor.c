/* niutensor.h */

#include <lanekit/niutensor.h>

#include "harness.h"

static void divide(const Case *c) {
    CHECK(CALL(nts_Div)(tensor(c, "a"), tensor(c, "b"), tensor(c, "c"), real(c, "alpha"),
                        integer(c, "leadingDim")) == LK_OK);
}

static void divide_me(const Case *c) {
    CHECK(CALL(nts_DivMe)(tensor(c, "a"), tensor(c, "b"), real(c, "alpha"),
                          integer(c, "leadingDim")) == LK_OK);
}

static void divide_dim(const Case *c) {
    CHECK(CALL(nts_DivDim)(tensor(c, "a"), tensor(c, "b"), tensor(c, "c"), integer(c, "n"),
                           real(c, "alpha")) == LK_OK);
}

static void divide_auto(const Case *c) {
    LkTensor *a = tensor(c, "a"), *b = tensor(c, "b");
    set_integer(c, "index", CALL(nts_GetDivDimIndex)(a, b));
    CHECK(CALL(nts_DivAuto)(a, b, tensor(c, "c"), real(c, "alpha"), integer(c, "leadingDim")) ==
          LK_OK);
}

static void refusal(void) {
    LkTensor *a = vector(PLACE(float, 1, 2), 2), *c = vector(blank(2, sizeof(float)), 2);
    CHECK(CALL(nts_Div)(a, a, c, 0, 1) == LK_INVALID_ARGUMENT);
    check_refused(LK_INVALID_ARGUMENT, "`leadingDim`");
    CHECK(is_blank(c->data, 2 * sizeof(float)));
}

void test_niutensor(void) {
    replay("nts_Div", divide);
    replay("nts_DivMe", divide_me);
    replay("nts_DivDim", divide_dim);
    replay("nts_DivAuto", divide_auto);
    refusal();
}
