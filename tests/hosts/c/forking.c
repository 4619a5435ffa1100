/* A child and a grandchild compute on two threads, whatever the parent's other threads were doing.
 * With LANEKIT_VERBOSE, one of those is stuck in the middle of printing its line. */

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>

#include "layer.h"
#include "table.h"
#include "trainer.h"

static LkLinear *layer;
static atomic_bool stop;
static atomic_uint calls;

static void compute(void *generations) {
    CHECK(process_status("Threads:") == 1 && lk_set_num_threads(2) == LK_OK);
    check_forward(layer);
    CHECK(process_status("Threads:") == 2);
    CHECK(!generations || in_child(compute, (char *)generations - 1) == 0);
}

static void fork_twice(void) {
    CHECK(in_child(compute, (void *)1) == 0);
}

static void *keep_calling(void *unused) {
    for (; !stop; calls++) {
        check_forward(layer);
    }
    return unused;
}

static pthread_t start_calling(int threads) {
    pthread_t thread;
    lk_set_num_threads(threads);
    CHECK(pthread_create(&thread, NULL, keep_calling, NULL) == 0);
    return thread;
}

/* `delay` microseconds into the first call of a process, which starts the pool. */
static void fork_while_the_pool_starts(void *delay) {
    start_calling(CPUS);
    usleep((uintptr_t)delay);
    fork_twice();
}

static pid_t heir;

static void fork_and_return(void) {
    CHECK((heir = fork()) >= 0);
    alarm(120);
}

/* The child returns from the callback too, and finishes the fit without the workers. */
static void finish_a_fit_twice(void *unused) {
    (void)unused;
    int status;
    CHECK(fit(3, fork_and_return) == LK_OK);
    CHECK(heir == 0 || (waitpid(heir, &status, 0) == heir && status == 0));
}

static void check_every_export(void *digest) {
    CHECK(run_all(SMALL) == *(uint64_t *)digest);
}

static void compute_quietly(void *unused) {
    CHECK(dup2(open("/dev/null", O_WRONLY), STDERR_FILENO) == STDERR_FILENO);
    compute(unused);
}

static void fork_while_a_line_is_printed(void *unused) {
    int ends[2];
    CHECK(pipe(ends) == 0 && fcntl(ends[1], F_SETPIPE_SZ, 4096) > 0);
    CHECK(dup2(ends[1], STDERR_FILENO) == STDERR_FILENO);
    start_calling(2);
    for (unsigned seen = 0; seen == 0 || seen != calls; usleep(200000)) {
        seen = calls;
    }
    CHECK(in_child(compute_quietly, unused) == 0);
}

int main(void) {
    layer = new_layer();
    if (getenv("LANEKIT_VERBOSE")) {
        return in_child(fork_while_a_line_is_printed, NULL) != 0;
    }
    for (uintptr_t delay = 0; delay < 1000; delay += 10) {
        CHECK(in_child(fork_while_the_pool_starts, (void *)delay) == 0);
    }
    uint64_t digest = run_all(SMALL);
    pthread_t caller = start_calling(2);
    for (int round = 0; round < 100 || calls < 100; round++) {
        fork_twice();
    }
    CHECK(fit(3, fork_twice) == LK_OK);
    CHECK(in_child(finish_a_fit_twice, NULL) == 0);
    CHECK(in_child(check_every_export, &digest) == 0);
    stop = true;
    CHECK(pthread_join(caller, NULL) == 0);
}
