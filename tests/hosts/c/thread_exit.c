/* A thread's scratch and message are freed when it ends, also if its calls come from the destructor
 * of a `pthread_key`, whether that runs before the library's own or after. */

#include <pthread.h>

#include "heap.h"
#include "table.h"

static void call_every_export(void *unused) {
    (void)unused;
    run_all(SMALL);
    CHECK(lk_set_num_threads(-1) == LK_INVALID_ARGUMENT && strstr(lk_last_error(), "is -1"));
    lk_take_status();
}

static void *call_now(void *unused) {
    call_every_export(unused);
    return NULL;
}

static void *call_at_exit(void *key) {
    CHECK(pthread_setspecific(*(pthread_key_t *)key, key) == 0);
    return NULL;
}

static void *call_now_and_at_exit(void *key) {
    call_now(NULL);
    return call_at_exit(key);
}

static size_t held_after(void *(*start)(void *), pthread_key_t *key) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, start, key) == 0 && pthread_join(thread, NULL) == 0);
    return heap.held;
}

int main(void) {
    pthread_key_t keys[2];
    CHECK(pthread_key_create(&keys[0], call_every_export) == 0);
    size_t held = held_after(call_now, NULL);
    CHECK(pthread_key_create(&keys[1], call_every_export) == 0);
    CHECK(held_after(call_now, NULL) == held);
    for (int i = 0; i < 2; i++) {
        CHECK(held_after(call_at_exit, &keys[i]) == held);
        CHECK(held_after(call_now_and_at_exit, &keys[i]) == held);
    }
}
