/*
 * niutensor.hpp on two stand-ins for `nts::XTensor`, whose fields lie in different orders. It
 * stops at the first failed check. All the numbers here are exact in their type.
 */

#include <lanekit/niutensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace nts {

enum TENSOR_DATA_TYPE { X_INT, X_INT8, X_FLOAT, X_FLOAT16, X_DOUBLE };

struct XTensor {
    void *data;
    int order;
    int dimSize[8];
    TENSOR_DATA_TYPE dataType;
    int devID;
    bool isSparse;
};

struct Reordered {
    bool isSparse;
    char name[21];
    int devID;
    TENSOR_DATA_TYPE dataType;
    int dimSize[8];
    int dimSizeRDI[8];
    int order;
    void *data;
};

/* Functions of the same names as the adapter's, in the namespace of the tensors. */
int own_calls;

void _Div(const XTensor *, const XTensor *, XTensor *, float = 0, int = 0) { own_calls++; }
void _DivDim(const XTensor *, const XTensor *, XTensor *, int, float = 0) { own_calls++; }
void _SumMe(XTensor *, const XTensor *, float = 1) { own_calls++; }
void Div(const XTensor &, const XTensor &, XTensor &, float = 0, int = 0) { own_calls++; }
int GetDivDimIndex(const XTensor &, const XTensor &) { return own_calls++; }

} // namespace nts

namespace {

void check(bool holds, int line, const std::string &claim) {
    if (!holds) {
        std::fprintf(stderr, "%s:%d: %s\n", __FILE__, line, claim.c_str());
        std::exit(EXIT_FAILURE);
    }
}

template <class Call> void check_refused(Call call, int line, LkStatus status, const char *part) {
    try {
        call();
    } catch (const lanekit::Refusal &refusal) {
        const std::string message = refusal.what();
        check(refusal.status() == status, line, "the status of: " + message);
        check(message.find(part) != std::string::npos, line, "the message is: " + message);
        return check(lk_take_status() == LK_OK, line, "the status was left behind");
    }
    check(false, line, "nothing was thrown");
}

#define CHECK(...) check(__VA_ARGS__, __LINE__, #__VA_ARGS__)
#define CHECK_REFUSED(call, status, part) check_refused([&] { call; }, __LINE__, status, part)

/** A tensor that owns its elements. */
template <class Tensor, class Element = float, nts::TENSOR_DATA_TYPE Type = nts::X_FLOAT>
struct Owner {
    Owner(const std::vector<int> &shape, const std::vector<Element> &values) : elements(values) {
        t.data = elements.data();
        t.order = static_cast<int>(shape.size());
        std::fill_n(t.dimSize, 8, -1);
        std::copy(shape.begin(), shape.end(), t.dimSize);
        t.dataType = Type;
        t.devID = -1;
    }

    bool holds(const std::vector<Element> &values) const { return elements == values; }

    std::vector<Element> elements;
    Tensor t = {};
};

/** Each function is called with its defaults, and then with every argument. */
template <class Tensor> struct Tests {
    using Floats = Owner<Tensor>;

    const Floats a{{2, 2}, {8, 16, 24, 32}}, b{{2, 2}, {1, 2, 4, 8}};
    const Floats row{{1, 2}, {2, 4}}, column{{2, 1}, {2, 4}};
    Floats c{{2, 2}, {NAN, NAN, NAN, NAN}};

    void div() {
        lanekit::_Div(&a.t, &row.t, &c.t);
        CHECK(c.holds({4, 4, 12, 8}));
        lanekit::_Div(&a.t, &column.t, &c.t, 2, 1);
        CHECK(c.holds({12, 16, 30, 24}));
        lanekit::_DivMe(&c.t, &row.t);
        CHECK(c.holds({6, 4, 15, 6}));
        lanekit::_DivMe(&c.t, &column.t, 2, 1);
        CHECK(c.holds({15, 10, 33.75, 13.5}));
    }

    void div_dim() {
        lanekit::_DivDim(&a.t, &row.t, &c.t, 0);
        CHECK(c.holds({4, 8, 6, 8}));
        lanekit::_DivDim(&a.t, &row.t, &c.t, 1, 2);
        CHECK(c.holds({12, 20, 24, 24}));
        lanekit::_DivDim(&c.t, &row.t, 0);
        CHECK(c.holds({6, 10, 6, 6}));
        lanekit::_DivDim(&c.t, &row.t, 1, 2);
        CHECK(c.holds({15, 22.5, 15, 13.5}));
    }

    void div_by_shape() {
        CHECK(lanekit::GetDivDimIndex(a.t, row.t) == 1);
        CHECK(lanekit::GetDivDimIndex(&a.t, &column.t) == 0);
        CHECK(lanekit::GetDivDimIndex(&c.t, &c.t) == -1);

        Floats scalar({}, {8});
        lanekit::Div(a.t, scalar.t, c.t);
        CHECK(c.holds({1, 2, 3, 4}));
        lanekit::Div(a.t, column.t, c.t, 2);
        CHECK(c.holds({6, 12, 12, 16}));
        Tensor *both = &c.t, *divisor = &scalar.t;
        lanekit::Div(both, divisor, both);
        CHECK(c.holds({0.75, 1.5, 1.5, 2}));
        CHECK_REFUSED(lanekit::Div(a.t, b.t, c.t, 0, 2), LK_INVALID_ARGUMENT, "`leadingDim` is 2");
    }

    void gradients() {
        const Floats dc({2, 2}, {1, 2, 4, -8});
        Floats da({2, 2}, {1, 2, 3, 4}), db({2, 2}, {0, 1, 2, 3});
        lanekit::DivBackward(&a.t, &b.t, &dc.t, &da.t, &db.t);
        CHECK(da.holds({2, 3, 4, 3}) && db.holds({-8, -7, -4, 7}));
        lanekit::DivBackward(&a.t, &b.t, &dc.t, &da.t, NULL);
        lanekit::DivBackward(&a.t, &b.t, &dc.t, nullptr, &db.t);
        CHECK(da.holds({3, 4, 5, 2}) && db.holds({-16, -15, -10, 11}));
        lanekit::DivBackward(&a.t, &b.t, &dc.t, &da.t, &da.t);
        CHECK(da.holds({-4, -3, 0, 5}));

        Floats drow({1, 2}, {1, 2});
        lanekit::DivDimBackward(&a.t, &row.t, &dc.t, &da.t, &drow.t, 1);
        CHECK(da.holds({-3.5, -2.5, 2, 3}) && drow.holds({-25, 16}));
        lanekit::DivDimBackward(&a.t, &row.t, &dc.t, &da.t, nullptr, 0);
        lanekit::DivDimBackward(&a.t, &row.t, &dc.t, NULL, &drow.t, 0);
        CHECK(da.holds({-3, -1.5, 3, 1}) && drow.holds({-35, 26}));
    }

    void multiply() {
        lanekit::_Multiply(&b.t, &row.t, &c.t);
        CHECK(c.holds({2, 8, 8, 32}));
        lanekit::_Multiply(&b.t, &column.t, &c.t, 0.5, 1);
        CHECK(c.holds({3, 8, 20, 48}));
        lanekit::_MultiplyMe(&c.t, &row.t);
        CHECK(c.holds({6, 32, 40, 192}));
        lanekit::_MultiplyMe(&c.t, &column.t, -3, 1);
        CHECK(c.holds({-6, -32, 40, 192}));

        lanekit::_MultiplyDim(&b.t, &row.t, &c.t, 0);
        CHECK(c.holds({2, 4, 16, 32}));
        lanekit::_MultiplyDim(&b.t, &row.t, &c.t, 1, 0.5);
        CHECK(c.holds({3, 10, 16, 48}));
        lanekit::_MultiplyDim(&c.t, &row.t, 0);
        CHECK(c.holds({6, 20, 64, 192}));
        lanekit::_MultiplyDim(&c.t, &row.t, 1, -3);
        CHECK(c.holds({-6, 20, -64, 192}));
        lanekit::_MultiplyDimMe(&c.t, &row.t, 0);
        CHECK(c.holds({-12, 40, -256, 768}));
        lanekit::_MultiplyDimMe(&c.t, &row.t, 1, -3);
        CHECK(c.holds({12, 40, 256, 768}));
    }

    void sum() {
        lanekit::_Sum(&a.t, &b.t, &c.t);
        CHECK(c.holds({9, 18, 28, 40}));
        lanekit::_Sum(&a.t, &c.t, &c.t, 2);
        CHECK(c.holds({26, 52, 80, 112}));
        lanekit::_SumMe(&c.t, &b.t);
        CHECK(c.holds({27, 54, 84, 120}));
        lanekit::_SumMe(&c.t, &a.t, -3);
        CHECK(c.holds({3, 6, 12, 24}));

        lanekit::_SumDim(&a.t, &row.t, &c.t, 0);
        CHECK(c.holds({10, 18, 28, 36}));
        lanekit::_SumDim(&a.t, &row.t, &c.t, 1, 2);
        CHECK(c.holds({12, 24, 28, 40}));
        lanekit::_SumDim(&c.t, &row.t, 0);
        CHECK(c.holds({14, 26, 32, 44}));
        lanekit::_SumDim(&c.t, &row.t, 1, 2);
        CHECK(c.holds({18, 34, 36, 52}));
    }

    void sub() {
        lanekit::_Sub(&a.t, &b.t, &c.t);
        CHECK(c.holds({7, 14, 20, 24}));
        lanekit::_Sub(&c.t, &b.t, &c.t, 2);
        CHECK(c.holds({5, 10, 12, 8}));
        lanekit::_SubMe(&c.t, &b.t);
        CHECK(c.holds({4, 8, 8, 0}));
        lanekit::_SubMe(&c.t, &a.t, 0.5);
        CHECK(c.holds({0, 0, -4, -16}));

        lanekit::_SubDim(&a.t, &row.t, &c.t, 0);
        CHECK(c.holds({6, 14, 20, 28}));
        lanekit::_SubDim(&a.t, &row.t, &c.t, 1, 2);
        CHECK(c.holds({4, 8, 20, 24}));
        lanekit::_SubDim(&c.t, &row.t, 0);
        CHECK(c.holds({2, 6, 16, 20}));
        lanekit::_SubDim(&c.t, &row.t, 1, 2);
        CHECK(c.holds({-2, -2, 12, 12}));
    }

    void types_and_orders() {
        Owner<Tensor, double, nts::X_DOUBLE> doubles({1, 1, 1, 1, 1, 1, 1, 2}, {1e300, 0.1});
        lanekit::_SumMe(&doubles.t, &doubles.t);
        CHECK(doubles.holds({2e300, 0.2}));

        /* 2 and 3, squared. */
        Owner<Tensor, uint16_t, nts::X_FLOAT16> halves({2}, {0x4000, 0x4200});
        lanekit::_MultiplyMe(&halves.t, &halves.t);
        CHECK(halves.holds({0x4400, 0x4880}));
        CHECK_REFUSED(lanekit::_SumMe(&halves.t, &doubles.t), LK_UNSUPPORTED, "dtype");
        CHECK(halves.holds({0x4400, 0x4880}));

        Floats empty({0, 3}, {});
        lanekit::_DivMe(&empty.t, &empty.t);
    }

    /** `bad` is refused as each argument, in words that go on from the argument's name. */
    void refuses(Tensor bad, LkStatus status, const std::string &words) {
        const auto about = [&](const char *name) { return std::string(": `") + name + words; };
        Floats out({2, 2}, {1, 2, 3, 4});
        CHECK_REFUSED(lanekit::_Div(&bad, &bad, &bad), status, ("nts_Div" + about("a")).c_str());
        CHECK_REFUSED(lanekit::_SumMe(&out.t, &bad), status, about("b").c_str());
        CHECK_REFUSED(lanekit::_SubDim(&a.t, &row.t, &bad, 0), status, about("c").c_str());
        CHECK_REFUSED(lanekit::GetDivDimIndex(a.t, bad), status, about("b").c_str());
        CHECK_REFUSED(lanekit::DivBackward(&a.t, &b.t, &a.t, &out.t, &bad), status,
                      about("db").c_str());
        CHECK(out.holds({1, 2, 3, 4}));
    }

    template <class Field> Tensor with(Field Tensor::*field, Field value) const {
        Tensor changed = c.t;
        changed.*field = value;
        return changed;
    }

    void refusals() {
        refuses(with(&Tensor::devID, 0), LK_UNSUPPORTED, "` is on GPU 0; it must be on the CPU");
        refuses(with(&Tensor::isSparse, true), LK_UNSUPPORTED, "` is sparse; it must be dense");
        refuses(with(&Tensor::dataType, nts::X_INT), LK_UNSUPPORTED, "->dataType` is 0; it must");
        refuses(with(&Tensor::dataType, nts::X_INT8), LK_UNSUPPORTED, "->dataType` is 1; it must");
        refuses(with(&Tensor::order, -1), LK_INVALID_ARGUMENT, "->order` is -1");
        refuses(with(&Tensor::order, 9), LK_INVALID_ARGUMENT, "->order` is 9");
        refuses(with(&Tensor::order, 3), LK_INVALID_ARGUMENT, "->dimSize[2]` is -1");

        Tensor *none = nullptr, unallocated = with<void *>(&Tensor::data, nullptr);
        CHECK_REFUSED(lanekit::_Sum(&a.t, &b.t, none), LK_INVALID_ARGUMENT, "`c` is NULL");
        CHECK_REFUSED(lanekit::GetDivDimIndex(none, none), LK_INVALID_ARGUMENT, "`a` is NULL");
        CHECK_REFUSED(lanekit::_Sum(&a.t, &b.t, &unallocated), LK_INVALID_ARGUMENT,
                      "nts_Sum: `c->data` is NULL");
        CHECK_REFUSED(lanekit::_Div(&a.t, &column.t, &c.t), LK_INVALID_ARGUMENT,
                      "nts_Div: `b->shape` is [2, 1]");
        CHECK(std::all_of(c.elements.begin(), c.elements.end(), [](float x) { return x != x; }));
    }

    static void run() {
        for (auto test : {&Tests::div, &Tests::div_dim, &Tests::div_by_shape, &Tests::gradients,
                          &Tests::multiply, &Tests::sum, &Tests::sub, &Tests::types_and_orders,
                          &Tests::refusals}) {
            Tests fresh;
            (fresh.*test)();
        }
    }
};

/** With both namespaces open, a plain name is not ambiguous and stays NiuTensor's. */
void beside_the_original() {
    using namespace lanekit;
    using namespace nts;
    Owner<XTensor> x({1}, {3});
    CHECK(own_calls == 0);
    _Div(&x.t, &x.t, &x.t);
    _DivDim(&x.t, &x.t, &x.t, 0);
    _SumMe(&x.t, &x.t, 0.5);
    Div(x.t, x.t, x.t);
    GetDivDimIndex(x.t, x.t);
    CHECK(nts::own_calls == 5 && x.holds({3}));
}

} // namespace

int main() {
    Tests<nts::XTensor>::run();
    Tests<nts::Reordered>::run();
    beside_the_original();
}
