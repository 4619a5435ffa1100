namespace Lanekit;

/// <summary>How the caller's row-major weights lie in memory: <c>LkWeightLayout</c>.</summary>
public enum WeightLayout
{
    /// <summary>A row for each output, as in PyTorch's <c>Linear</c>.</summary>
    OutputsByInputs = 0,

    /// <summary>A row for each input, as in Keras and ONNX's <c>MatMul</c>.</summary>
    InputsByOutputs = 1,
}
