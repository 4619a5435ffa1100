/* A product that is worth several threads, and whose result is exact. */

#ifndef LAYER_H
#define LAYER_H

#include <lanekit/linear.h>

#include "host.h"

enum { SIDE = 256 };

typedef float Square[SIDE][SIDE];

/* A host that loads the library itself finds each function by name. */
#ifndef BIND
#define BIND(function) function
#endif

/* Weight (j, k) is j + 1. */
static inline LkLinear *new_layer(void) {
    Square *weights = malloc(sizeof *weights);
    for (int i = 0; i < SIDE * SIDE; i++) {
        (*weights)[i / SIDE][i % SIDE] = i / SIDE + 1;
    }
    LkLinear *layer;
    CHECK(BIND(lk_linear_new)(SIDE, SIDE, **weights, NULL, NULL, &layer) == LK_OK);
    free(weights);
    return layer;
}

static inline void check_forward(const LkLinear *layer) {
    Square *x = malloc(sizeof *x), *y = calloc(1, sizeof *y);
    for (int i = 0; i < SIDE * SIDE; i++) {
        (*x)[i / SIDE][i % SIDE] = i / SIDE;
    }
    CHECK(BIND(lk_linear_forward)(layer, SIDE, **x, 0, NULL, 0, **y, 0) == LK_OK);
    for (int i = 0; i < SIDE * SIDE; i++) {
        CHECK((*y)[i / SIDE][i % SIDE] == SIDE * (i / SIDE) * (i % SIDE + 1));
    }
    free(x);
    free(y);
}

#endif
