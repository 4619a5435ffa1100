/* Rows, entries and strides that lead past 2^32 elements of sparsely mapped memory give the same
 * results as near ones. Prints the exports that were taken that far. */

#include "table.h"

static void near_and_far(Trial *trial) {
    uint64_t near = run(trial);
    trial->far = true;
    if (run(trial) != near) {
        fail_trial(trial, "the result differs far away");
    }
    if (trial->went_far) {
        puts(trial->export->name);
    }
}

int main(void) {
    reserve_far_memory();
    each_trial(SMALL + 20, near_and_far);
}
