/* The C library's allocator, counted and with a cap. The requests and the held bytes are
 * counted on any threads, and the rest while one runs. */

#ifndef HEAP_H
#define HEAP_H

#include <stddef.h>

typedef struct {
    /* The requests so far, and the bytes that are held. */
    _Atomic size_t requests, held;
    /* A request fails if it would take `held` past this. */
    size_t cap;
    /* The least cap that would have let the first failed request through, or 0. */
    size_t needed;
    /* The requests above LARGE_REQUEST so far, and which of them fails, counted from 1. */
    size_t large_requests, failing_request;
} Heap;

/* More than any buffer of a fixed size. */
enum { LARGE_REQUEST = 66 << 10 };

extern Heap heap;

#endif
