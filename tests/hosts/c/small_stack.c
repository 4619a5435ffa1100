/* Every export on a thread with a stack of 64 KiB, alone and with the pool. Prints how much of it
 * was used, the probes' own share included. */

#include <pthread.h>
#include <sys/mman.h>

#include "table.h"

enum { STACK = 64 << 10, GUARD = 1 << 20, PAINT = 0xA5 };

static void *call_everything(void *unused) {
    run_all(1);
    run_all(300);
    lk_set_num_threads(2);
    run_all(LARGE);
    return unused;
}

int main(void) {
    unsigned char *guard = mmap(NULL, GUARD + STACK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    unsigned char *stack = guard + GUARD;
    CHECK(mprotect(stack, STACK, PROT_READ | PROT_WRITE) == 0);
    memset(stack, PAINT, STACK);

    pthread_attr_t attributes;
    pthread_t thread;
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstack(&attributes, stack, STACK) == 0);
    CHECK(pthread_create(&thread, &attributes, call_everything, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);

    size_t untouched = 0;
    while (stack[untouched] == PAINT) {
        untouched++;
    }
    printf("%zu\n", STACK - untouched);
}
