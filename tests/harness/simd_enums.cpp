// C++ written for Simd Library relies on its enums being types of their own. The program exits
// with 0 if the calls at its end work; all else is checked by compiling it.

#include <type_traits>

#include <lanekit/simd7.h>

template <class Enum> constexpr bool is_item(Enum item, Enum scoped, int value) {
    return std::is_enum<Enum>::value && sizeof(Enum) == sizeof(int) && item == scoped &&
           item == value && !std::is_convertible<int, Enum>::value;
}

// The item has the enum's type, and can be named with or without the enum's scope.
#define CHECK_ITEM(Enum, item, number)                                                             \
    static_assert(std::is_same<decltype(item), Enum>::value, #item);                               \
    static_assert(is_item(::item, Enum::item, number), #item)

CHECK_ITEM(SimdBool, SimdTrue, 1);
CHECK_ITEM(SimdConvolutionActivationType, SimdConvolutionActivationGelu, 10);
CHECK_ITEM(SimdCpuDescType, SimdCpuDescModel, 0);
CHECK_ITEM(SimdCpuInfoType, SimdCpuInfoNeon, 12);
CHECK_ITEM(SimdCpuInfoType, SimdCpuInfoSve, 14);
CHECK_ITEM(SimdCpuInfoType, SimdCpuInfoHvx, 17);
CHECK_ITEM(SimdSynetCompatibilityType, SimdSynetCompatibility16fpMask, 192);
CHECK_ITEM(SimdSynetEltwiseOperationType, SimdSynetEltwiseOperationMin, 3);
CHECK_ITEM(SimdTensorDataType, SimdTensorDataUnknown, -1);
CHECK_ITEM(SimdTensorFormatType, SimdTensorFormatUnknown, -1);

constexpr int overload(int) { return 0; }
constexpr int overload(SimdTensorDataType) { return 1; }
constexpr int overload(SimdTensorFormatType) { return 2; }
static_assert(overload(0) == 0 && overload(SimdTensorData32f) == 1 &&
                  overload(SimdTensorFormatNchw) == 2,
              "overloads tell the enums apart");

int main() {
    // A set of flags is no item of its enum, but is a value of it.
    const auto flags = static_cast<SimdSynetCompatibilityType>(SimdSynetCompatibility8iOverflow |
                                                               SimdSynetCompatibilityFmaAvoid);
    const uint8_t src[] = {255, 255};
    const int8_t weight[] = {127, 127};
    int32_t saturated = 0;
    SimdSynetInnerProduct8i(1, 1, 2, src, weight, &saturated, flags);

    SimdSetFastMode(SimdBool::SimdTrue);
    const bool fast = is_item(SimdGetFastMode(), SimdTrue, 1);
    return saturated == 32767 && fast && SimdCpuInfo(SimdCpuInfoSve) == 0 ? 0 : 1;
}
