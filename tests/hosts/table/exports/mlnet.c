/* mlnet.h: the routines that take indices. */

#include <lanekit/mlnet.h>

#include "probe.h"

enum { LONG = 100000 };

/* The arguments have arrays of `n` floats, and the count follows them. */
#define UPDATE(name, ...) \
    EXPORT(name, HOT) { \
        size_t n = extent(0, LONG); \
        VOID(__VA_ARGS__, count("c", n)); \
    }

/* The sparse routines index arrays of this length. */
enum { DENSE = 23 };
#define IDX indices("idx", n, 0, DENSE, true)

UPDATE(AddScaleSU, 0.5f, input("src", n), IDX, updated("dst", DENSE))
UPDATE(AddSU, input("src", n), IDX, updated("dst", DENSE))
UPDATE(SdcaL1UpdateSU, 0.5f, input("src", n), IDX, 0.25f, updated("v", DENSE), updated("w", DENSE))

EXPORT(DotSU, HOT) {
    size_t n = extent(0, LONG);
    NUMBER(NAN, input("dense", DENSE), input("src", n), IDX, count("c", n));
}

EXPORT(ZeroItemsU, HOT) {
    size_t n = extent(0, LONG);
    VOID(updated("dst", DENSE), DENSE, IDX, count("cidx", n));
}

EXPORT(ZeroMatrixItemsCore, HOT) {
    size_t n = extent(0, LONG), cols = extent(1, LONG), rows = 5, stride = padded(cols, rows);
    VOID(matrix("dst", UPDATED, rows, cols, stride), 0, count("ccol", cols),
         count("cfltRow", stride), indices("idx", n, 0, rows * cols, true), count("cidx", n));
}

EXPORT(MatMulP, HOT) {
    size_t rows = extent(0, 20000), cols = extent(1, 20000), listed = extent(0, 20000);
    VOID(input("mat", rows * cols), indices("pos", listed, 4, cols, true), input("src", cols), 4,
         count("iposMin", 0), listed, output("dst", rows), count("crow", rows),
         count("ccol", cols));
}

/* The factorization machine. Its fields are few, as the sums grow with their square. */

enum { FEATURES = 3 };

typedef struct {
    size_t fields, dim, entries;
    /* The first feature in use. */
    size_t first;
} Example;

static Example any_example(void) {
    static const size_t dims[] = {4, 8, 12, 16, 20, 32};
    size_t fields = 1 + extent(0, 40) % 41, dim = extent(0, 300), entries = extent(0, 20000);
    /* Common dimensions have code of their own. */
    unsigned common = choice(8);
    dim = common < 6 ? dims[common] : dim;
    fields = common == 7 ? 2 : fields;
    return (Example){fields, dim, entries, skipped(fields * dim + !dim)};
}

#define ENTRIES(e) \
    count("count", e.entries), indices("fieldIndices", e.entries, 0, e.fields, true), \
        indices("featureIndices", e.entries, e.first, FEATURES, true), \
        input("featureValues", e.entries)

/* `len` floats for each feature. */
static float *per_feature(const char *name, Role role, Example e, size_t len) {
    return (float *)array(name, role, F32, FEATURES * len) - e.first * len;
}

/* Sums of squares, which are positive. */
static float *accumulators(const char *name, Example e, size_t len) {
    float *ones = ROOM(float, FEATURES * len);
    for (size_t i = 0; i < FEATURES * len; i++) {
        ones[i] = 1;
    }
    return (float *)COPY(name, UPDATED, ones, FEATURES * len) - e.first * len;
}

EXPORT(CalculateIntermediateVariablesNative, HOT) {
    Example e = any_example();
    size_t row = e.fields * e.dim;
    VOID(count("fieldCount", e.fields), count("latentDim", e.dim), ENTRIES(e),
         per_feature("linearWeights", IN, e, 1), per_feature("latentWeights", IN, e, row),
         output("latentSum", e.fields * row), output("response", 1));
}

EXPORT(CalculateGradientAndUpdateNative, HOT) {
    Example e = any_example();
    size_t row = e.fields * e.dim;
    VOID(0.01f, 0.01f, 0.1f, count("fieldCount", e.fields), count("latentDim", e.dim), 1,
         ENTRIES(e), input("latentSum", e.fields * row), 0.5f,
         per_feature("linearWeights", UPDATED, e, 1), per_feature("latentWeights", UPDATED, e, row),
         accumulators("linearAccum", e, 1), accumulators("latentAccum", e, row));
}
