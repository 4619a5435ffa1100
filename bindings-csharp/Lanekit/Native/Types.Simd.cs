// Generated: edit src/ffi/ and run `make headers`.

namespace Lanekit.Native;

/// <summary>The type of a tensor's elements. Each <c>Init</c> function says which it
/// takes.</summary>
public enum SimdTensorDataType
{
    /// <summary>None.</summary>
    SimdTensorDataUnknown = -1,

    /// <summary><c>float</c>.</summary>
    SimdTensorData32f = 0,

    /// <summary><c>int32_t</c>.</summary>
    SimdTensorData32i = 1,

    /// <summary><c>int8_t</c>.</summary>
    SimdTensorData8i = 2,

    /// <summary><c>uint8_t</c>.</summary>
    SimdTensorData8u = 3,

    /// <summary><c>int64_t</c>.</summary>
    SimdTensorData64i = 4,

    /// <summary><c>uint64_t</c>.</summary>
    SimdTensorData64u = 5,

    /// <summary>A truth value.</summary>
    SimdTensorDataBool = 6,

    /// <summary>bfloat16: the upper half of a <c>float</c>.</summary>
    SimdTensorData16b = 7,

    /// <summary>IEEE binary16.</summary>
    SimdTensorData16f = 8,
}

/// <summary>A function of each output x, with the parameters p0, p1 and so on.</summary>
public enum SimdConvolutionActivationType
{
    /// <summary>x. No parameter.</summary>
    SimdConvolutionActivationIdentity = 0,

    /// <summary>max(x, 0). No parameter.</summary>
    SimdConvolutionActivationRelu = 1,

    /// <summary>x if x &gt; 0, else p0 x.</summary>
    SimdConvolutionActivationLeakyRelu = 2,

    /// <summary>min(max(x, p0), p1).</summary>
    SimdConvolutionActivationRestrictRange = 3,

    /// <summary>x if x &gt; 0, else pj x, with a parameter for each output j.</summary>
    SimdConvolutionActivationPrelu = 4,

    /// <summary>x if x &gt;= 0, else p0 (exp(x) - 1).</summary>
    SimdConvolutionActivationElu = 5,

    /// <summary>max(min(x, p0) + p0, 0) p1 x.</summary>
    SimdConvolutionActivationHswish = 6,

    /// <summary>x if x &gt; p0, else x tanh(ln(1 + exp(x))).</summary>
    SimdConvolutionActivationMish = 7,

    /// <summary>max(0, min(x p0 + p1, 1)).</summary>
    SimdConvolutionActivationHardSigmoid = 8,

    /// <summary>x / (1 + exp(-p0 x)).</summary>
    SimdConvolutionActivationSwish = 9,

    /// <summary>x (1 + erf(x / sqrt(2))) / 2. No parameter.</summary>
    SimdConvolutionActivationGelu = 10,
}

/// <summary>A set of flags, of which only the 8i ones have an effect.</summary>
[Flags]
public enum SimdSynetCompatibilityType
{
    /// <summary>No flag.</summary>
    SimdSynetCompatibilityDefault = 0,

    /// <summary>Ignored.</summary>
    SimdSynetCompatibilityFmaUse = 0,

    /// <summary>Ignored.</summary>
    SimdSynetCompatibilityFmaNoTail = 1,

    /// <summary>Ignored.</summary>
    SimdSynetCompatibilityFmaAvoid = 2,

    /// <summary>Ignored.</summary>
    SimdSynetCompatibilityFmaMask = 3,

    /// <summary>Exact sums.</summary>
    SimdSynetCompatibility8iPrecise = 0,

    /// <summary>Pairs of products saturate.</summary>
    SimdSynetCompatibility8iOverflow = 4,

    /// <summary>The caller promises inputs up to 180 and weights from -90 to 90, so no pair
    /// saturates.</summary>
    SimdSynetCompatibility8iNarrowed = 8,

    /// <summary>The bits that choose among those three.</summary>
    SimdSynetCompatibility8iMask = 12,

    /// <summary>Ignored.</summary>
    SimdSynetCompatibility16bfAvoid = 0,

    /// <summary>Ignored.</summary>
    SimdSynetCompatibility16bfHard = 16,

    /// <summary>Ignored.</summary>
    SimdSynetCompatibility16bfSoft = 32,

    /// <summary>Ignored.</summary>
    SimdSynetCompatibility16bfMask = 48,

    /// <summary>Ignored.</summary>
    SimdSynetCompatibility16fpAvoid = 0,

    /// <summary>Ignored.</summary>
    SimdSynetCompatibility16fpHard = 64,

    /// <summary>Ignored.</summary>
    SimdSynetCompatibility16fpSoft = 128,

    /// <summary>Ignored.</summary>
    SimdSynetCompatibility16fpMask = 192,
}

/// <summary>The order of a tensor's axes.</summary>
public enum SimdTensorFormatType
{
    /// <summary>Refused by every function.</summary>
    SimdTensorFormatUnknown = -1,

    /// <summary>Channels by positions.</summary>
    SimdTensorFormatNchw = 0,

    /// <summary>Positions by channels.</summary>
    SimdTensorFormatNhwc = 1,
}

/// <summary>How <c>SimdSynetEltwiseLayerForward</c> combines its arrays.</summary>
public enum SimdSynetEltwiseOperationType
{
    /// <summary>Their product.</summary>
    SimdSynetEltwiseOperationProduct = 0,

    /// <summary>The sum of each times its weight.</summary>
    SimdSynetEltwiseOperationSum = 1,

    /// <summary>Their maximum, which is unspecified if one is NaN.</summary>
    SimdSynetEltwiseOperationMax = 2,

    /// <summary>Their minimum, likewise.</summary>
    SimdSynetEltwiseOperationMin = 3,
}

/// <summary>What <c>SimdCpuDesc</c> describes.</summary>
public enum SimdCpuDescType
{
    /// <summary>The CPU's model name.</summary>
    SimdCpuDescModel = 0,
}

/// <summary>What <c>SimdCpuInfo</c> reports.</summary>
public enum SimdCpuInfoType
{
    /// <summary>The sockets; at least 1.</summary>
    SimdCpuInfoSockets = 0,

    /// <summary>The physical cores; at least 1.</summary>
    SimdCpuInfoCores = 1,

    /// <summary>The logical CPUs; at least 1.</summary>
    SimdCpuInfoThreads = 2,

    /// <summary>The bytes of L1 data cache; 32 KiB if unknown.</summary>
    SimdCpuInfoCacheL1 = 3,

    /// <summary>The bytes of L2 cache; 256 KiB if unknown.</summary>
    SimdCpuInfoCacheL2 = 4,

    /// <summary>The bytes of L3 cache; 2 MiB if unknown.</summary>
    SimdCpuInfoCacheL3 = 5,

    /// <summary>The bytes of memory; 1 if unknown.</summary>
    SimdCpuInfoRam = 6,

    /// <summary>1 if the CPU has SSE4.1, and else 0.</summary>
    SimdCpuInfoSse41 = 7,

    /// <summary>Likewise for AVX2.</summary>
    SimdCpuInfoAvx2 = 8,

    /// <summary>Likewise for AVX-512 BW.</summary>
    SimdCpuInfoAvx512bw = 9,

    /// <summary>Likewise for AVX-512 VNNI.</summary>
    SimdCpuInfoAvx512vnni = 10,

    /// <summary>Likewise for AMX-BF16.</summary>
    SimdCpuInfoAmxBf16 = 11,

    /// <summary>Likewise for NEON.</summary>
    SimdCpuInfoNeon = 12,

    /// <summary>The calling core's frequency in hertz; 0 if unknown.</summary>
    SimdCpuInfoCurrentFrequency = 13,

    /// <summary>Named by Simd 7; it reads 0.</summary>
    SimdCpuInfoSve = 14,

    /// <summary>Likewise.</summary>
    SimdCpuInfoSveSize = 15,

    /// <summary>Likewise.</summary>
    SimdCpuInfoSve2 = 16,

    /// <summary>Likewise.</summary>
    SimdCpuInfoHvx = 17,
}
