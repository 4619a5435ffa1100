/*
 * NiuTensor's element-wise functions for C++11, on its own tensors: write `lanekit::_Div` for
 * `nts::_Div`. niutensor.h has each function's contract.
 *
 * A tensor is any type with these public fields of `nts::XTensor`, in any order:
 *
 *   data      the elements, dense and row-major
 *   order     the number of axes, 0 to 8
 *   dimSize   the extents, the outermost first
 *   dataType  X_FLOAT (2), X_FLOAT16 (3) or X_DOUBLE (4), alike in all tensors of a call
 *   devID     negative, which is the CPU
 *   isSparse  false
 *
 * The caller allocates each output, which may also be an input. No graph link is recorded. A
 * refusal throws `lanekit::Refusal`, and leaves the outputs as they were.
 *
 * Where NiuTensor's functions are visible too, a call without `lanekit::` is still NiuTensor's.
 */

#ifndef LANEKIT_NIUTENSOR_HPP
#define LANEKIT_NIUTENSOR_HPP

#include <stdexcept>
#include <string>

#include "niutensor.h"

namespace lanekit {

/** A refused call. `what()` names the C function, the argument, its value and the rule. */
class Refusal : public std::runtime_error {
public:
    Refusal(LkStatus status, const std::string &message)
        : std::runtime_error(message), status_(status) {}

    /** `LK_UNSUPPORTED` for a GPU, a sparse tensor or an element type that is not taken. */
    LkStatus status() const noexcept { return status_; }

private:
    LkStatus status_;
};

/* Calls into this namespace are qualified, so that none finds a function beside the tensor type. */
namespace xtensor {

/** Keeps a parameter out of deduction, so that it takes NULL. */
template <class Tensor> struct Optional {
    using Pointer = Tensor *;
};

/** The checked descriptor of one argument, with the extents that it points to. */
class View {
public:
    template <class Tensor>
    View(const char *function, const char *name, const Tensor *tensor, bool required = true)
        : function_(function), name_(name), present_(tensor != nullptr) {
        if (present_) {
            describe(*tensor);
        } else if (required) {
            refuse(LK_INVALID_ARGUMENT, "` is NULL; it must point to a tensor");
        }
    }

    View(const View &) = delete;
    View &operator=(const View &) = delete;

    operator const LkTensor *() const { return present_ ? &descriptor_ : nullptr; }

private:
    enum { kMaxOrder = 8, kFloat = 2, kFloat16 = 3, kDouble = 4 };

    template <class Tensor> void describe(const Tensor &tensor) {
        if (tensor.devID >= 0) {
            refuse(LK_UNSUPPORTED,
                   "` is on GPU " + std::to_string(tensor.devID) + "; it must be on the CPU");
        }
        if (tensor.isSparse) {
            refuse(LK_UNSUPPORTED, "` is sparse; it must be dense");
        }
        if (tensor.order < 0 || tensor.order > kMaxOrder) {
            refuse(LK_INVALID_ARGUMENT,
                   "->order` is " + std::to_string(tensor.order) + "; it must lie in 0 to 8");
        }
        for (int axis = 0; axis < tensor.order; axis++) {
            shape_[axis] = extent(axis, tensor.dimSize[axis]);
        }
        const LkDataType type = {LK_DTYPE_FLOAT, bits(static_cast<int>(tensor.dataType)), 1};
        descriptor_ = {tensor.data, {LK_DEVICE_CPU, 0}, tensor.order, type, shape_, nullptr, 0};
    }

    int64_t extent(int axis, int64_t size) const {
        if (size < 0) {
            refuse(LK_INVALID_ARGUMENT, "->dimSize[" + std::to_string(axis) + "]` is " +
                                            std::to_string(size) + "; it must be at least 0");
        }
        return size;
    }

    uint8_t bits(int type) const {
        switch (type) {
        case kFloat16:
            return 16;
        case kFloat:
            return 32;
        case kDouble:
            return 64;
        default:
            refuse(LK_UNSUPPORTED, "->dataType` is " + std::to_string(type) +
                                       "; it must be X_FLOAT (2), X_FLOAT16 (3) or X_DOUBLE (4)");
        }
    }

    /** `fault` goes on from the argument's name, and closes its quotes. */
    [[noreturn]] void refuse(LkStatus status, const std::string &fault) const {
        throw Refusal(status, std::string(function_) + ": `" + name_ + fault);
    }

    const char *function_;
    const char *name_;
    bool present_;
    int64_t shape_[kMaxOrder];
    LkTensor descriptor_;
};

/** Throws the library's refusal, whose status no later `lk_take_status` then sees. */
inline void check(LkStatus status) {
    if (status != LK_OK) {
        const std::string message = lk_last_error();
        throw Refusal(lk_take_status(), message);
    }
}

template <class Function, class Tensor, class... Scalars>
void into(const char *name, Function function, const Tensor *a, const Tensor *b, Tensor *c,
          Scalars... scalars) {
    const View first(name, "a", a), second(name, "b", b), output(name, "c", c);
    xtensor::check(function(first, second, output, scalars...));
}

template <class Function, class Tensor, class... Scalars>
void in_place(const char *name, Function function, Tensor *a, const Tensor *b, Scalars... scalars) {
    const View first(name, "a", a), second(name, "b", b);
    xtensor::check(function(first, second, scalars...));
}

template <class Function, class Tensor, class... Scalars>
void backward(const char *name, Function function, const Tensor *a, const Tensor *b,
              const Tensor *dc, Tensor *da, Tensor *db, Scalars... scalars) {
    const View first(name, "a", a), second(name, "b", b), of_result(name, "dc", dc);
    const View of_first(name, "da", da, false), of_second(name, "db", db, false);
    xtensor::check(function(first, second, of_result, of_first, of_second, scalars...));
}

} // namespace xtensor

/** c = a / b + alpha * c, repeating a and b along the axis `leadingDim`. */
template <class Tensor>
void _Div(const Tensor *a, const Tensor *b, Tensor *c, float alpha = 0, int leadingDim = 0) {
    xtensor::into("nts_Div", ::nts_Div, a, b, c, alpha, leadingDim);
}

/** a = a / b + alpha * a, repeating b along the axis `leadingDim`. */
template <class Tensor>
void _DivMe(Tensor *a, const Tensor *b, float alpha = 0, int leadingDim = 0) {
    xtensor::in_place("nts_DivMe", ::nts_DivMe, a, b, alpha, leadingDim);
}

/** c = a / b + alpha * c, where b is a vector along axis n. */
template <class Tensor>
void _DivDim(const Tensor *a, const Tensor *b, Tensor *c, int n, float alpha = 0) {
    xtensor::into("nts_DivDim", ::nts_DivDim, a, b, c, n, alpha);
}

/** The same with c = a. */
template <class Tensor> void _DivDim(Tensor *a, const Tensor *b, int n, float alpha = 0) {
    lanekit::_DivDim(a, b, a, n, alpha);
}

/** The axis of a along which b is a vector for `_DivDim`, or -1. */
template <class Tensor> int GetDivDimIndex(const Tensor *a, const Tensor *b) {
    const char *name = "nts_GetDivDimIndex";
    const xtensor::View first(name, "a", a), second(name, "b", b);
    return ::nts_GetDivDimIndex(first, second);
}

/** The same by reference. The unnamed parameter keeps pointers away from this overload. */
template <class Tensor, class = decltype(Tensor::order)>
int GetDivDimIndex(const Tensor &a, const Tensor &b) {
    return lanekit::GetDivDimIndex(&a, &b);
}

/** c = a / b + alpha * c, where b is a scalar, a vector along some axis, or shaped like a. */
template <class Tensor>
void Div(const Tensor *a, const Tensor *b, Tensor *c, float alpha = 0, int leadingDim = 0) {
    xtensor::into("nts_DivAuto", ::nts_DivAuto, a, b, c, alpha, leadingDim);
}

/** The same by reference. */
template <class Tensor, class = decltype(Tensor::order)>
void Div(const Tensor &a, const Tensor &b, Tensor &c, float alpha = 0, int leadingDim = 0) {
    lanekit::Div(&a, &b, &c, alpha, leadingDim);
}

/** The backward step of `MATH_DIV`. It adds to da and to db, of which either may be NULL. */
template <class Tensor>
void DivBackward(const Tensor *a, const Tensor *b, const Tensor *dc,
                 typename xtensor::Optional<Tensor>::Pointer da,
                 typename xtensor::Optional<Tensor>::Pointer db) {
    xtensor::backward("nts_DivBackward", ::nts_DivBackward, a, b, dc, da, db);
}

/** The backward step of `MATH_DIVDIM`, likewise. */
template <class Tensor>
void DivDimBackward(const Tensor *a, const Tensor *b, const Tensor *dc,
                    typename xtensor::Optional<Tensor>::Pointer da,
                    typename xtensor::Optional<Tensor>::Pointer db, int n) {
    xtensor::backward("nts_DivDimBackward", ::nts_DivDimBackward, a, b, dc, da, db, n);
}

/** c = a * b + alpha * c, repeating a and b along the axis `leadingDim`. */
template <class Tensor>
void _Multiply(const Tensor *a, const Tensor *b, Tensor *c, float alpha = 0, int leadingDim = 0) {
    xtensor::into("nts_Multiply", ::nts_Multiply, a, b, c, alpha, leadingDim);
}

/** a = a * b + alpha * a, repeating b along the axis `leadingDim`. */
template <class Tensor>
void _MultiplyMe(Tensor *a, const Tensor *b, float alpha = 0, int leadingDim = 0) {
    xtensor::in_place("nts_MultiplyMe", ::nts_MultiplyMe, a, b, alpha, leadingDim);
}

/** c = a * b + alpha * c, where b is a vector along axis n. */
template <class Tensor>
void _MultiplyDim(const Tensor *a, const Tensor *b, Tensor *c, int n, float alpha = 0) {
    xtensor::into("nts_MultiplyDim", ::nts_MultiplyDim, a, b, c, n, alpha);
}

/** The same with c = a. */
template <class Tensor> void _MultiplyDim(Tensor *a, const Tensor *b, int n, float alpha = 0) {
    lanekit::_MultiplyDim(a, b, a, n, alpha);
}

/** The same, under the name that NiuTensor has for it. */
template <class Tensor> void _MultiplyDimMe(Tensor *a, const Tensor *b, int n, float alpha = 0) {
    lanekit::_MultiplyDim(a, b, a, n, alpha);
}

/** c = a + beta * b, for any shapes with equally many elements. */
template <class Tensor> void _Sum(const Tensor *a, const Tensor *b, Tensor *c, float beta = 1) {
    xtensor::into("nts_Sum", ::nts_Sum, a, b, c, beta);
}

/** a = a + beta * b, likewise. */
template <class Tensor> void _SumMe(Tensor *a, const Tensor *b, float beta = 1) {
    xtensor::in_place("nts_SumMe", ::nts_SumMe, a, b, beta);
}

/** c = a + beta * b, where b is a vector along axis n. */
template <class Tensor>
void _SumDim(const Tensor *a, const Tensor *b, Tensor *c, int n, float beta = 1) {
    xtensor::into("nts_SumDim", ::nts_SumDim, a, b, c, n, beta);
}

/** The same with c = a. */
template <class Tensor> void _SumDim(Tensor *a, const Tensor *b, int n, float beta = 1) {
    lanekit::_SumDim(a, b, a, n, beta);
}

/** c = a - beta * b, for any shapes with equally many elements. */
template <class Tensor> void _Sub(const Tensor *a, const Tensor *b, Tensor *c, float beta = 1) {
    xtensor::into("nts_Sub", ::nts_Sub, a, b, c, beta);
}

/** a = a - beta * b, likewise. */
template <class Tensor> void _SubMe(Tensor *a, const Tensor *b, float beta = 1) {
    xtensor::in_place("nts_SubMe", ::nts_SubMe, a, b, beta);
}

/** c = a - beta * b, where b is a vector along axis n. */
template <class Tensor>
void _SubDim(const Tensor *a, const Tensor *b, Tensor *c, int n, float beta = 1) {
    xtensor::into("nts_SubDim", ::nts_SubDim, a, b, c, n, beta);
}

/** The same with c = a. */
template <class Tensor> void _SubDim(Tensor *a, const Tensor *b, int n, float beta = 1) {
    lanekit::_SubDim(a, b, a, n, beta);
}

} // namespace lanekit

#endif /* LANEKIT_NIUTENSOR_HPP */
