/* Stands in for the allocator's functions that Rust and glibc itself use. */

#include <errno.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>

#include "heap.h"

void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t bytes);
void *__libc_memalign(size_t align, size_t bytes);
void __libc_free(void *memory);

Heap heap = {.cap = SIZE_MAX};

static bool admits(size_t bytes) {
    heap.requests++;
    bool chosen = bytes > LARGE_REQUEST && ++heap.large_requests == heap.failing_request;
    if (!chosen && heap.held + bytes <= heap.cap) {
        return true;
    }
    heap.needed = heap.needed ? heap.needed : heap.held + bytes;
    errno = ENOMEM;
    return false;
}

static void *counted(void *memory) {
    heap.held += malloc_usable_size(memory);
    return memory;
}

void *malloc(size_t bytes) {
    return admits(bytes) ? counted(__libc_malloc(bytes)) : NULL;
}

void *calloc(size_t count, size_t size) {
    return admits(count * size) ? counted(__libc_calloc(count, size)) : NULL;
}

int posix_memalign(void **memory, size_t align, size_t bytes) {
    *memory = admits(bytes) ? counted(__libc_memalign(align, bytes)) : NULL;
    return *memory ? 0 : ENOMEM;
}

void *realloc(void *old, size_t bytes) {
    if (!admits(bytes)) {
        return NULL;
    }
    heap.held -= malloc_usable_size(old);
    return counted(__libc_realloc(old, bytes));
}

void free(void *memory) {
    heap.held -= malloc_usable_size(memory);
    __libc_free(memory);
}
