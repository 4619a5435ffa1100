/* Workers sleep when there is nothing to do: after a call, and while a trainer's callback runs. */

#include <sys/resource.h>
#include <time.h>

#include "layer.h"
#include "trainer.h"

/* The CPU time of all threads but this one. */
static long others_microseconds(void) {
    struct timespec own, all;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &own);
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &all);
    return (all.tv_sec - own.tv_sec) * 1000000 + (all.tv_nsec - own.tv_nsec) / 1000;
}

static long others_wakeups(void) {
    struct rusage own, all;
    CHECK(getrusage(RUSAGE_THREAD, &own) == 0 && getrusage(RUSAGE_SELF, &all) == 0);
    return all.ru_nvcsw - own.ru_nvcsw;
}

/* On a busy machine a worker may need a while to get to sleep, so any one quiet spell will do. */
static void check_idle(void) {
    CHECK(process_status("Threads:") >= 2);
    for (int spell = 0; spell < 100; spell++) {
        long microseconds = others_microseconds(), wakeups = others_wakeups();
        usleep(100000);
        if (others_microseconds() - microseconds < 100 && others_wakeups() == wakeups) {
            return;
        }
    }
    fail("idle workers keep running");
}

int main(void) {
    CHECK(lk_set_num_threads(3) == LK_OK && fit(3, check_idle) == LK_OK);
    LkLinear *layer = new_layer();
    for (int round = 0; round < 3; round++) {
        for (int call = 0; call < 10; call++) {
            check_forward(layer);
        }
        check_idle();
    }
}
