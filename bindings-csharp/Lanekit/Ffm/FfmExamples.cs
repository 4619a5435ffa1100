using System.Diagnostics;

namespace Lanekit;

/// <summary>
/// Sparse examples in compressed rows. Example i owns the entries from <c>Offsets[i]</c> up to
/// <c>Offsets[i + 1]</c>, in any order. This is a view of the caller's arrays, not a copy.
/// </summary>
[DebuggerDisplay("Count = {Count}")]
public readonly struct FfmExamples
{
    /// <summary>Describes examples.</summary>
    /// <param name="offsets">
    /// One more than there are examples. They never fall, and the first need not be 0.
    /// </param>
    /// <param name="fields">Each entry's field, numbered from 0.</param>
    /// <param name="features">Each entry's feature. Any numbers will do, such as hashes.</param>
    /// <param name="values">Each entry's value, which is finite.</param>
    /// <param name="labels">
    /// Each example's label: 1, or else 0 or -1. For a regression it is any finite number.
    /// Prediction needs none.
    /// </param>
    /// <param name="weights">
    /// Each example's weight in the loss, which is finite and at least 0, or none for equal ones.
    /// Only their ratios count.
    /// </param>
    /// <exception cref="ArgumentException">
    /// The lengths disagree, an offset lies outside the entries, or a field is negative.
    /// </exception>
    public FfmExamples(
        ReadOnlyMemory<int> offsets,
        ReadOnlyMemory<int> fields,
        ReadOnlyMemory<int> features,
        ReadOnlyMemory<float> values,
        ReadOnlyMemory<float> labels = default,
        ReadOnlyMemory<float> weights = default)
    {
        Require.MinLength(offsets.Span, 1, nameof(offsets));
        (Offsets, Fields, Features, Values) = (offsets, fields, features, values);
        (Labels, Weights) = (labels, weights);
        RequireLengths();
        Require.Indices(offsets.Span, fields.Length, nameof(offsets));
        Require.Indices(fields.Span, name: nameof(fields));
    }

    /// <summary>The number of examples.</summary>
    public int Count => Math.Max(Offsets.Length - 1, 0);

    /// <summary>Where each example's entries start, and where the last one's end.</summary>
    public ReadOnlyMemory<int> Offsets { get; private init; }

    /// <summary>Each entry's field.</summary>
    public ReadOnlyMemory<int> Fields { get; }

    /// <summary>Each entry's feature.</summary>
    public ReadOnlyMemory<int> Features { get; }

    /// <summary>Each entry's value.</summary>
    public ReadOnlyMemory<float> Values { get; }

    /// <summary>Each example's label, or none.</summary>
    public ReadOnlyMemory<float> Labels { get; private init; }

    /// <summary>Each example's weight, or none.</summary>
    public ReadOnlyMemory<float> Weights { get; private init; }

    /// <summary>
    /// <see cref="Read(string, FfmObjective)"/> for a classifier.
    /// </summary>
    /// <param name="path">The file.</param>
    /// <inheritdoc cref="Read(string, FfmObjective)" path="/returns|/exception"/>
    public static FfmExamples Read(string path) => Read(path, FfmObjective.Classification);

    /// <summary>
    /// Reads a libffm file, also with gzip, whose lines are <c>label field:feature:value ...</c>.
    /// A feature from 2³¹ on becomes the negative number with the same bits.
    /// </summary>
    /// <param name="path">The file.</param>
    /// <param name="objective">
    /// A classifier's labels become 0 and 1. Those of a regression are any finite numbers.
    /// </param>
    /// <returns>The examples, in managed arrays.</returns>
    /// <exception cref="LanekitException">
    /// The file cannot be read, or is malformed at the line that the message gives. A field from
    /// 2³¹ on, which no model can have, is named by its example.
    /// </exception>
    public static unsafe FfmExamples Read(string path, FfmObjective objective)
    {
        Require.Path(path);
        lk_ffm_data_read_for(path, objective, out LkFfmData* data, out LkFfmExamples read)
            .ThrowIfRefused();
        try
        {
            int count = checked((int)read.Count), entries = checked((int)read.Offsets[count]);
            int[] offsets = new int[count + 1];
            for (int i = 0; i < offsets.Length; i++)
            {
                offsets[i] = (int)read.Offsets[i];
            }
            int[] fields = new Span<int>(read.Fields, entries).ToArray();
            RequireSignedFields(path, offsets, fields);
            return new FfmExamples(
                offsets,
                fields,
                new Span<int>(read.Features, entries).ToArray(),
                new Span<float>(read.Values, entries).ToArray(),
                new Span<float>(read.Labels, read.Labels is null ? 0 : count).ToArray());
        }
        finally
        {
            lk_ffm_data_free(data);
        }
    }

    /// <summary>Takes some of the examples without a copy, as <c>examples[a..b]</c> does.</summary>
    /// <param name="start">The first example.</param>
    /// <param name="length">The number of examples.</param>
    /// <returns>A view of the same arrays.</returns>
    /// <exception cref="ArgumentOutOfRangeException">There are no such examples.</exception>
    public FfmExamples Slice(int start, int length)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(start);
        ArgumentOutOfRangeException.ThrowIfNegative(length);
        ArgumentOutOfRangeException.ThrowIfGreaterThan(start, Count);
        ArgumentOutOfRangeException.ThrowIfGreaterThan(length, Count - start);
        return Count == 0 ? this : this with
        {
            Offsets = Offsets.Slice(start, length + 1),
            Labels = Labels.IsEmpty ? default : Labels.Slice(start, length),
            Weights = Weights.IsEmpty ? default : Weights.Slice(start, length),
        };
    }

    /// <summary>
    /// Each use checks this again: a copy that raced with an assignment has parts of two values.
    /// </summary>
    internal void RequireLengths()
    {
        int entries = Fields.Span.Length;
        Require.Length(Features.Span, entries, "features");
        Require.Length(Values.Span, entries, "values");
        Require.LengthOrNone(Labels.Span, Count, "labels");
        Require.LengthOrNone(Weights.Span, Count, "weights");
    }

    private static void RequireSignedFields(string path, int[] offsets, int[] fields)
    {
        int entry = fields.IndexOfAnyInRange(int.MinValue, -1);
        if (entry >= 0)
        {
            int example = Array.FindLastIndex(offsets, offset => offset <= entry);
            throw new LanekitException(
                LanekitStatus.MalformedFile,
                $"{path}, example {example}: the field is {(uint)fields[entry]}; " +
                $"it must be at most {int.MaxValue}.");
        }
    }
}
