// Generated: edit src/ffi/ and run `make headers`.

namespace Lanekit.Native;

public static unsafe partial class NativeMethods
{
    /// <summary>False.</summary>
    public const int SimdFalse = 0;

    /// <summary>True.</summary>
    public const int SimdTrue = 1;

    /// <summary>Frees a context of any kind, and ignores NULL.</summary>
    /// <remarks>
    /// <para>Safety: <c>context</c> came from an <c>Init</c> function of this header, and is not
    /// used again.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdRelease(void* context);

    /// <summary>Rounds to the nearest bfloat16, with ties to even. It keeps subnormals and the sign
    /// of zero, in fast mode too, and overflows to infinity. NaN stays NaN.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>size</c> floats.</para>
    /// <para>- Writes <c>dst</c>: <c>size</c> bfloat16s.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdFloat32ToBFloat16(float* src, nuint size, ushort* dst);

    /// <summary>Widens bfloat16, exactly.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>size</c> bfloat16s.</para>
    /// <para>- Writes <c>dst</c>: <c>size</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdBFloat16ToFloat32(ushort* src, nuint size, float* dst);

    /// <summary>Rounds to the nearest IEEE binary16, by the rules of
    /// <c>SimdFloat32ToBFloat16</c>.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>size</c> floats.</para>
    /// <para>- Writes <c>dst</c>: <c>size</c> float16s.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdFloat32ToFloat16(float* src, nuint size, ushort* dst);

    /// <summary>Widens IEEE binary16, exactly.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>size</c> float16s.</para>
    /// <para>- Writes <c>dst</c>: <c>size</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdFloat16ToFloat32(ushort* src, nuint size, float* dst);

    /// <summary><c>*distance</c> = 1 - a.b / (|a| |b|), not clamped, within 2e-6 for any finite
    /// elements. NaN if either vector is zero or empty.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>a</c>, <c>b</c>: <c>size</c> floats.</para>
    /// <para>- Writes <c>distance</c>: one float.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdCosineDistance32f(
        float* a, float* b, nuint size, out float distance);

    /// <summary>x if x &gt; 0, else <c>slope</c> x, for each x of <c>src</c>.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>size</c> floats.</para>
    /// <para>- Reads <c>slope</c>: one float.</para>
    /// <para>- Writes <c>dst</c>: <c>size</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetRelu32f(float* src, nuint size, in float slope, float* dst);

    /// <summary>x if x &gt;= 0, else <c>alpha</c> (exp(x) - 1). See
    /// <c>LK_ELU_MAX_ERROR</c>.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>size</c> floats.</para>
    /// <para>- Reads <c>alpha</c>: one float.</para>
    /// <para>- Writes <c>dst</c>: <c>size</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetElu32f(float* src, nuint size, in float alpha, float* dst);

    /// <summary>x (1 + erf(x / sqrt(2))) / 2. See <c>LK_GELU_MAX_ERROR</c>.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>size</c> floats.</para>
    /// <para>- Writes <c>dst</c>: <c>size</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetGelu32f(float* src, nuint size, float* dst);

    /// <summary>x if x &gt; <c>threshold</c>, else x tanh(ln(1 + exp(x))). See
    /// <c>LK_MISH_MAX_ERROR</c>.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>size</c> floats.</para>
    /// <para>- Reads <c>threshold</c>: one float.</para>
    /// <para>- Writes <c>dst</c>: <c>size</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetMish32f(
        float* src, nuint size, in float threshold, float* dst);

    /// <summary>x / (1 + exp(-<c>slope</c> x)). See <c>LK_SWISH_MAX_ERROR</c>.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>size</c> floats.</para>
    /// <para>- Reads <c>slope</c>: one float.</para>
    /// <para>- Writes <c>dst</c>: <c>size</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetSwish32f(
        float* src, nuint size, in float slope, float* dst);

    /// <summary>1 / (1 + exp(-<c>slope</c> x)). See <c>LK_SIGMOID_MAX_ERROR</c>.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>size</c> floats.</para>
    /// <para>- Reads <c>slope</c>: one float.</para>
    /// <para>- Writes <c>dst</c>: <c>size</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetSigmoid32f(
        float* src, nuint size, in float slope, float* dst);

    /// <summary>tanh(<c>slope</c> x). See <c>LK_TANH_MAX_ERROR</c>.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>size</c> floats.</para>
    /// <para>- Reads <c>slope</c>: one float.</para>
    /// <para>- Writes <c>dst</c>: <c>size</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetTanh32f(float* src, nuint size, in float slope, float* dst);

    /// <summary>max(min(x, <c>shift</c>) + <c>shift</c>, 0) <c>scale</c> x.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>size</c> floats.</para>
    /// <para>- Reads <c>shift</c>, <c>scale</c>: one float.</para>
    /// <para>- Writes <c>dst</c>: <c>size</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetHswish32f(
        float* src, nuint size, in float shift, in float scale, float* dst);

    /// <summary>max(0, min(<c>scale</c> x + <c>shift</c>, 1)).</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>size</c> floats.</para>
    /// <para>- Reads <c>scale</c>, <c>shift</c>: one float.</para>
    /// <para>- Writes <c>dst</c>: <c>size</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetHardSigmoid32f(
        float* src, nuint size, in float scale, in float shift, float* dst);

    /// <summary>min(max(x, <c>lower</c>), <c>upper</c>).</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>size</c> floats.</para>
    /// <para>- Reads <c>lower</c>, <c>upper</c>: one float.</para>
    /// <para>- Writes <c>dst</c>: <c>size</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetRestrictRange32f(
        float* src, nuint size, in float lower, in float upper, float* dst);

    /// <summary>x if x &gt; <c>threshold</c>, else ln(1 + exp(<c>beta</c> x)) / <c>beta</c>. Unlike
    /// PyTorch's, the threshold is compared with x itself. See
    /// <c>LK_SOFTPLUS_MAX_ERROR</c>.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>size</c> floats.</para>
    /// <para>- Reads <c>beta</c>, <c>threshold</c>: one float.</para>
    /// <para>- Writes <c>dst</c>: <c>size</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetSoftplus32f(
        float* src, nuint size, in float beta, in float threshold, float* dst);

    /// <summary><c>C = alpha A B + beta C</c>, with A of <c>M</c> x <c>K</c>, B of <c>K</c> x
    /// <c>N</c> and C of <c>M</c> x <c>N</c>.</summary>
    /// <remarks>
    /// <para><c>lda</c>, <c>ldb</c> and <c>ldc</c> are the distances between rows, at least the
    /// rows' lengths where there are several; the gaps are not touched. With a <c>beta</c> of 0, C
    /// is not read. <c>K</c> = 0 gives <c>beta C</c>, and an empty C does nothing.</para>
    /// <para>Safety: C overlaps neither A nor B.</para>
    /// <para>- Reads <c>alpha</c>, <c>beta</c>: one float.</para>
    /// <para>- Reads <c>A</c>: <c>M</c> x <c>K</c> floats, in rows <c>lda</c> apart.</para>
    /// <para>- Reads <c>B</c>: <c>K</c> x <c>N</c> floats, in rows <c>ldb</c> apart.</para>
    /// <para>- Updates <c>C</c>: <c>M</c> x <c>N</c> floats, in rows <c>ldc</c> apart.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdGemm32fNN(
        nuint M, nuint N, nuint K, in float alpha, float* A, nuint lda, float* B, nuint ldb,
        in float beta, float* C, nuint ldc);

    /// <summary><c>SimdGemm32fNN</c> with B stored transposed, as <c>N</c> x <c>K</c>.</summary>
    /// <remarks>
    /// <para>Safety: C overlaps neither A nor B.</para>
    /// <para>- Reads <c>alpha</c>, <c>beta</c>: one float.</para>
    /// <para>- Reads <c>A</c>: <c>M</c> x <c>K</c> floats, in rows <c>lda</c> apart.</para>
    /// <para>- Reads <c>B</c>: <c>N</c> x <c>K</c> floats, in rows <c>ldb</c> apart.</para>
    /// <para>- Updates <c>C</c>: <c>M</c> x <c>N</c> floats, in rows <c>ldc</c> apart.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdGemm32fNT(
        nuint M, nuint N, nuint K, in float alpha, float* A, nuint lda, float* B, nuint ldb,
        in float beta, float* C, nuint ldc);

    /// <summary>Makes a context for <c>C = A B + bias</c>, with the shapes, layouts and NULL
    /// results of <c>SimdSynetInnerProduct32fInitV7</c>. Each type is <c>SimdTensorData32f</c> or
    /// <c>SimdTensorData16b</c>. A and B are rounded to bfloat16 whatever their types. The rest is
    /// computed in f32, and a 16b C is rounded once. Without <c>bias</c>, the bias that
    /// <c>SetParams</c> gets is ignored.</summary>
    [LibraryImport(LibraryName)]
    public static partial void* SimdSynetInnerProduct16bInit(
        nuint M, nuint N, nuint K, SimdTensorDataType typeA, SimdTensorDataType typeB,
        SimdTensorDataType typeC, [MarshalAs(UnmanagedType.Bool)] bool transB,
        [MarshalAs(UnmanagedType.Bool)] bool constB, [MarshalAs(UnmanagedType.Bool)] bool bias);

    /// <summary>Simd 7's form of <c>SimdSynetInnerProduct16bInit</c>, which applies an activation
    /// after the bias.</summary>
    [LibraryImport(LibraryName)]
    public static partial void* SimdSynetInnerProduct16bInitV7(
        nuint M, nuint N, nuint K, SimdTensorDataType typeA, SimdTensorDataType typeB,
        SimdTensorDataType typeC, [MarshalAs(UnmanagedType.Bool)] bool transB,
        [MarshalAs(UnmanagedType.Bool)] bool constB, [MarshalAs(UnmanagedType.Bool)] bool bias,
        SimdConvolutionActivationType activation);

    /// <summary>Copies the weights and the bias into the context, replacing all earlier ones.
    /// <c>weight</c> is f32 whatever <c>typeB</c> says, and is ignored unless the weights are
    /// constant. <c>bias</c> has <c>N</c> floats, or is NULL for none.</summary>
    /// <remarks>
    /// <para>Safety: The arrays have the sizes stated, and nothing else uses <c>context</c>
    /// meanwhile.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetInnerProduct16bSetParams(
        void* context, float* weight, float* bias);

    /// <summary>Simd 7's form of <c>SimdSynetInnerProduct16bSetParams</c>, which also copies the
    /// activation's parameters. <c>params</c> may be NULL if it has none.</summary>
    /// <remarks>
    /// <para>Safety: The arrays have the sizes stated, and nothing else uses <c>context</c>
    /// meanwhile.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetInnerProduct16bSetParamsV7(
        void* context, float* weight, float* bias, float* @params);

    /// <summary>Computes <c>C</c>; it is refused before <c>SetParams</c>. <c>B</c> is ignored if
    /// the weights are constant, and <c>buf</c> always is. Several threads may run one context at
    /// once.</summary>
    /// <remarks>
    /// <para>Safety: The arrays have the sizes and types that the context was made for.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetInnerProduct16bForward(
        void* context, byte* A, byte* B, byte* buf, byte* C);

    /// <summary>The bytes that the context holds, which are at least 2 x <c>N</c> x <c>K</c> with
    /// constant weights.</summary>
    /// <remarks>
    /// <para>Safety: <c>context</c> came from an <c>Init</c> function of this header.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial nuint SimdSynetInnerProduct16bInternalBufferSize(void* context);

    /// <summary>The bytes that <c>buf</c> has to offer: 0, as each thread keeps its own
    /// scratch.</summary>
    /// <remarks>
    /// <para>Safety: <c>context</c> came from an <c>Init</c> function of this header.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial nuint SimdSynetInnerProduct16bExternalBufferSize(void* context);

    /// <summary>The name of the kernel, which is that of <c>lk_isa</c>, as a static
    /// string.</summary>
    /// <remarks>
    /// <para>Safety: <c>context</c> came from an <c>Init</c> function of this header.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial byte* SimdSynetInnerProduct16bInfo(void* context);

    /// <summary>Makes a context for <c>dst = activation(src W + bias)</c>, where <c>src</c> is
    /// <c>batch</c> x <c>input</c> and <c>dst</c> is <c>batch</c> x <c>output</c>. The weights W
    /// are stored <c>input</c> x <c>output</c>, or with <c>transpose</c> as <c>output</c> x
    /// <c>input</c>. A row of <c>dst</c> has the same bits whatever <c>batch</c> is.</summary>
    /// <remarks>
    /// <para>NULL for a size of 0, an unknown activation, or sizes that overflow or cannot be
    /// allocated.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void* SimdSynetInnerProduct32fInit(
        nuint batch, nuint input, nuint output, [MarshalAs(UnmanagedType.Bool)] bool transpose,
        SimdConvolutionActivationType activation);

    /// <summary>Simd 7's form of <c>SimdSynetInnerProduct32fInit</c>; mind the order of the sizes.
    /// It makes a context for <c>C = activation(A B + bias)</c>, where A is <c>M</c> x <c>K</c> and
    /// C is <c>M</c> x <c>N</c>. B is stored <c>K</c> x <c>N</c>, or with <c>transB</c> as <c>N</c>
    /// x <c>K</c>. With <c>constB</c> it goes to <c>SetParams</c>, and else to each <c>Forward</c>;
    /// only then may the bits of a row depend on <c>M</c>. <c>bias</c> has no effect: the pointer
    /// that <c>SetParams</c> gets decides.</summary>
    [LibraryImport(LibraryName)]
    public static partial void* SimdSynetInnerProduct32fInitV7(
        nuint M, nuint N, nuint K, [MarshalAs(UnmanagedType.Bool)] bool transB,
        [MarshalAs(UnmanagedType.Bool)] bool constB, [MarshalAs(UnmanagedType.Bool)] bool bias,
        SimdConvolutionActivationType activation);

    /// <summary>Copies the weights, the bias and the activation's parameters into the context,
    /// replacing all earlier ones. <c>bias</c> has a float for each output, or is NULL for none.
    /// <c>params</c> may be NULL if the activation has none. <c>weight</c> is ignored unless the
    /// weights are constant; whether they are goes to <c>*internal</c>, unless that is NULL. The
    /// caller may then free all three arrays.</summary>
    /// <remarks>
    /// <para>Safety: The arrays have the sizes stated, and nothing else uses <c>context</c>
    /// meanwhile.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetInnerProduct32fSetParams(
        void* context, float* weight, int* @internal, float* bias, float* @params);

    /// <summary>Computes <c>dst</c> from <c>src</c> with constant weights; it is refused before
    /// <c>SimdSynetInnerProduct32fSetParams</c>. Several threads may run one context at
    /// once.</summary>
    /// <remarks>
    /// <para>Safety: The arrays have the sizes that the context was made for.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetInnerProduct32fForward(
        void* context, float* src, float* dst);

    /// <summary>Simd 7's form of <c>SimdSynetInnerProduct32fForward</c>. <c>B</c> is ignored if the
    /// weights are constant, and <c>buf</c> always is.</summary>
    /// <remarks>
    /// <para>Safety: The arrays have the sizes that the context was made for.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetInnerProduct32fForwardV7(
        void* context, float* A, float* B, float* buf, float* C);

    /// <summary>The floats that the context holds: constant weights with padding of at most 16 for
    /// each input, the bias, and a PReLU's slopes.</summary>
    /// <remarks>
    /// <para>Safety: <c>context</c> came from an <c>Init</c> function of this header.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial nuint SimdSynetInnerProduct32fInternalBufferSize(void* context);

    /// <summary>The floats that <c>buf</c> has to offer: 0, as each thread keeps its own
    /// scratch.</summary>
    /// <remarks>
    /// <para>Only Simd 7 has this function. On a context from 6.2's <c>Init</c> with
    /// <c>Identity</c> or <c>Relu</c>, it is the sign of a binary that has bound the wrong
    /// signatures. It is then refused, and so is every later <c>SetParams</c> and
    /// <c>SimdSynetInnerProduct32fForward</c> of that context.</para>
    /// <para>Safety: <c>context</c> came from an <c>Init</c> function of this header.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial nuint SimdSynetInnerProduct32fExternalBufferSize(void* context);

    /// <summary>One row without a context: <c>dst[j] = bias[j] + sum over k of src[k] * weight[j *
    /// size + k]</c>, for j below <c>count</c> and k below <c>size</c>. <c>bias</c> may be
    /// NULL.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>size</c> floats.</para>
    /// <para>- Reads <c>weight</c>: <c>count</c> x <c>size</c> floats.</para>
    /// <para>- Reads <c>bias</c>: <c>count</c> floats, or NULL.</para>
    /// <para>- Writes <c>dst</c>: <c>count</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetInnerProductLayerForward(
        float* src, float* weight, float* bias, nuint count, nuint size, float* dst);

    /// <summary><c>dst[i * N + j] = sum over k of src[i * K + k] * weight[j * K + k]</c>, for i
    /// below <c>M</c> and j below <c>N</c>. A sum wraps beyond 32 bits, which takes a <c>K</c>
    /// above 65,793.</summary>
    /// <remarks>
    /// <para>With <c>8iOverflow</c> or <c>8iNarrowed</c>, which is faster on x86 without VNNI, the
    /// products are first added in pairs (k = 0 and 1, 2 and 3, and so on), and each pair's sum is
    /// limited to the range of an <c>int16_t</c>.</para>
    /// <para>Safety: The arrays have the sizes that the formula uses.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetInnerProduct8i(
        nuint M, nuint N, nuint K, byte* src, sbyte* weight, int* dst,
        SimdSynetCompatibilityType compatibility);

    /// <summary>Makes a context for the product of A, which is <c>M</c> x <c>K</c>, and constant
    /// weights W, which are <c>K</c> x <c>N</c>, or with <c>transB</c> <c>N</c> x <c>K</c>. C is
    /// <c>M</c> x <c>N</c>.</summary>
    /// <remarks>
    /// <para>It returns NULL unless <c>typeA</c> and <c>typeC</c> are <c>SimdTensorData8u</c>,
    /// <c>typeB</c> is <c>SimdTensorData8i</c> and <c>constB</c> is true, and also for a size of 0
    /// or one that cannot be allocated. <c>bias</c> has no effect: the pointer that
    /// <c>SetParams</c> gets decides. <c>SimdRelease</c> frees the context.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void* SimdSynetQuantizedInnerProductInit(
        nuint M, nuint N, nuint K, SimdTensorDataType typeA, SimdTensorDataType typeB,
        SimdTensorDataType typeC, [MarshalAs(UnmanagedType.Bool)] bool transB,
        [MarshalAs(UnmanagedType.Bool)] bool constB, [MarshalAs(UnmanagedType.Bool)] bool bias);

    /// <summary>Copies the parameters into the context, replacing all earlier ones, or on refusal
    /// none. <c>b</c> has the <c>N</c> x <c>K</c> weights. <c>bScale</c> has <c>N</c> floats, and
    /// <c>bias</c> has <c>N</c> integers in units of <c>aScale * bScale[j]</c>. The others point to
    /// one value each. All but <c>b</c> and <c>bScale</c> may be NULL, which means 0, for a scale
    /// too.</summary>
    /// <remarks>
    /// <para>Safety: The arrays have the sizes stated, and nothing else uses <c>context</c>
    /// meanwhile.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetQuantizedInnerProductSetParams(
        void* context, float* aScale, byte* aZero, sbyte* b, float* bScale, int* bias,
        float* cScale, byte* cZero);

    /// <summary>Computes <c>C</c>; it is refused before <c>SetParams</c>. <c>B</c> and <c>buf</c>
    /// are ignored. Several threads may run one context at once.</summary>
    /// <remarks>
    /// <para><c>bias[j] + sum over k of (A[i][k] - aZero) * W[k][j]</c> is exact, and wraps beyond
    /// 32 bits. It becomes a float, and then <c>C[i][j]</c> as in <c>SimdSynetQuantizeLinear</c>,
    /// with a <c>norm</c> of <c>(aScale * bScale[j]) / cScale</c> in f32, and <c>cZero</c>. The
    /// bytes are the same on every CPU.</para>
    /// <para>Safety: <c>A</c> and <c>C</c> have the sizes that the context was made for.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetQuantizedInnerProductForward(
        void* context, byte* A, byte* B, byte* buf, byte* C);

    /// <summary>The bytes that the context holds, which are at least <c>N</c> x <c>K</c>.</summary>
    /// <remarks>
    /// <para>Safety: <c>context</c> came from an <c>Init</c> function of this header.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial nuint SimdSynetQuantizedInnerProductInternalBufferSize(void* context);

    /// <summary>The bytes that <c>buf</c> has to offer: 0, as each thread keeps its own
    /// scratch.</summary>
    /// <remarks>
    /// <para>Safety: <c>context</c> came from an <c>Init</c> function of this header.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial nuint SimdSynetQuantizedInnerProductExternalBufferSize(void* context);

    /// <summary>The name of the kernel, which is that of <c>lk_isa</c>, as a static
    /// string.</summary>
    /// <remarks>
    /// <para>Safety: <c>context</c> came from an <c>Init</c> function of this header.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial byte* SimdSynetQuantizedInnerProductInfo(void* context);

    /// <summary>x if x &gt; 0, else x times the <c>slope</c> of its channel.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>channels</c> x <c>spatial</c> floats.</para>
    /// <para>- Reads <c>slope</c>: <c>channels</c> floats.</para>
    /// <para>- Writes <c>dst</c>: <c>channels</c> x <c>spatial</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetPreluLayerForward(
        float* src, float* slope, nuint channels, nuint spatial, float* dst,
        SimdTensorFormatType format);

    /// <summary>Adds the <c>bias</c> of its channel to each element of <c>dst</c>.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>bias</c>: <c>channels</c> floats.</para>
    /// <para>- Updates <c>dst</c>: <c>channels</c> x <c>spatial</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetAddBias(
        float* bias, nuint channels, nuint spatial, float* dst, SimdTensorFormatType format);

    /// <summary>Combines <c>count</c> arrays, at least 2, element by element. Only a sum reads
    /// <c>weight</c>. <c>dst</c> may be any of the arrays.</summary>
    /// <remarks>
    /// <para>Safety: <c>src</c> and <c>weight</c> have <c>count</c> elements, and each array has
    /// <c>size</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetEltwiseLayerForward(
        float** src, float* weight, nuint count, nuint size, SimdSynetEltwiseOperationType type,
        float* dst);

    /// <summary><c>size</c> uninitialised bytes at a multiple of <c>align</c>, which is a power of
    /// two, with 64 accessible bytes on either side. Size 0 still gives a pointer; failure gives
    /// NULL. Only <c>SimdFree</c> frees it.</summary>
    [LibraryImport(LibraryName)]
    public static partial void* SimdAllocate(nuint size, nuint align);

    /// <summary>Frees memory from <c>SimdAllocate</c>, and ignores NULL.</summary>
    /// <remarks>
    /// <para>Safety: <c>ptr</c> came from <c>SimdAllocate</c>, and is not used again.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdFree(void* ptr);

    /// <summary><c>size</c> rounded up to a multiple of <c>align</c>, which is a power of two. 0 if
    /// refused.</summary>
    [LibraryImport(LibraryName)]
    public static partial nuint SimdAlign(nuint size, nuint align);

    /// <summary>The bytes in a vector of the back end in use: 64, 32, 16, or else the size of a
    /// pointer.</summary>
    [LibraryImport(LibraryName)]
    public static partial nuint SimdAlignment();

    /// <summary>Layer normalisation across the channels at each position of each of <c>batch</c>
    /// tensors: (x - mean) / sqrt(variance + <c>eps</c>) x <c>scale[c]</c> + <c>shift[c]</c>. The
    /// variance has the divisor <c>channels</c>, and stays accurate when the mean is far larger
    /// than the spread, for elements up to 1e15 in magnitude. <c>buf</c> is ignored.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>batch</c> x <c>channels</c> x <c>spatial</c> floats.</para>
    /// <para>- Reads <c>scale</c>, <c>shift</c>: <c>channels</c> floats.</para>
    /// <para>- Reads <c>eps</c>: one float.</para>
    /// <para>- Ignores <c>buf</c>.</para>
    /// <para>- Writes <c>dst</c>: <c>batch</c> x <c>channels</c> x <c>spatial</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetNormalizeLayerForwardV2(
        float* src, nuint batch, nuint channels, nuint spatial, float* scale, float* shift,
        in float eps, SimdTensorFormatType format, float* buf, float* dst);

    /// <summary><c>SimdSynetNormalizeLayerForwardV2</c> on bfloat16, in either format. It computes
    /// in f32, and rounds once.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>batch</c> x <c>channels</c> x <c>spatial</c> bfloat16s.</para>
    /// <para>- Reads <c>scale</c>, <c>shift</c>: <c>channels</c> floats.</para>
    /// <para>- Reads <c>eps</c>: one float.</para>
    /// <para>- Ignores <c>buf</c>.</para>
    /// <para>- Writes <c>dst</c>: <c>batch</c> x <c>channels</c> x <c>spatial</c> bfloat16s.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetNormalizeLayerForward16bV2(
        ushort* src, nuint batch, nuint channels, nuint spatial, float* scale, float* shift,
        in float eps, SimdTensorFormatType format, float* buf, ushort* dst);

    /// <summary>Rounds <c>src[i] * norm</c> to the nearest integer with ties to even, adds
    /// <c>zero</c>, and limits the sum to 0..255. <c>norm</c> is the reciprocal of the scale.
    /// Nothing overflows, whatever <c>zero</c> is: infinity gives 255, and minus infinity and NaN
    /// give 0.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>size</c> floats.</para>
    /// <para>- Reads <c>norm</c>: one float.</para>
    /// <para>- Writes <c>dst</c>: <c>size</c> bytes.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetQuantizeLinear(
        float* src, nuint size, in float norm, int zero, byte* dst);

    /// <summary><c>dst[i] = (float)(src[i] + bias) * norm</c>. <c>norm</c> is the scale, and
    /// <c>bias</c> is minus the zero point. The sum wraps beyond 32 bits.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>size</c> bytes.</para>
    /// <para>- Reads <c>norm</c>: one float.</para>
    /// <para>- Writes <c>dst</c>: <c>size</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetDequantizeLinear(
        byte* src, nuint size, int bias, in float norm, float* dst);

    /// <summary>Softmax along the middle axis of <c>outer</c> x <c>count</c> x <c>inner</c>, within
    /// <c>LK_SOFTMAX_MAX_ERROR</c>. Negative infinity gives exactly 0. A row with a NaN, with
    /// positive infinity, or with nothing but negative infinity becomes all NaN, and affects no
    /// other row.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>outer</c> x <c>count</c> x <c>inner</c> floats.</para>
    /// <para>- Writes <c>dst</c>: <c>outer</c> x <c>count</c> x <c>inner</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetSoftmaxLayerForward(
        float* src, nuint outer, nuint count, nuint inner, float* dst);

    /// <summary>Simd 7's name for <c>SimdSynetSoftmaxLayerForward</c>.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>outer</c> x <c>count</c> x <c>inner</c> floats.</para>
    /// <para>- Writes <c>dst</c>: <c>outer</c> x <c>count</c> x <c>inner</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetSoftmax32f(
        float* src, nuint outer, nuint count, nuint inner, float* dst);

    /// <summary><c>SimdSynetSoftmax32f</c> on bfloat16. It computes in f32, and rounds
    /// once.</summary>
    /// <remarks>
    /// <para>Safety:</para>
    /// <para>- Reads <c>src</c>: <c>outer</c> x <c>count</c> x <c>inner</c> bfloat16s.</para>
    /// <para>- Writes <c>dst</c>: <c>outer</c> x <c>count</c> x <c>inner</c> bfloat16s.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void SimdSynetSoftmax16b(
        ushort* src, nuint outer, nuint count, nuint inner, ushort* dst);

    /// <summary>The version of Simd Library whose ABI this is, then lanekit's own, as a static
    /// string.</summary>
    [LibraryImport(LibraryName)]
    public static partial byte* SimdVersion();

    /// <summary>The CPU's model name as a static string, empty if unknown. Any other <c>type</c> is
    /// refused, and gives NULL.</summary>
    [LibraryImport(LibraryName)]
    public static partial byte* SimdCpuDesc(SimdCpuDescType type);

    /// <summary>A fact about the machine, whichever back end is in use. An unknown <c>type</c> is
    /// refused, and gives 0. Sockets, cores, memory and frequency are read from files, and so also
    /// give 0 if memory has run out.</summary>
    [LibraryImport(LibraryName)]
    public static partial ulong SimdCpuInfo(SimdCpuInfoType type);

    /// <summary>The same setting as <c>lk_get_num_threads</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial nuint SimdGetThreadNumber();

    /// <summary>Sets the process-wide thread count, clamped to between 1 and the logical
    /// CPUs.</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSetThreadNumber(nuint threadNumber);

    /// <summary>Whether the calling thread flushes subnormal floats to zero.</summary>
    [LibraryImport(LibraryName)]
    [return: MarshalAs(UnmanagedType.Bool)]
    public static partial bool SimdGetFastMode();

    /// <summary>Has the calling thread flush subnormal floats to zero, or not. This affects its own
    /// arithmetic too.</summary>
    [LibraryImport(LibraryName)]
    public static partial void SimdSetFastMode([MarshalAs(UnmanagedType.Bool)] bool value);
}
