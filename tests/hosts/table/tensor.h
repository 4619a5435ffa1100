/* What a probe with tensors is written with, besides probe.h. A tensor has two axes, or three. */

#ifndef TENSOR_H
#define TENSOR_H

#include "probe.h"

typedef enum { DENSE, PADDED, TRANSPOSED, EVERY_SECOND, BACKWARDS, ORDERS } Order;

typedef struct {
    size_t rows, cols;
    Type type;
    Order order;
    /* Unless it is 0, a first axis of this extent divides the rows. */
    size_t heads;
} Form;

/* Takes two extents and a choice of order. The second also takes a choice among the floats. */
Form any_form_of(Type type);
Form any_form(void);

/* `role` is that of the elements. A refusal of any part names the descriptor. */
const LkTensor *tensor(const char *name, Role role, Form f);

/* Likewise, but the descriptor calls the elements `dtype`. */
LkTensor *tensor_as(const char *name, Role role, Form f, LkDataType dtype);

int checked_axis(const char *name, int axis);

#endif
