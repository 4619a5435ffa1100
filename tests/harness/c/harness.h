/* What a family's tests are written with. tests/harness/main.rs describes the harness. */

#ifndef HARNESS_H
#define HARNESS_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include <lanekit/lanekit.h>

/* Calls (call.c). `CALL(f)(arguments)` reports and calls an export, typed as in its header. */

#ifdef DLOPEN
typedef void (*Function)(void);
Function look_up(const char *name);
#define BIND(f) ((__typeof__(f) *)look_up(#f))
#else
#define BIND(f) f
#endif

void report(const char *topic, const char *value);
void report_call(const char *name);
#define CALL(f) (report_call(#f), BIND(f))

/* Checks (check.c). The first failure ends the program. */

void fail(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));

#define CHECK(condition) \
    ((condition) ? checks_passed++ : (fail("%s:%d: %s", __FILE__, __LINE__, #condition), 0))
extern unsigned checks_passed;

/* No call has been refused since the last check of either kind. */
void check_accepted(const char *subject);

/* The latest refusal has this status, and its message names `argument`. */
void check_refused(LkStatus status, const char *argument);

/* Buffers (buffer.c). They start on a 64-byte boundary, or one element past it. */

extern bool misaligned;
const char *placement(void);

/* A buffer of `count` elements of `size` bytes, which `is_blank` until it is written. */
void *blank(size_t count, size_t size);
bool is_blank(const void *data, size_t bytes);

/* A buffer with a copy of `data`. */
void *place(const void *data, size_t count, size_t size);
#define PLACE(T, ...) \
    ((T *)place((T[]){__VA_ARGS__}, sizeof (T[]){__VA_ARGS__} / sizeof(T), sizeof(T)))

/* Whether `data` starts with the bits of these values. */
#define HOLDS(T, data, ...) (memcmp(data, (T[]){__VA_ARGS__}, sizeof (T[]){__VA_ARGS__}) == 0)

/* Frees all buffers, and checks that nothing was written around them. */
void release_buffers(const char *subject);

/* Zeroed memory that is not a buffer. */
void *allocate(size_t bytes);

/* Cases (case.c), in the form that tests/harness/case.rs describes. */

typedef struct Case Case;

void load_cases(const char *path);

/* Hands each case of `function` to `call`, and then checks all of its buffers. */
void replay(const char *function, void (*call)(const Case *));

/* The buffer of a field, or NULL if the case lacks it. */
void *array(const Case *c, const char *key);

/* The elements in a field, or 0 if the case lacks it. */
size_t length(const Case *c, const char *key);

/* The type of a field's elements. */
LkDataType data_type(const Case *c, const char *key);

int64_t integer(const Case *c, const char *key);
double real(const Case *c, const char *key);

/* Stores a result in a field of one element, as that field's type. */
void set_integer(const Case *c, const char *key, int64_t value);
void set_real(const Case *c, const char *key, double value);

/* Tensors (tensor.c): a field, or dense floats. They last as long as the buffers. */

LkTensor *tensor(const Case *c, const char *key);
LkTensor *floats(float *data, int32_t ndim, int64_t *shape);
LkTensor *vector(float *data, int64_t count);

#endif
