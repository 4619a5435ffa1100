// Prints the version, if the headers and the library agree on it, and a softmax.

#include <cstdio>
#include <string>

#include <lanekit/simd.h>

int main() {
    const std::string parts = std::to_string(LK_VERSION_MAJOR) + "." +
                              std::to_string(LK_VERSION_MINOR) + "." +
                              std::to_string(LK_VERSION_PATCH);
    if (parts != LK_VERSION_STRING || parts != lk_version()) {
        return 1;
    }
    float x[] = {1, 2, 3};
    SimdSynetSoftmax32f(x, 1, 3, 1, x);
    std::printf("%s %.3f %.3f %.3f\n", LK_VERSION_STRING, x[0], x[1], x[2]);
}
