// Generated: edit src/ffi/ and run `make headers`.

namespace Lanekit.Native;

public static unsafe partial class NativeMethods
{
    /// <summary>Fills <c>options</c> with the defaults. <c>size</c> is <c>sizeof
    /// *options</c>.</summary>
    /// <remarks>
    /// <para>Safety: <c>options</c> points to <c>size</c> writable bytes.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_linear_options_init(
        LkLinearOptions* options, nuint size);

    /// <summary>Makes a layer with at least one input and one output, which has its own copy of
    /// everything. <c>bias</c> has a float for each output, or is NULL for none. <c>options</c> may
    /// be NULL for the defaults.</summary>
    /// <remarks>
    /// <para>Safety: <c>weights</c> has <c>inputs</c> x <c>outputs</c> floats, and the other arrays
    /// the sizes stated.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_linear_new(
        nuint inputs, nuint outputs, float* weights, float* bias, LkLinearOptions* options,
        out LkLinear* layer);

    /// <summary><c>lk_linear_new</c> from a tensor of a GGUF file, which is already in the format
    /// <c>options-&gt;storage</c>. It has a row of blocks for each output, so the layout must be
    /// <c>LK_OUTPUTS_BY_INPUTS</c>. If <c>inputs</c> is no multiple of 32, a quantised row ends in
    /// a whole block whose last weights are unused. A block of f32, f16 or bf16 is one
    /// float.</summary>
    /// <remarks>
    /// <para>Safety: <c>blocks</c> has <c>size</c> bytes, at any alignment, and the other arrays
    /// the sizes stated.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_linear_from_blocks(
        nuint inputs, nuint outputs, void* blocks, nuint size, float* bias,
        LkLinearOptions* options, out LkLinear* layer);

    /// <summary>Writes the layer's weights as <c>lk_linear_from_blocks</c> takes them. <c>size</c>
    /// must be <c>lk_linear_blocks_size</c>.</summary>
    /// <remarks>
    /// <para>Safety: <c>layer</c> is a layer, and <c>blocks</c> has <c>size</c> writable
    /// bytes.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_linear_to_blocks(
        LkLinear* layer, void* blocks, nuint size);

    /// <summary>Frees a layer, and ignores NULL.</summary>
    /// <remarks>
    /// <para>Safety: <c>layer</c> is a layer, and is not used again.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void lk_linear_free(LkLinear* layer);

    /// <summary>Computes <c>rows</c> rows of y, which may be none. <c>residual</c> has the shape of
    /// y, or is NULL for none.</summary>
    /// <remarks>
    /// <para>A stride is the distance in floats from one row to the next: at least a row's length,
    /// or 0 for exactly that. The gaps between rows are not touched.</para>
    /// <para>The result is as if <c>x</c> and <c>residual</c> were read before <c>y</c> is written.
    /// It costs nothing if <c>residual</c> is <c>y</c> itself, or if they are different columns of
    /// one array; any other input whose addresses intersect those of <c>y</c> is copied
    /// first.</para>
    /// <para>Safety: The arrays have the sizes stated, and no other thread writes them
    /// meanwhile.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_linear_forward(
        LkLinear* layer, nuint rows, float* x, nuint x_stride, float* residual,
        nuint residual_stride, float* y, nuint y_stride);

    /// <summary>The length of a row of x. 0 if refused.</summary>
    /// <remarks>
    /// <para>Safety: <c>layer</c> is a layer.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial nuint lk_linear_inputs(LkLinear* layer);

    /// <summary>The length of a row of y. 0 if refused.</summary>
    /// <remarks>
    /// <para>Safety: <c>layer</c> is a layer.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial nuint lk_linear_outputs(LkLinear* layer);

    /// <summary>The bytes of the layer's weights, bias and parameters, with padding of less than 16
    /// outputs, and in a quantised format of less than 32 inputs. A small layer's weights take 4
    /// bytes each, and if it is quantised, their blocks too. 0 if refused.</summary>
    /// <remarks>
    /// <para>Safety: <c>layer</c> is a layer.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial nuint lk_linear_bytes(LkLinear* layer);

    /// <summary>The bytes that <c>lk_linear_to_blocks</c> writes. 0 if refused.</summary>
    /// <remarks>
    /// <para>Safety: <c>layer</c> is a layer.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial nuint lk_linear_blocks_size(LkLinear* layer);
}
