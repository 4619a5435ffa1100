/* Descriptors of tensors, and the ways to spoil them. */

#include "tensor.h"

Form any_form_of(Type type) {
    size_t rows = extent(0, 53000), cols = extent(0, 53000);
    return (Form){rows, cols, type, choice(ORDERS)};
}

Form any_form(void) {
    Form f = any_form_of(F32);
    f.type = choice(4);
    return f;
}

static Layout layout_of(Form f) {
    switch (f.order) {
    case DENSE: return (Layout){f.rows, f.cols, f.cols, 1};
    case TRANSPOSED: return (Layout){f.cols, f.rows, padded(f.rows, f.cols), 1};
    case EVERY_SECOND: return (Layout){f.rows, f.cols, padded(2 * f.cols, f.rows), 2};
    default: return (Layout){f.rows, f.cols, padded(f.cols, f.rows), 1};
    }
}

LkTensor *tensor_as(const char *name, Role role, Form f, LkDataType dtype) {
    if (role & OPTIONAL && is_absent(name)) {
        return NULL;
    }
    Layout layout = layout_of(f);
    void *data = strided(name, role & ~OPTIONAL, f.type, layout);
    LkTensor t = {data, {LK_DEVICE_CPU, 0}, f.heads ? 3 : 2, dtype};
    int64_t all_extents[] = {f.heads, f.heads ? f.rows / f.heads : f.rows, f.cols};
    int64_t all_strides[] = {0, layout.row_stride, layout.col_stride};
    int64_t *shape = all_extents + 1, *strides = all_strides + 1;
    if (f.order == TRANSPOSED) {
        strides[0] = 1, strides[1] = layout.row_stride;
    } else if (f.order == BACKWARDS && f.rows && f.cols) {
        t.byte_offset = ((f.rows - 1) * strides[0] + f.cols - 1) * t.dtype.bits / 8;
        strides[0] *= -1, strides[1] *= -1;
    }
    all_strides[0] = shape[0] * strides[0];
    shape[1] = size(name, shape[1]);
    if (f.order != DENSE && spoil(name)) {
        strides[shape[0] == 1] = INT64_MIN;
    }
    size_t first = 3 - t.ndim;
    t.shape = COPY(name, IN, all_extents + first, t.ndim);
    t.strides = f.order == DENSE ? NULL : COPY(name, IN | NULLABLE, all_strides + first, t.ndim);
    t.ndim = known(name, t.ndim);
    t.byte_offset = spoil(name) ? UINT64_MAX - 63 : t.byte_offset;
    t.dtype.code = spoil_with(LK_UNSUPPORTED, name) ? 99 : t.dtype.code;
    t.device.device_type += spoil_with(LK_UNSUPPORTED, name);
    return COPY(name, IN | (role & OPTIONAL), &t, 1);
}

const LkTensor *tensor(const char *name, Role role, Form f) {
    static const LkDataType types[] = {[F32] = {LK_DTYPE_FLOAT, 32, 1},
                                       [F64] = {LK_DTYPE_FLOAT, 64, 1},
                                       [F16] = {LK_DTYPE_FLOAT, 16, 1},
                                       [BF16] = {LK_DTYPE_BFLOAT, 16, 1},
                                       [BYTE] = {LK_DTYPE_UINT, 8, 1}};
    return tensor_as(name, role, f, types[f.type]);
}

int checked_axis(const char *name, int axis) {
    return spoil(name) ? 2 : spoil(name) ? -3 : axis;
}
