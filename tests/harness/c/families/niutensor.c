/* niutensor.h */

#include <lanekit/niutensor.h>

#include "harness.h"

#define AB tensor(c, "a"), tensor(c, "b")
#define ABC AB, tensor(c, "c")
#define GRADIENTS AB, tensor(c, "dc"), tensor(c, "da"), tensor(c, "db")
#define ALPHA real(c, "alpha")
#define BETA real(c, "beta")
#define LEADING_DIM integer(c, "leadingDim")
#define N integer(c, "n")

/* Each function whose cases need one call, and its arguments. */
#define FUNCTIONS(X) \
    X(nts_Div, ABC, ALPHA, LEADING_DIM) \
    X(nts_DivMe, AB, ALPHA, LEADING_DIM) \
    X(nts_DivDim, ABC, N, ALPHA) \
    X(nts_DivBackward, GRADIENTS) \
    X(nts_DivDimBackward, GRADIENTS, N) \
    X(nts_Multiply, ABC, ALPHA, LEADING_DIM) \
    X(nts_MultiplyMe, AB, ALPHA, LEADING_DIM) \
    X(nts_MultiplyDim, ABC, N, ALPHA) \
    X(nts_Sum, ABC, BETA) \
    X(nts_SumMe, AB, BETA) \
    X(nts_SumDim, ABC, N, BETA) \
    X(nts_Sub, ABC, BETA) \
    X(nts_SubMe, AB, BETA) \
    X(nts_SubDim, ABC, N, BETA)

#define DEFINE(f, ...) \
    static void replay_##f(const Case *c) { \
        CHECK(CALL(f)(__VA_ARGS__) == LK_OK); \
    }
FUNCTIONS(DEFINE)

static void divide_auto(const Case *c) {
    set_integer(c, "index", CALL(nts_GetDivDimIndex)(AB));
    CHECK(CALL(nts_DivAuto)(ABC, ALPHA, LEADING_DIM) == LK_OK);
}

static void one_gradient(void) {
    LkTensor *a = vector(PLACE(float, 8, 16), 2), *b = vector(PLACE(float, 2, 4), 2);
    LkTensor *sum = vector(PLACE(float, 1, 2), 2);
    CHECK(CALL(nts_DivBackward)(a, b, a, sum, NULL) == LK_OK);
    CHECK(HOLDS(float, sum->data, 5, 6));
    CHECK(CALL(nts_DivDimBackward)(a, b, b, NULL, sum, 0) == LK_OK);
    CHECK(HOLDS(float, sum->data, 1, 2));
}

/* Squares one element in place. The recorded cases are all f32. */
static void *squared(void *element, uint8_t code, uint8_t bits) {
    LkTensor *x = vector(element, 1);
    x->dtype = (LkDataType){code, bits, 1};
    CHECK(CALL(nts_MultiplyMe)(x, x, 0, 0) == LK_OK);
    return element;
}

static void other_types(void) {
    /* Each is 3, and then 9. */
    CHECK(HOLDS(double, squared(PLACE(double, 3), LK_DTYPE_FLOAT, 64), 9));
    CHECK(HOLDS(uint16_t, squared(PLACE(uint16_t, 0x4200), LK_DTYPE_FLOAT, 16), 0x4880));
    CHECK(HOLDS(uint16_t, squared(PLACE(uint16_t, 0x4040), LK_DTYPE_BFLOAT, 16), 0x4110));
}

static void refusal(void) {
    LkTensor *a = vector(PLACE(float, 1, 2), 2), *c = vector(blank(2, sizeof(float)), 2);
    CHECK(CALL(nts_Div)(a, a, c, 0, 1) == LK_INVALID_ARGUMENT);
    check_refused(LK_INVALID_ARGUMENT, "`leadingDim`");
    CHECK(is_blank(c->data, 2 * sizeof(float)));
}

void test_niutensor(void) {
#define REPLAY(f, ...) replay(#f, replay_##f);
    FUNCTIONS(REPLAY)
    replay("nts_DivAuto", divide_auto);
    one_gradient();
    other_types();
    refusal();
}
