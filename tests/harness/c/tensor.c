/* Descriptors of tensors. */

#include "harness.h"

static LkTensor *row_major(void *data, LkDataType type, int32_t ndim, int64_t *shape) {
    LkTensor tensor = {data, {LK_DEVICE_CPU, 0}, ndim, type, shape, NULL, 0};
    return place(&tensor, 1, sizeof tensor);
}

LkTensor *tensor(const Case *c, const char *key) {
    char shape[32], strides[32], offset[32];
    snprintf(shape, sizeof shape, "%s.shape", key);
    snprintf(strides, sizeof strides, "%s.strides", key);
    snprintf(offset, sizeof offset, "%s.offset", key);
    LkTensor *view = row_major(array(c, key), data_type(c, key), length(c, shape), array(c, shape));
    view->strides = array(c, strides);
    view->byte_offset = length(c, offset) ? integer(c, offset) * view->dtype.bits / 8 : 0;
    return view;
}

LkTensor *floats(float *data, int32_t ndim, int64_t *shape) {
    return row_major(data, (LkDataType){LK_DTYPE_FLOAT, 32, 1}, ndim, shape);
}

LkTensor *vector(float *data, int64_t count) {
    return floats(data, 1, PLACE(int64_t, count));
}
