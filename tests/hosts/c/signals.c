/* A host that blocks a signal in its own threads can wait for it. A worker of the library that took
 * the signal instead would end the process. */

#include <signal.h>

#include "layer.h"
#include "trainer.h"

static void wait_for_a_signal(void) {
    sigset_t wanted, before;
    int got;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGTERM);
    CHECK(process_status("Threads:") >= 3 && pthread_sigmask(SIG_BLOCK, &wanted, &before) == 0);
    CHECK(!sigismember(&before, SIGTERM));
    /* A new thread has every signal blocked until it runs. */
    usleep(50000);
    CHECK(kill(getpid(), SIGTERM) == 0 && sigwait(&wanted, &got) == 0 && got == SIGTERM);
    CHECK(pthread_sigmask(SIG_SETMASK, &before, NULL) == 0);
}

int main(void) {
    CHECK(lk_set_num_threads(3) == LK_OK && fit(3, wait_for_a_signal) == LK_OK);
    check_forward(new_layer());
    wait_for_a_signal();
}
