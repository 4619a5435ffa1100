/* Buffers at a chosen alignment, with a margin on either side that must stay blank. */

#include <stdlib.h>

#include "harness.h"

enum { ALIGNMENT = 64, MARGIN = 64, BLANK = 0xA5 };

typedef struct Buffer {
    struct Buffer *next;
    unsigned char *data;
    size_t bytes;
    unsigned char storage[];
} Buffer;

bool misaligned;

static Buffer *buffers;

const char *placement(void) {
    return misaligned ? "misaligned" : "aligned";
}

void *blank(size_t count, size_t size) {
    size_t capacity = MARGIN + ALIGNMENT + (count + 1) * size + MARGIN;
    Buffer *buffer = allocate(sizeof *buffer + capacity);
    memset(buffer->storage, BLANK, capacity);
    unsigned char *start = buffer->storage + MARGIN;
    buffer->data = start + -(uintptr_t)start % ALIGNMENT + (misaligned ? size : 0);
    buffer->bytes = count * size;
    buffer->next = buffers;
    buffers = buffer;
    return buffer->data;
}

bool is_blank(const void *data, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) {
        if (((const unsigned char *)data)[i] != BLANK) {
            return false;
        }
    }
    return true;
}

void *place(const void *data, size_t count, size_t size) {
    return memcpy(blank(count, size), data, count * size);
}

void release_buffers(const char *subject) {
    while (buffers) {
        Buffer *buffer = buffers;
        buffers = buffer->next;
        const unsigned char *end = buffer->data + buffer->bytes;
        if (!is_blank(buffer->data - MARGIN, MARGIN) || !is_blank(end, MARGIN)) {
            fail("%s: a write went outside its buffer", subject);
        }
        free(buffer);
    }
}

void *allocate(size_t bytes) {
    void *memory = calloc(1, bytes ? bytes : 1);
    if (!memory) {
        fail("cannot allocate %zu bytes", bytes);
    }
    return memory;
}
