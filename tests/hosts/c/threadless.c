/* Where only a few threads can start, or none, every call still gives its result. Prints the
 * exports that asked for one in vain. */

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

#include "table.h"

static unsigned allowed, refused;

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*work)(void *),
                   void *argument) {
    if (allowed == 0) {
        refused++;
        return EAGAIN;
    }
    allowed--;
    __typeof__(pthread_create) *create = dlsym(RTLD_NEXT, "pthread_create");
    return create(thread, attributes, work, argument);
}

static void with_and_without_threads(Trial *trial) {
    lk_set_num_threads(1);
    uint64_t serial = run(trial);
    lk_set_num_threads(CPUS);
    /* A trainer gets one of the two threads that it asks for in its first epoch. */
    allowed = trial->export->traits & SLOW ? 1 : 0;
    trial->more_workers = 2;
    unsigned refused_before = refused;
    /* Workers take the examples in another order, even if the caller does the work of all. */
    if (run(trial) != serial && !(trial->export->traits & SLOW)) {
        fail_trial(trial, "the result differs without threads");
    }
    if (refused > refused_before) {
        puts(trial->export->name);
    }
}

int main(void) {
    each_trial(LARGE, with_and_without_threads);
}
