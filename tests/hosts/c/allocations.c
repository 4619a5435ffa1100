/* A hot export allocates nothing the second time. Prints each export that still does. */

#include "heap.h"
#include "table.h"

static size_t requests_before;
static bool warm;

static void start_counting(Trial *trial) {
    (void)trial;
    requests_before = heap.requests;
}

static bool once_more(Trial *trial) {
    if (heap.requests > requests_before && (warm || !(trial->export->traits & HOT))) {
        if (warm) {
            fail_trial(trial, "a warm call allocates");
        }
        puts(trial->export->name);
    }
    return warm = !warm && trial->export->traits & HOT;
}

static void count_allocations(Trial *trial) {
    trial->before = start_counting;
    trial->again = once_more;
    run(trial);
}

int main(void) {
    each_trial(1, count_allocations);
    each_trial(300, count_allocations);
    each_trial(LARGE, count_allocations);
}
