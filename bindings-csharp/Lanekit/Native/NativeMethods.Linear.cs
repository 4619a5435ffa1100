// The functions of linear.h.

namespace Lanekit.Native;

public static unsafe partial class NativeMethods
{
    /// <summary>Fills <c>options</c> with the defaults.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_linear_options_init(
        LkLinearOptions* options, nuint size);

    /// <summary>
    /// Makes a layer with at least one input and one output, which has its own copy of everything.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_linear_new(
        nuint inputs, nuint outputs, float* weights, float* bias, LkLinearOptions* options,
        out LkLinear* layer);

    /// <summary>Frees a layer, and ignores NULL.</summary>
    [LibraryImport(LibraryName)]
    public static partial void lk_linear_free(LkLinear* layer);

    /// <summary>Computes <c>rows</c> rows of y, which may be none.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_linear_forward(
        LkLinear* layer, nuint rows, float* x, nuint x_stride, float* residual,
        nuint residual_stride, float* y, nuint y_stride);

    /// <summary>The length of a row of x.</summary>
    [LibraryImport(LibraryName)]
    public static partial nuint lk_linear_inputs(LkLinear* layer);

    /// <summary>The length of a row of y.</summary>
    [LibraryImport(LibraryName)]
    public static partial nuint lk_linear_outputs(LkLinear* layer);

    /// <summary>
    /// The bytes of the layer's weights, bias and parameters, with padding of at most 16 weights
    /// per input.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial nuint lk_linear_bytes(LkLinear* layer);
}
