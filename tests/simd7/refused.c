/*
 * A binary for Simd 7 on the default build, whose plain names have the signatures of 6.2. Each
 * sequence of calls that gives it away must be refused, and leave its arrays alone.
 */

#include <stdio.h>
#include <string.h>

#include "declarations.h"

enum { SIZE = 2, ELEMENTS = SIZE * SIZE };

/* When the program asks for the size of `buf`. */
typedef enum { NEVER, BEFORE_SET_PARAMS, AFTER_SET_PARAMS } Query;

static int is_refused(SimdBool constB, Query query, int passes_unused_arrays) {
    const float A[ELEMENTS] = {1, 2, 3, 4}, weights[ELEMENTS] = {5, 6, 7, 8}, slope = 0.5f;
    float B[ELEMENTS], C[ELEMENTS] = {0};
    memcpy(B, weights, sizeof B);

    void *context = SimdSynetInnerProduct32fInit(SIZE, SIZE, SIZE, SimdFalse, constB, SimdFalse,
                                                 SimdConvolutionActivationLeakyRelu);
    if (query == BEFORE_SET_PARAMS) {
        SimdSynetInnerProduct32fExternalBufferSize(context);
    }
    SimdSynetInnerProduct32fSetParams(context, constB || passes_unused_arrays ? B : NULL, NULL,
                                      NULL, &slope);
    if (query == AFTER_SET_PARAMS) {
        SimdSynetInnerProduct32fExternalBufferSize(context);
    }
    lk_take_status(); /* Clears it, so that the next status is that of `Forward`. */
    SimdSynetInnerProduct32fForward(context, A, !constB || passes_unused_arrays ? B : NULL, NULL,
                                    C);
    const int refused = lk_take_status() != 0 && strstr(lk_last_error(), "make simd7");
    SimdRelease(context);

    const int intact = memcmp(B, weights, sizeof B) == 0;
    if (!refused || !intact) {
        fprintf(stderr, "constB %d, query %d, unused arrays %d: B is %s, and the error \"%s\"\n",
                constB, query, passes_unused_arrays, intact ? "intact" : "overwritten",
                lk_last_error());
    }
    return refused && intact;
}

int main(void) {
    int passed = 1;
    for (SimdBool constB = SimdFalse; constB <= SimdTrue; constB++) {
        passed &= is_refused(constB, NEVER, 0);
        for (Query query = BEFORE_SET_PARAMS; query <= AFTER_SET_PARAMS; query++) {
            passed &= is_refused(constB, query, 0) & is_refused(constB, query, 1);
        }
    }
    return !passed;
}
