using System.Buffers;

namespace Lanekit;

/// <summary>Examples as C takes them, until this is disposed.</summary>
internal unsafe ref struct PinnedExamples : IDisposable
{
    /// <summary>The description, whose arrays stay where they are.</summary>
    public LkFfmExamples Native;

    private readonly nuint[] _rented;
    private MemoryHandle _offsets, _fields, _features, _values, _labels, _weights;

    public PinnedExamples(in FfmExamples examples)
    {
        examples.RequireLengths();

        // The offsets alone decide how far the library reads. The caller's may have changed since
        // they were checked, so each is checked again on its way into the copy.
        ReadOnlySpan<int> offsets = examples.Offsets.Span;
        nuint[] copy = _rented = ArrayPool<nuint>.Shared.Rent(examples.Count + 1);
        copy[0] = 0;
        for (int i = 0; i < offsets.Length; i++)
        {
            copy[i] = (uint)offsets[i];
            if (copy[i] > (uint)examples.Fields.Length)
            {
                throw new InvalidOperationException(
                    $"Offsets[{i}] has changed to {(int)copy[i]}, which is outside the entries.");
            }
        }

        try
        {
            _offsets = copy.AsMemory().Pin();
            _fields = examples.Fields.Pin();
            _features = examples.Features.Pin();
            _values = examples.Values.Pin();
            _labels = examples.Labels.IsEmpty ? default : examples.Labels.Pin();
            _weights = examples.Weights.IsEmpty ? default : examples.Weights.Pin();
        }
        catch
        {
            Dispose();
            throw;
        }
        Native = new LkFfmExamples
        {
            Count = (nuint)examples.Count,
            Offsets = (nuint*)_offsets.Pointer,
            Fields = (uint*)_fields.Pointer,
            Features = (uint*)_features.Pointer,
            Values = (float*)_values.Pointer,
            Labels = (float*)_labels.Pointer,
            Weights = (float*)_weights.Pointer,
        };
    }

    public void Dispose()
    {
        _weights.Dispose();
        _labels.Dispose();
        _values.Dispose();
        _features.Dispose();
        _fields.Dispose();
        _offsets.Dispose();
        ArrayPool<nuint>.Shared.Return(_rented);
    }
}
