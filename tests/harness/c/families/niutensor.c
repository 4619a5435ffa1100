/* niutensor.h */

#include <lanekit/niutensor.h>

#include "harness.h"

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
    one_gradient();
    other_types();
    refusal();
}
