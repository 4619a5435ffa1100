/* hpt.h and niutensor.h, where shapes or types differ. All tensors of a call lie one way. */

#include <lanekit/hpt.h>
#include <lanekit/niutensor.h>

#include "tensor.h"

/* Floats, or what else gives a softmax of the form's type. Integers have the bits of a float. */
static const LkTensor *logits(Form f) {
    static const Type narrower[] = {BYTE, F16, BF16};
    static const LkDataType bytes[] = {{LK_DTYPE_INT, 8, 1}, {LK_DTYPE_UINT, 8, 1}};
    unsigned kind = f.type == BF16 ? 0 : any("logits", 4);
    f.type = f.type == F32 && kind == 1 ? narrower[any("narrower", 3)] : f.type;
    if (f.type == BYTE) {
        return tensor_as("in", IN, f, bytes[any("signed", 2)]);
    }
    uint8_t code = any("signed", 2) ? LK_DTYPE_INT : LK_DTYPE_UINT;
    uint8_t bits = f.type == F16 ? 16 : f.type == F32 ? 32 : 64;
    return kind == 2 ? tensor_as("in", IN, f, (LkDataType){code, bits, 1}) : tensor("in", IN, f);
}

/* The form of a vector along an axis. */
static Form along(Form f, unsigned axis) {
    return (Form){axis ? 1 : f.rows, axis ? f.cols : 1, f.type, f.order};
}

/* The arguments have a form `f`, and an `axis` of it. */
#define PROBE_ON_AXIS(name, ...) \
    EXPORT(name, HOT) { \
        Form f = any_form(); \
        unsigned axis = choice(2); \
        STATUS(__VA_ARGS__); \
    }

#define FORWARD logits(f), tensor("out", OUT, f), checked_axis("axis", axis)

PROBE_ON_AXIS(hpt_softmax, FORWARD)
PROBE_ON_AXIS(hpt_log_softmax, FORWARD)

#define A_B(role, form_of_b) tensor("a", role, f), tensor("b", IN, form_of_b)
#define A_B_C(form_of_b, role) A_B(IN, form_of_b), tensor("c", role, f)
#define LEADING_DIM checked_axis("leadingDim", axis)

/* Its last axis repeats within that of `f`. */
static Form shorter(Form f) {
    return (Form){f.rows, (f.cols + 2) / 3, f.type, f.order};
}

#define CYCLIC(role) A_B(role, axis ? shorter(f) : f)

PROBE_ON_AXIS(nts_Div, CYCLIC(IN), tensor("c", OUT, f), 0, LEADING_DIM)
PROBE_ON_AXIS(nts_Multiply, CYCLIC(IN), tensor("c", UPDATED, f), 0.5f, LEADING_DIM)
PROBE_ON_AXIS(nts_DivMe, CYCLIC(UPDATED), 0.5f, LEADING_DIM)
PROBE_ON_AXIS(nts_MultiplyMe, CYCLIC(UPDATED), 0, LEADING_DIM)
PROBE_ON_AXIS(nts_DivAuto, A_B_C(f, UPDATED), 0.5f, LEADING_DIM)

PROBE_ON_AXIS(nts_DivDim, A_B_C(along(f, axis), OUT), axis, 0)
PROBE_ON_AXIS(nts_MultiplyDim, A_B_C(along(f, axis), UPDATED), axis, 0.5f)
PROBE_ON_AXIS(nts_SumDim, A_B_C(along(f, axis), OUT), axis, 1)
PROBE_ON_AXIS(nts_SubDim, A_B_C(along(f, axis), OUT), axis, 0.5f)

PROBE_ON_AXIS(nts_DivDimBackward, A_B(IN, along(f, axis)), tensor("dc", IN, f),
              tensor("da", UPDATED | OPTIONAL, f), tensor("db", UPDATED | OPTIONAL, along(f, axis)),
              axis)

/* A descriptor of which only the shape may be read. */
static const LkTensor *shape_alone(const char *name, size_t ndim, int64_t last) {
    int64_t *shape = ROOM(int64_t, ndim);
    for (size_t i = 0; i < ndim; i++) {
        shape[i] = i == ndim - 1 ? (int64_t)size(name, last) : 1;
    }
    LkTensor t = {nowhere(), {LK_DEVICE_CPU, 0}, known(name, ndim), {LK_DTYPE_FLOAT, 32, 1}};
    t.shape = COPY(name, IN, shape, ndim);
    t.strides = nowhere();
    return COPY(name, IN, &t, 1);
}

EXPORT(nts_GetDivDimIndex, HOT) {
    size_t ndim = extent(0, 32) % 33;
    NUMBER(-1, shape_alone("a", ndim, 5), shape_alone("b", 1, 5));
}
