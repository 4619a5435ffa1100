/* word2vec.h: BLAS level 1, and the sampling functions. */

#include <lanekit/word2vec.h>

#include "probe.h"

typedef struct {
    size_t len;
    int increment;
} Vector;

static Vector any_vector(void) {
    size_t len = extent(0, 100000);
    unsigned form = choice(3);
    int step = form == 0 ? 1 : (int)padded(0, len);
    return (Vector){len, form == 2 ? -step : step};
}

static float *elements(const char *name, Role role, Vector v) {
    return strided(name, role, F32, (Layout){1, v.len, 0, abs(v.increment)});
}

#define N ONE("N", IN, int, v.len)
#define X(role) elements("X", role, v), ONE("incX", IN, int, v.increment)
#define Y(role) elements("Y", role, v), ONE("incY", IN, int, v.increment)

#define BLAS(name, call) \
    EXPORT(name, HOT) { \
        Vector v = any_vector(); \
        call; \
    }

BLAS(w2v_scopy, VOID(N, X(IN), Y(OUT)))
BLAS(w2v_saxpy, VOID(N, input("alpha", 1), X(IN), Y(UPDATED)))
BLAS(our_saxpy, VOID(N, input("alpha", 1), X(IN), Y(UPDATED)))
BLAS(our_saxpy_noblas, VOID(N, input("alpha", 1), X(IN), Y(UPDATED)))
BLAS(w2v_sdot, NUMBER(NAN, N, X(IN), Y(IN)))
BLAS(w2v_dsdot, NUMBER(NAN, N, X(IN), Y(IN)))
BLAS(our_dot, NUMBER(NAN, N, X(IN), Y(IN)))
BLAS(our_dot_float, NUMBER(NAN, N, X(IN), Y(IN)))
BLAS(our_dot_double, NUMBER(NAN, N, X(IN), Y(IN)))
BLAS(w2v_snrm2, NUMBER(NAN, N, X(IN)))

EXPORT(w2v_sscal, HOT) {
    Vector v = any_vector();
    v.increment = abs(v.increment);
    VOID(N, input("alpha", 1), X(UPDATED));
}

EXPORT(our_dot_noblas, HOT) {
    Vector v = {extent(0, 100000), 1};
    NUMBER(NAN, N, input("X", v.len), nowhere(), input("Y", v.len), nowhere());
}

EXPORT(w2v_exp_table, HOT) {
    const float *table;
    POINTER(table);
    note(table, 1000 * sizeof *table);
}

EXPORT(random_int32, HOT) { NUMBER(0, ONE("next_random", UPDATED, unsigned long long, 1 << 30)); }

EXPORT(bisect_left, HOT) {
    size_t len = extent(0, 100000), key = choice(3) * len / 2;
    uint32_t *rising = ROOM(uint32_t, len);
    for (size_t i = 0; i < len; i++) {
        rising[i] = i;
    }
    NUMBER(0, COPY("a", IN, rising, len), key, 0, size("hi", len));
}
