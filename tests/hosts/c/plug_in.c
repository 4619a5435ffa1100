/* The plug-in of closing.c. Each function leaves something to do when its thread ends. */

#include "layer.h"
#include "trainer.h"

void refuse(void) {
    CHECK(lk_set_num_threads(-1) == LK_INVALID_ARGUMENT);
}

void multiply(void) {
    CHECK(lk_set_num_threads(2) == LK_OK);
    LkLinear *layer = new_layer();
    check_forward(layer);
    lk_linear_free(layer);
}

void train(void) {
    CHECK(fit(1, NULL) == LK_OK);
}

void train_on_workers(void) {
    CHECK(fit(2, NULL) == LK_OK);
}
