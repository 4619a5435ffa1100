// The enums of simd.h. A SimdBool has four bytes, as a marshalled bool does, and needs none.

namespace Lanekit.Harness.Families;

enum CpuInfo { Sockets, Cores, Threads, CacheL1, CacheL2, CacheL3, Ram, Sse41, Avx2 }

enum TensorFormat { Unknown = -1, Nchw, Nhwc }

enum TensorData { Float32 = 0, BFloat16 = 7, Float16 = 8 }

enum EltwiseOperation { Product, Sum, Max, Min }

[Flags]
enum Compatibility { Precise8i = 0, FmaAvoid = 2, Overflow8i = 4 }
