/* hpt.h and niutensor.h. All tensors of a call lie one way. */

#include <lanekit/hpt.h>
#include <lanekit/niutensor.h>

#include "probe.h"

typedef enum { DENSE, PADDED, TRANSPOSED, EVERY_SECOND, BACKWARDS, ORDERS } Order;

typedef struct {
    size_t rows, cols;
    Type type;
    Order order;
} Form;

static Form any_form(void) {
    size_t rows = extent(0, 53000), cols = extent(0, 53000);
    Order order = choice(ORDERS);
    return (Form){rows, cols, choice(4), order};
}

static Layout layout_of(Form f) {
    switch (f.order) {
    case DENSE: return (Layout){f.rows, f.cols, f.cols, 1};
    case TRANSPOSED: return (Layout){f.cols, f.rows, padded(f.rows, f.cols), 1};
    case EVERY_SECOND: return (Layout){f.rows, f.cols, padded(2 * f.cols, f.rows), 2};
    default: return (Layout){f.rows, f.cols, padded(f.cols, f.rows), 1};
    }
}

/* `role` is that of the elements. A refusal of any part names the descriptor. */
static LkTensor *describe(const char *name, Role role, Form f, LkDataType dtype) {
    if (role & OPTIONAL && is_absent(name)) {
        return NULL;
    }
    Layout layout = layout_of(f);
    void *data = strided(name, role & ~OPTIONAL, f.type, layout);
    LkTensor t = {data, {LK_DEVICE_CPU, 0}, 2, dtype};
    int64_t shape[] = {f.rows, f.cols}, strides[] = {layout.row_stride, layout.col_stride};
    if (f.order == TRANSPOSED) {
        strides[0] = 1, strides[1] = layout.row_stride;
    } else if (f.order == BACKWARDS && f.rows && f.cols) {
        t.byte_offset = ((f.rows - 1) * strides[0] + f.cols - 1) * t.dtype.bits / 8;
        strides[0] *= -1, strides[1] *= -1;
    }
    shape[1] = size(name, shape[1]);
    if (f.order != DENSE && spoil(name)) {
        strides[f.rows == 1] = INT64_MIN;
    }
    t.shape = COPY(name, IN, shape, 2);
    t.strides = f.order == DENSE ? NULL : COPY(name, IN | NULLABLE, strides, 2);
    t.ndim = known(name, t.ndim);
    t.byte_offset = spoil(name) ? UINT64_MAX - 63 : t.byte_offset;
    t.dtype.code = spoil_with(LK_UNSUPPORTED, name) ? 99 : t.dtype.code;
    t.device.device_type += spoil_with(LK_UNSUPPORTED, name);
    return COPY(name, IN | (role & OPTIONAL), &t, 1);
}

static const LkTensor *tensor(const char *name, Role role, Form f) {
    static const LkDataType types[] = {[F32] = {LK_DTYPE_FLOAT, 32, 1},
                                       [F64] = {LK_DTYPE_FLOAT, 64, 1},
                                       [F16] = {LK_DTYPE_FLOAT, 16, 1},
                                       [BF16] = {LK_DTYPE_BFLOAT, 16, 1}};
    return describe(name, role, f, types[f.type]);
}

/* Floats, or what else gives a softmax of the form's type. Integers have the bits of a float. */
static const LkTensor *logits(Form f) {
    static const Type narrower[] = {BYTE, F16, BF16};
    static const LkDataType bytes[] = {{LK_DTYPE_INT, 8, 1}, {LK_DTYPE_UINT, 8, 1}};
    unsigned kind = f.type == BF16 ? 0 : any("logits", 4);
    f.type = f.type == F32 && kind == 1 ? narrower[any("narrower", 3)] : f.type;
    if (f.type == BYTE) {
        return describe("in", IN, f, bytes[any("signed", 2)]);
    }
    uint8_t code = any("signed", 2) ? LK_DTYPE_INT : LK_DTYPE_UINT;
    uint8_t bits = f.type == F16 ? 16 : f.type == F32 ? 32 : 64;
    return kind == 2 ? describe("in", IN, f, (LkDataType){code, bits, 1}) : tensor("in", IN, f);
}

/* The form of a vector along an axis. */
static Form along(Form f, unsigned axis) {
    return (Form){axis ? 1 : f.rows, axis ? f.cols : 1, f.type, f.order};
}

/* The arguments have a form `f`. */
#define PROBE(name, ...) \
    EXPORT(name, HOT) { \
        Form f = any_form(); \
        STATUS(__VA_ARGS__); \
    }

/* They also have an `axis` of it. */
#define PROBE_ON_AXIS(name, ...) \
    EXPORT(name, HOT) { \
        Form f = any_form(); \
        unsigned axis = choice(2); \
        STATUS(__VA_ARGS__); \
    }

static int checked_axis(const char *name, int axis) {
    return spoil(name) ? 2 : spoil(name) ? -3 : axis;
}

#define FORWARD logits(f), tensor("out", OUT, f), checked_axis("axis", axis)
#define BACKWARD \
    tensor("y", IN, f), tensor("dy", IN, f), tensor("dx", OUT, f), checked_axis("axis", axis)

PROBE_ON_AXIS(hpt_softmax, FORWARD)
PROBE_ON_AXIS(hpt_log_softmax, FORWARD)
PROBE_ON_AXIS(hpt_softmax_backward, BACKWARD)
PROBE_ON_AXIS(hpt_log_softmax_backward, BACKWARD)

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

PROBE(nts_Sum, A_B_C(f, OUT), 1)
PROBE(nts_Sub, A_B_C(f, OUT), 0.5f)
PROBE(nts_SumMe, A_B(UPDATED, f), 0.5f)
PROBE(nts_SubMe, A_B(UPDATED, f), 1)

PROBE_ON_AXIS(nts_DivDim, A_B_C(along(f, axis), OUT), axis, 0)
PROBE_ON_AXIS(nts_MultiplyDim, A_B_C(along(f, axis), UPDATED), axis, 0.5f)
PROBE_ON_AXIS(nts_SumDim, A_B_C(along(f, axis), OUT), axis, 1)
PROBE_ON_AXIS(nts_SubDim, A_B_C(along(f, axis), OUT), axis, 0.5f)

#define GRADIENTS(form_of_b) \
    A_B(IN, form_of_b), tensor("dc", IN, f), tensor("da", UPDATED | OPTIONAL, f), \
        tensor("db", UPDATED | OPTIONAL, form_of_b)

PROBE(nts_DivBackward, GRADIENTS(f))
PROBE_ON_AXIS(nts_DivDimBackward, GRADIENTS(along(f, axis)), axis)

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
