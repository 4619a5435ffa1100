/* Attention on a million keys, and on a prompt of thousands of tokens, needs no more memory than a
 * fixed amount for each thread. On one thread it allocates nothing after a call on a short context.
 * The scores of one query alone would take 4 MB, and those of the prompt 64. */

#include <lanekit/attention.h>

#include "heap.h"
#include "layer.h"

enum { SIZE = 16, LONG_CONTEXT = 1 << 20, LONG_PROMPT = 4096 };

/* An allocation succeeds only if it leaves the library's headroom, which is half of this. */
enum { BYTES_PER_THREAD = 512 << 10 };

/* Every token has the same query, key and value, so they take no memory. */
static void attend(int64_t queries, int64_t keys) {
    static float token[SIZE] = {1, 2}, results[LONG_PROMPT][SIZE];
    LkTensor q = {token, {LK_DEVICE_CPU, 0}, 3, {LK_DTYPE_FLOAT, 32, 1}}, cache = q, out = q;
    q.shape = out.shape = (int64_t[]){1, queries, SIZE};
    cache.shape = (int64_t[]){1, keys, SIZE};
    q.strides = cache.strides = (int64_t[]){0, 0, 1};
    out.data = memset(results, 0, sizeof results);
    if (lk_attention(&q, &cache, &cache, NULL, NULL, &out) != LK_OK) {
        fail("%zd queries on %zd keys: %s", queries, keys, lk_last_error());
    }
    CHECK(memcmp(results[queries - 1], token, sizeof token) == 0);
}

static void attend_at_length(void) {
    attend(1, LONG_CONTEXT);
    attend(7, LONG_CONTEXT);
    attend(LONG_PROMPT, LONG_PROMPT);
}

static void on_one_thread(void *unused) {
    heap.cap = heap.held + BYTES_PER_THREAD;
    attend(LONG_PROMPT, 128);
    size_t requests = heap.requests;
    attend_at_length();
    CHECK(heap.requests == requests);
    (void)unused;
}

static void on_several(void *count) {
    size_t threads = (uintptr_t)count;
    CHECK(lk_set_num_threads(threads) == LK_OK);
    /* Starting a thread needs room of its own. */
    LkLinear *layer = new_layer();
    check_forward(layer);
    CHECK(process_status("Threads:") == threads);
    heap.cap = heap.held + threads * BYTES_PER_THREAD;
    attend_at_length();
}

int main(void) {
    CHECK(in_child(on_one_thread, NULL) == 0);
    CHECK(in_child(on_several, (void *)2) == 0 && in_child(on_several, (void *)3) == 0);
}
