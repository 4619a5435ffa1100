/* Arrays between guard pages, with filler in their gaps and around them. */

#include <sys/mman.h>

#include "probe.h"

enum { SLOTS = 64, GUARD = 1 << 16, MARGIN = 256 };

typedef struct {
    const char *name;
    Role role;
    size_t element;
    Layout layout;
    unsigned char *start, *end;
    uint64_t hash_before;
} Array;

static Array arrays[SLOTS];
static size_t used;

/* A guard, and then each slot with another. Pages that are never touched cost nothing. */
static unsigned char *memory;
static size_t slot_bytes;

static unsigned char *slot(size_t index) {
    return memory + GUARD + index * (slot_bytes + GUARD);
}

static void reserve(size_t bytes) {
    slot_bytes = bytes;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    memory = mmap(NULL, GUARD + SLOTS * (slot_bytes + GUARD), PROT_NONE, flags, -1, 0);
    CHECK(memory != MAP_FAILED);
    for (size_t i = 0; i < SLOTS; i++) {
        CHECK(mprotect(slot(i), slot_bytes, PROT_READ | PROT_WRITE) == 0);
        madvise(slot(i), slot_bytes, MADV_NOHUGEPAGE);
    }
}

__attribute__((constructor)) static void reserve_memory(void) {
    reserve((size_t)32 << 20);
}

void reserve_far_memory(void) {
    reserve((size_t)40 << 30);
}

void *nowhere(void) {
    return slot(0) - GUARD / 2;
}

size_t arrays_in_use(void) {
    return used;
}

/* It differs between the placements, so a result that depends on it does too. As floats it is NaN
 * or huge. A far trial has the zeros of untouched pages. */
static int filler(void) {
    return current->far ? 0 : current->at_start ? 0x5A : 0xFF;
}

uint64_t hash(uint64_t state, const void *data, size_t bytes) {
    for (size_t at = 0; at < bytes; at += 8) {
        uint64_t word = 0;
        if (bytes - at >= 8) {
            memcpy(&word, (const char *)data + at, 8);
        } else {
            memcpy(&word, (const char *)data + at, bytes - at);
        }
        state = (state ^ state >> 32 ^ word) * 0x9E3779B97F4A7C15 + 1;
    }
    return state;
}

/* Visits each run of consecutive elements, in row-major order. */
#define EACH_RUN(a, run, len) \
    for (size_t len = (a)->layout.col_stride == 1 ? (a)->layout.cols : 1, row = 0; \
         row < (a)->layout.rows; row++) \
        for (size_t col = 0; col < (a)->layout.cols; col += len) \
            for (unsigned char *run = address(a, row, col); run; run = NULL)

static unsigned char *address(const Array *a, size_t row, size_t col) {
    return a->start + (row * a->layout.row_stride + col * a->layout.col_stride) * a->element;
}

static uint64_t hash_elements(const Array *a) {
    uint64_t state = 0;
    EACH_RUN(a, run, len) {
        state = hash(state, run, len * a->element);
    }
    return state;
}

/* The accessible bytes beside the array. */
static unsigned char *margin(const Array *a) {
    return current->at_start ? a->end : a->start - MARGIN;
}

static Array *claim(const char *name, Role role, size_t element, Layout layout) {
    CHECK(used < SLOTS);
    Array *a = &arrays[used];
    *a = (Array){name, role & ~OPTIONAL, element, layout};
    size_t last = (layout.rows - 1) * layout.row_stride + (layout.cols - 1) * layout.col_stride;
    size_t bytes = layout.rows && layout.cols ? (last + 1) * element : 0;
    CHECK(bytes + MARGIN <= slot_bytes);
    a->start = slot(used) + (current->at_start ? 0 : slot_bytes - bytes);
    a->end = a->start + bytes;
    if (current->far) {
        CHECK(madvise(slot(used), slot_bytes, MADV_DONTNEED) == 0);
    } else {
        memset(margin(a), filler(), MARGIN);
        memset(a->start, filler(), bytes);
    }
    used++;
    return a;
}

bool is_absent(const char *name) {
    return any(name, 3) == 0;
}

static void *hand_over(Array *a, Role role, size_t align) {
    a->hash_before = hash_elements(a);
    bool absent = (role & OPTIONAL) == OPTIONAL && is_absent(a->name);
    if (absent && a->role == OUT) {
        a->role = IN;
    }
    bool null = absent || (!(role & NULLABLE) && spoil(a->name));
    return null ? NULL : a->start + (align > 1 && spoil(a->name));
}

static void write_value(void *place, Type type, uint32_t random) {
    uint32_t single = (random & 0x80FFFFFF) | 0x3E000000;
    switch (type) {
    case F32: *(uint32_t *)place = single; break;
    case F64: *(uint64_t *)place = (uint64_t)((random & 0x801FFFFF) | 0x3FC00000) << 32; break;
    case F16: *(uint16_t *)place = (random >> 16 & 0x87FF) | 0x3000; break;
    case BF16: *(uint16_t *)place = single >> 16; break;
    case BYTE: *(uint8_t *)place = random >> 24; break;
    }
}

void *strided(const char *name, Role role, Type type, Layout layout) {
    static const size_t bytes[] = {[F32] = 4, [F64] = 8, [F16] = 2, [BF16] = 2, [BYTE] = 1};
    Array *a = claim(name, role, bytes[type], layout);
    uint64_t state = hash(0, name, strlen(name));
    if (a->role == IN || a->role == UPDATED) {
        EACH_RUN(a, run, len) {
            for (size_t i = 0; i < len; i++) {
                state = state * 6364136223846793005 + 1;
                write_value(run + i * a->element, type, state >> 32);
            }
        }
    }
    return hand_over(a, role, a->element);
}

void *array(const char *name, Role role, Type type, size_t len) {
    return strided(name, role, type, (Layout){1, len, len, 1});
}

void *copy(const char *name, Role role, const void *objects, size_t bytes, size_t align) {
    Array *a = claim(name, role, 1, (Layout){1, bytes, bytes, 1});
    memcpy(a->start, objects, bytes);
    return hand_over(a, role, align);
}

const char *text(const char *name, const char *string) {
    return COPY(name, IN, string, strlen(string) + 1);
}

void *room(size_t bytes) {
    Array *a = claim(NULL, SCRATCH, 1, (Layout){1, bytes, bytes, 1});
    return memset(a->start, 0, bytes);
}

void *indices(const char *name, size_t len, size_t first, size_t limit, bool checked) {
    uint32_t *list = ROOM(uint32_t, len);
    for (size_t i = 0; i < len; i++) {
        list[i] = first + (i == len - 1 ? limit - 1 : i * 7 % limit);
    }
    if (checked && len > 0 && spoil(name)) {
        list[len - 1] = -1;
    }
    return COPY(name, IN, list, len);
}

static bool is_filler(const unsigned char *bytes, size_t len) {
    return len == 0 || (bytes[0] == filler() && memcmp(bytes, bytes + 1, len - 1) == 0);
}

/* Overwrites the elements, if there are gaps. Those of a far trial are too many to look at. */
static bool has_intact_gaps(const Array *a) {
    size_t bytes = a->end - a->start;
    if (current->far || bytes == a->layout.rows * a->layout.cols * a->element) {
        return true;
    }
    EACH_RUN(a, run, len) {
        memset(run, filler(), len * a->element);
    }
    return is_filler(a->start, bytes);
}

static void require(bool holds, const Array *a, const char *problem) {
    if (!holds) {
        fprintf(stderr, "`%s`: ", a->name);
        fail_trial(current, problem);
    }
}

void check_arrays(size_t first) {
    for (const Array *a = arrays + first; a < arrays + used; a++) {
        if (a->name) {
            uint64_t now = hash_elements(a);
            bool partly = current->status == LK_OUT_OF_MEMORY && a->role != HANDLES;
            bool may_write = a->role != IN && (current->status == LK_OK || partly);
            require(now == a->hash_before || may_write, a, "it was written");
            require(is_filler(margin(a), MARGIN), a, "a write fell beside it");
            require(has_intact_gaps(a), a, "a write fell in a gap");
            if (a->role == OUT || a->role == UPDATED) {
                note(&now, sizeof now);
            }
        }
    }
    used = first;
}
