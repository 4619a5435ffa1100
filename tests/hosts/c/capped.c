/* Each export on large arguments with too little memory. It must fail with LK_OUT_OF_MEMORY until
 * it gets enough, and then give the usual result on the same handles. Prints those that failed.
 *
 * Each trial has a process of its own, in which no scratch has been made yet. The argument is how
 * memory runs out:
 *
 *   heap       The heap is capped: first at what it holds, and then each time at the very least
 *              that lets the request through which failed.
 *   requests   The first large request fails, then the second, and so on.
 *   addresses  The address space is capped ever higher, with threads and workers on offer. */

#include <malloc.h>
#include <sys/mman.h>

#include "heap.h"
#include "table.h"

static enum { HEAP, REQUESTS, ADDRESSES } shortage;
static size_t attempt, allowance;

static void impose(Trial *trial) {
    (void)trial;
    heap.needed = heap.large_requests = 0;
    switch (shortage) {
    case HEAP: heap.cap = heap.held + allowance; break;
    case REQUESTS: heap.failing_request = attempt + 1; break;
    case ADDRESSES: malloc_trim(0), cap_memory(allowance); break;
    }
}

static bool relieve(Trial *trial) {
    size_t lacking = heap.needed - heap.cap;
    allowance += shortage == HEAP ? lacking : allowance / 2 + (24 << 10);
    heap.cap = SIZE_MAX;
    heap.failing_request = 0;
    cap_memory(SIZE_MAX);
    if (trial->status == LK_OK) {
        return false;
    }
    bool explained = strstr(trial->message, trial->export->name) &&
                     strstr(trial->message, ": cannot allocate ");
    if (trial->status != LK_OUT_OF_MEMORY || !explained) {
        fail_trial(trial, "the failure is wrong");
    }
    if (attempt++ == 0) {
        puts(trial->export->name);
    }
    return true;
}

static void run_short_of_memory(void *shared) {
    Trial *trial = shared, usual = *trial;
    trial->before = impose;
    trial->again = relieve;
    trial->more_workers = shortage == ADDRESSES;
    bool repeatable = !(trial->export->traits & (trial->more_workers ? SLOW : LEARNS));
    uint64_t digest = run(trial);
    if (attempt > 0 && repeatable && digest != run(&usual)) {
        fail_trial(trial, "the result differs after a shortage");
    }
}

static void in_a_fresh_process(Trial *trial) {
    int flags = MAP_SHARED | MAP_ANONYMOUS;
    Trial *shared = mmap(NULL, sizeof *trial, PROT_READ | PROT_WRITE, flags, -1, 0);
    *shared = *trial;
    if (in_child(run_short_of_memory, shared) != 0) {
        fail_trial(shared, "the process died");
    }
    *trial = *shared;
    munmap(shared, sizeof *trial);
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    shortage = strcmp(argv[1], "heap") == 0       ? HEAP
               : strcmp(argv[1], "requests") == 0 ? REQUESTS
                                                  : ADDRESSES;
    lk_set_num_threads(shortage == ADDRESSES ? 3 : 1);
    each_trial(LARGE, in_a_fresh_process);
}
