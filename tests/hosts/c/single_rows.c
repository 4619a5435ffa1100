/* A run of calls on one row each takes a second thread, keeps its bits, and allocates nothing. */

#include <lanekit/linear.h>

#include "heap.h"
#include "host.h"

/* The outputs are an odd number of panels, and three leftover columns. */
enum { INPUTS = 576, OUTPUTS = 211, CALLS = 1000 };

static float weights[OUTPUTS * INPUTS], x[INPUTS], expected[OUTPUTS];

/* Whether the calls went by without an allocation. */
static bool call_often(const LkLinear *layer) {
    size_t requests = heap.requests;
    for (int call = 0; call < CALLS; call++) {
        float y[OUTPUTS] = {0};
        CHECK(lk_linear_forward(layer, 1, x, 0, NULL, 0, y, 0) == LK_OK);
        CHECK(memcmp(y, expected, sizeof y) == 0);
    }
    return heap.requests == requests;
}

int main(void) {
    for (int i = 0; i < OUTPUTS * INPUTS; i++) {
        weights[i] = drand48() - 0.5;
        x[i % INPUTS] = drand48() - 0.5;
    }
    LkLinear *layer;
    CHECK(lk_linear_new(INPUTS, OUTPUTS, weights, NULL, NULL, &layer) == LK_OK);
    CHECK(lk_linear_forward(layer, 1, x, 0, NULL, 0, expected, 0) == LK_OK);

    CHECK(lk_set_num_threads(2) == LK_OK);
    CHECK(!call_often(layer) && process_status("Threads:") == 2);
    CHECK(call_often(layer));
}
