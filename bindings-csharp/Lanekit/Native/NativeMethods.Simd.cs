// The functions of simd.h.

namespace Lanekit.Native;

public static unsafe partial class NativeMethods
{
    /// <summary>False, in a <c>SimdBool</c> that is not marshalled.</summary>
    public const int SimdFalse = 0;

    /// <summary>True, in a <c>SimdBool</c> that is not marshalled.</summary>
    public const int SimdTrue = 1;

    /// <summary>A <c>SimdBool</c> has four bytes.</summary>
    private const UnmanagedType Bool = UnmanagedType.Bool;

    /// <summary>Frees a context of any kind, and ignores NULL.</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdRelease(void* context);

    /// <summary>Rounds to the nearest bfloat16, with ties to even.</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdFloat32ToBFloat16(float* src, nuint size, ushort* dst);

    /// <summary>Widens bfloat16, exactly.</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdBFloat16ToFloat32(ushort* src, nuint size, float* dst);

    /// <summary>
    /// Rounds to the nearest IEEE binary16, by the rules of <c>SimdFloat32ToBFloat16</c>.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdFloat32ToFloat16(float* src, nuint size, ushort* dst);

    /// <summary>Widens IEEE binary16, exactly.</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdFloat16ToFloat32(ushort* src, nuint size, float* dst);

    /// <summary>
    /// <c>*distance</c> = 1 - a.b / (|a| |b|), not clamped, within 2e-6 for any finite elements.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdCosineDistance32f(
        float* a, float* b, nuint size, out float distance);

    /// <summary>x if x &gt; 0, else <c>slope</c> x, for each x of <c>src</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetRelu32f(float* src, nuint size, in float slope, float* dst);

    /// <summary>x if x &gt;= 0, else <c>alpha</c> (exp(x) - 1).</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetElu32f(float* src, nuint size, in float alpha, float* dst);

    /// <summary>x (1 + erf(x / sqrt(2))) / 2.</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetGelu32f(float* src, nuint size, float* dst);

    /// <summary>x if x &gt; <c>threshold</c>, else x tanh(ln(1 + exp(x))).</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetMish32f(
        float* src, nuint size, in float threshold, float* dst);

    /// <summary>x / (1 + exp(-<c>slope</c> x)).</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetSwish32f(
        float* src, nuint size, in float slope, float* dst);

    /// <summary>1 / (1 + exp(-<c>slope</c> x)).</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetSigmoid32f(
        float* src, nuint size, in float slope, float* dst);

    /// <summary>tanh(<c>slope</c> x).</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetTanh32f(float* src, nuint size, in float slope, float* dst);

    /// <summary>max(min(x, <c>shift</c>) + <c>shift</c>, 0) <c>scale</c> x.</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetHswish32f(
        float* src, nuint size, in float shift, in float scale, float* dst);

    /// <summary>max(0, min(<c>scale</c> x + <c>shift</c>, 1)).</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetHardSigmoid32f(
        float* src, nuint size, in float scale, in float shift, float* dst);

    /// <summary>min(max(x, <c>lower</c>), <c>upper</c>).</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetRestrictRange32f(
        float* src, nuint size, in float lower, in float upper, float* dst);

    /// <summary>
    /// x if x &gt; <c>threshold</c>, else ln(1 + exp(<c>beta</c> x)) / <c>beta</c>.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetSoftplus32f(
        float* src, nuint size, in float beta, in float threshold, float* dst);

    /// <summary>
    /// <c>C = alpha A B + beta C</c>, with A of <c>M</c> x <c>K</c>, B of <c>K</c> x <c>N</c> and C
    /// of <c>M</c> x <c>N</c>.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdGemm32fNN(
        nuint M, nuint N, nuint K, in float alpha, float* A, nuint lda, float* B, nuint ldb,
        in float beta, float* C, nuint ldc);

    /// <summary><c>SimdGemm32fNN</c> with B stored transposed, as <c>N</c> x <c>K</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdGemm32fNT(
        nuint M, nuint N, nuint K, in float alpha, float* A, nuint lda, float* B, nuint ldb,
        in float beta, float* C, nuint ldc);

    /// <summary>
    /// Makes a context for <c>C = A B + bias</c>, with the shapes, layouts and NULL results of
    /// <c>SimdSynetInnerProduct32fInitV7</c>.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial void* SimdSynetInnerProduct16bInit(
        nuint M, nuint N, nuint K, SimdTensorDataType typeA, SimdTensorDataType typeB,
        SimdTensorDataType typeC, [MarshalAs(Bool)] bool transB, [MarshalAs(Bool)] bool constB,
        [MarshalAs(Bool)] bool bias);

    /// <summary>
    /// Simd 7's form of <c>SimdSynetInnerProduct16bInit</c>, which applies an activation after the
    /// bias.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial void* SimdSynetInnerProduct16bInitV7(
        nuint M, nuint N, nuint K, SimdTensorDataType typeA, SimdTensorDataType typeB,
        SimdTensorDataType typeC, [MarshalAs(Bool)] bool transB, [MarshalAs(Bool)] bool constB,
        [MarshalAs(Bool)] bool bias, SimdConvolutionActivationType activation);

    /// <summary>
    /// Copies the weights and the bias into the context, replacing all earlier ones.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetInnerProduct16bSetParams(
        void* context, float* weight, float* bias);

    /// <summary>
    /// Simd 7's form of <c>SimdSynetInnerProduct16bSetParams</c>, which also copies the
    /// activation's parameters.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetInnerProduct16bSetParamsV7(
        void* context, float* weight, float* bias, float* @params);

    /// <summary>Computes <c>C</c>; it is refused before <c>SetParams</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetInnerProduct16bForward(
        void* context, byte* A, byte* B, byte* buf, byte* C);

    /// <summary>
    /// The bytes that the context holds, which are at least 2 x <c>N</c> x <c>K</c> with constant
    /// weights.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial nuint SimdSynetInnerProduct16bInternalBufferSize(void* context);

    /// <summary>
    /// The bytes that <c>buf</c> has to offer: 0, as each thread keeps its own scratch.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial nuint SimdSynetInnerProduct16bExternalBufferSize(void* context);

    /// <summary>
    /// The name of the kernel, which is that of <c>lk_isa</c>, as a static string.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial byte* SimdSynetInnerProduct16bInfo(void* context);

    /// <summary>
    /// Makes a context for <c>dst = activation(src W + bias)</c>, where <c>src</c> is <c>batch</c>
    /// x <c>input</c> and <c>dst</c> is <c>batch</c> x <c>output</c>.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial void* SimdSynetInnerProduct32fInit(
        nuint batch, nuint input, nuint output, [MarshalAs(Bool)] bool transpose,
        SimdConvolutionActivationType activation);

    /// <summary>
    /// Simd 7's form of <c>SimdSynetInnerProduct32fInit</c>; mind the order of the sizes.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial void* SimdSynetInnerProduct32fInitV7(
        nuint M, nuint N, nuint K, [MarshalAs(Bool)] bool transB, [MarshalAs(Bool)] bool constB,
        [MarshalAs(Bool)] bool bias, SimdConvolutionActivationType activation);

    /// <summary>
    /// Copies the weights, the bias and the activation's parameters into the context, replacing all
    /// earlier ones.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetInnerProduct32fSetParams(
        void* context, float* weight, int* @internal, float* bias, float* @params);

    /// <summary>
    /// Computes <c>dst</c> from <c>src</c> with constant weights; it is refused before
    /// <c>SimdSynetInnerProduct32fSetParams</c>.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetInnerProduct32fForward(
        void* context, float* src, float* dst);

    /// <summary>Simd 7's form of <c>SimdSynetInnerProduct32fForward</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetInnerProduct32fForwardV7(
        void* context, float* A, float* B, float* buf, float* C);

    /// <summary>
    /// The floats that the context holds: constant weights with padding of at most 16 for each
    /// input, the bias, and a PReLU's slopes.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial nuint SimdSynetInnerProduct32fInternalBufferSize(void* context);

    /// <summary>
    /// The floats that <c>buf</c> has to offer: 0, as each thread keeps its own scratch.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial nuint SimdSynetInnerProduct32fExternalBufferSize(void* context);

    /// <summary>
    /// One row without a context: <c>dst[j] = bias[j] + sum over k of src[k] * weight[j * size +
    /// k]</c>, for j below <c>count</c> and k below <c>size</c>.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetInnerProductLayerForward(
        float* src, float* weight, float* bias, nuint count, nuint size, float* dst);

    /// <summary>
    /// <c>dst[i * N + j] = sum over k of src[i * K + k] * weight[j * K + k]</c>, for i below
    /// <c>M</c> and j below <c>N</c>.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetInnerProduct8i(
        nuint M, nuint N, nuint K, byte* src, sbyte* weight, int* dst,
        SimdSynetCompatibilityType compatibility);

    /// <summary>x if x &gt; 0, else x times the <c>slope</c> of its channel.</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetPreluLayerForward(
        float* src, float* slope, nuint channels, nuint spatial, float* dst,
        SimdTensorFormatType format);

    /// <summary>Adds the <c>bias</c> of its channel to each element of <c>dst</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetAddBias(
        float* bias, nuint channels, nuint spatial, float* dst, SimdTensorFormatType format);

    /// <summary>Combines <c>count</c> arrays, at least 2, element by element.</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetEltwiseLayerForward(
        float** src, float* weight, nuint count, nuint size, SimdSynetEltwiseOperationType type,
        float* dst);

    /// <summary>
    /// <c>size</c> uninitialised bytes at a multiple of <c>align</c>, which is a power of two, with
    /// 64 accessible bytes on either side.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial void* SimdAllocate(nuint size, nuint align);

    /// <summary>Frees memory from <c>SimdAllocate</c>, and ignores NULL.</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdFree(void* ptr);

    /// <summary>
    /// <c>size</c> rounded up to a multiple of <c>align</c>, which is a power of two.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial nuint SimdAlign(nuint size, nuint align);

    /// <summary>
    /// The bytes in a vector of the back end in use: 64, 32, 16, or else the size of a pointer.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial nuint SimdAlignment();

    /// <summary>
    /// Layer normalisation across the channels at each position of each of <c>batch</c> tensors: (x
    /// - mean) / sqrt(variance + <c>eps</c>) x <c>scale[c]</c> + <c>shift[c]</c>.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetNormalizeLayerForwardV2(
        float* src, nuint batch, nuint channels, nuint spatial, float* scale, float* shift,
        in float eps, SimdTensorFormatType format, float* buf, float* dst);

    /// <summary><c>SimdSynetNormalizeLayerForwardV2</c> on bfloat16, in either format.</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetNormalizeLayerForward16bV2(
        ushort* src, nuint batch, nuint channels, nuint spatial, float* scale, float* shift,
        in float eps, SimdTensorFormatType format, float* buf, ushort* dst);

    /// <summary>
    /// Softmax along the middle axis of <c>outer</c> x <c>count</c> x <c>inner</c>, within
    /// <c>LK_SOFTMAX_MAX_ERROR</c>.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetSoftmaxLayerForward(
        float* src, nuint outer, nuint count, nuint inner, float* dst);

    /// <summary>Simd 7's name for <c>SimdSynetSoftmaxLayerForward</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetSoftmax32f(
        float* src, nuint outer, nuint count, nuint inner, float* dst);

    /// <summary><c>SimdSynetSoftmax32f</c> on bfloat16.</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetSoftmax16b(
        ushort* src, nuint outer, nuint count, nuint inner, ushort* dst);

    /// <summary>
    /// The version of Simd Library whose ABI this is, then lanekit's own, as a static string.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial byte* SimdVersion();

    /// <summary>The CPU's model name as a static string, empty if unknown.</summary>
    [LibraryImport(LibraryName)]
    public static partial byte* SimdCpuDesc(SimdCpuDescType type);

    /// <summary>A fact about the machine, whichever back end is in use.</summary>
    [LibraryImport(LibraryName)]
    public static partial ulong SimdCpuInfo(SimdCpuInfoType type);

    /// <summary>The same setting as <c>lk_get_num_threads</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial nuint SimdGetThreadNumber();

    /// <summary>
    /// Sets the process-wide thread count, clamped to between 1 and the logical CPUs.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSetThreadNumber(nuint threadNumber);

    /// <summary>Whether the calling thread flushes subnormal floats to zero.</summary>
    [LibraryImport(LibraryName)]
    [return: MarshalAs(Bool)]
    public static partial bool SimdGetFastMode();

    /// <summary>Has the calling thread flush subnormal floats to zero, or not.</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSetFastMode([MarshalAs(Bool)] bool value);
}
