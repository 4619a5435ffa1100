/* What a probe is written with.
 *
 * A probe takes its extents and choices, always the same ones. It makes any handles, and then calls
 * its export through one of the four macros below. Those evaluate their arguments anew for each
 * attempt, and only there can an argument be spoilt. Making an argument allocates nothing. */

#ifndef PROBE_H
#define PROBE_H

#include <math.h>

#include "table.h"

/* Enters an export in the table. The body that follows is its probe, and has it as `function`. */
#define EXPORT(name, traits) \
    static void probe_##name(__typeof__(name) *function); \
    static void start_##name(Function function) { probe_##name((__typeof__(name) *)function); } \
    __attribute__((constructor)) static void enter_##name(void) { \
        exports[export_count++] = (Export){#name, traits, (Function)name, start_##name}; \
    } \
    static void probe_##name(__typeof__(name) *function)

/* The call (trial.c), by what it returns: nothing, a status, a number that is `neutral` after a
 * refusal, or a pointer that is then NULL, and is stored in `result`. */

#define VOID(...) ATTEMPT(end_void((function(__VA_ARGS__), true)))
#define STATUS(...) ATTEMPT(end_status(function(__VA_ARGS__)))
#define NUMBER(neutral, ...) ATTEMPT(end_number(function(__VA_ARGS__), neutral))
#define POINTER(result, ...) ATTEMPT(end_pointer((result) = function(__VA_ARGS__)))

#define ATTEMPT(call) \
    do { \
        begin_call(); \
    } while (call)

void begin_call(void);
bool end_void(bool neutral);
bool end_status(LkStatus status);
bool end_number(double result, double neutral);
bool end_pointer(const void *result);

/* Adds to the digest what a call has left in a handle. */
void note(const void *data, size_t bytes);

/* Sizes and settings (trial.c). */

size_t extent(size_t least, size_t large);
unsigned choice(unsigned count);
uint32_t workers(void);

/* One of three or more extents of an array. While another is large, it is only `beside_large`. */
size_t factor(size_t beside_large);

/* A number below `count` that follows from the topic and the trial's sizes and variant. Unlike a
 * choice it adds no variants, and may be taken at any time. */
unsigned any(const char *topic, unsigned count);

/* A stride for `rows` rows: `least` and a gap, which in a far trial is vast. */
size_t padded(size_t least, size_t rows);

/* How many rows of `len` come before those in use: 0, but in a far trial. A multiple of 3. */
size_t skipped(size_t len);

/* Whether this is the trial's fault. If so the refusal has that status, and names `argument`. */
bool spoil_with(LkStatus due, const char *argument);
#define spoil(argument) spoil_with(LK_INVALID_ARGUMENT, argument)

/* Scalars (scalars.c), each with the ways to spoil it. */

int count(const char *name, size_t value);
size_t size(const char *name, size_t value);
int known(const char *name, int value);

/* A pointer to an object of several bytes. */
void *handle(const char *name, const void *pointer);

/* A handle that may also be swapped for one that is not ready for the call. */
void *ready(const char *name, const void *pointer, const void *unready);

/* Arrays (arrays.c). */

typedef enum { F32, F64, F16, BF16, BYTE } Type;

typedef enum {
    IN,
    /* Each element is written and none is read. */
    OUT,
    UPDATED,
    /* What is written is unspecified. */
    SCRATCH,
    /* It gets addresses, and only if the call succeeds. */
    HANDLES,
    /* A flag: NULL is valid, and so is no fault. */
    NULLABLE = 8,
    /* Flags: NULL is valid, and in some trials is passed. */
    OPTIONAL = NULLABLE | 16,
} Role;

/* Whether this trial passes NULL for an OPTIONAL array. */
bool is_absent(const char *name);

/* Strides count elements, and are positive. */
typedef struct {
    size_t rows, cols, row_stride, col_stride;
} Layout;

/* Values from 1/8 to 1/2 in magnitude, which depend on the name and the position alone. */
void *strided(const char *name, Role role, Type type, Layout layout);
void *array(const char *name, Role role, Type type, size_t len);
#define input(name, len) ((const float *)array(name, IN, F32, len))
#define output(name, len) ((float *)array(name, OUT, F32, len))
#define updated(name, len) ((float *)array(name, UPDATED, F32, len))
#define matrix(name, role, rows, cols, stride) \
    strided(name, role, F32, (Layout){rows, cols, stride, 1})

/* A copy of some objects, which is misaligned by one byte if `align` is more. */
void *copy(const char *name, Role role, const void *objects, size_t bytes, size_t align);
#define COPY(name, role, objects, len) \
    copy(name, role, objects, (len) * sizeof *(objects), __alignof__(*(objects)))
#define ONE(name, role, T, ...) ((T *)COPY(name, role, ((T[]){__VA_ARGS__}), 1))
const char *text(const char *name, const char *string);

/* A place for a new handle, which `*place` then remembers. */
#define NEW(name, place) (*(place) = ONE(name, HANDLES, __typeof__(**(place)), NULL))

/* `len` of the numbers from `first` to `first + limit - 1`, both ends among them. With `checked`,
 * the library must notice if one is negative. */
void *indices(const char *name, size_t len, size_t first, size_t limit, bool checked);

/* Zeroed room for the probe's own use, until the end of the attempt or else of the probe. */
void *room(size_t bytes);
#define ROOM(T, len) ((T *)room((len) * sizeof(T)))

/* An address that allows no access, for an argument that is ignored. */
void *nowhere(void);

/* Options that `init` has filled, as from this header or a newer one. */
const void *options_of(const void *filled, size_t bytes);
/* The same for a struct that had only `first_bytes` in its first release. */
const void *grown_options_of(const void *filled, size_t bytes, size_t first_bytes);

/* Probes a function that fills `bytes` of options, which is `function(ARGS..., options, size)`. */
#define FILLS_OPTIONS(T, ...) FILLS_GROWN_OPTIONS(T, sizeof(T), __VA_ARGS__)
#define FILLS_GROWN_OPTIONS(T, first_bytes, ...) \
    size_t bytes = sizeof(T) + 8 * choice(2); \
    STATUS(__VA_ARGS__ __VA_OPT__(,) array("options", OUT, F64, bytes / 8), \
           spoil("size") ? (first_bytes) - 8 : size("size", bytes))

/* Between trial.c and arrays.c. */

extern Trial *current;
uint64_t hash(uint64_t state, const void *data, size_t bytes);
size_t arrays_in_use(void);

/* Checks the arrays from `first` on, adds their outputs to the digest, and gives them up. Their
 * contents stay until the next are made. */
void check_arrays(size_t first);

#endif
