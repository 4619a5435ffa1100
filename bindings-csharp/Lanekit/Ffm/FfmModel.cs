namespace Lanekit;

/// <summary>
/// A field-aware factorization machine: a binary classifier or a regression, on sparse examples
/// whose features are grouped in fields.
/// </summary>
/// <remarks>
/// Many threads may predict and save at once. Fitting needs the model to itself: of two calls that
/// conflict, the later throws <see cref="InvalidOperationException"/>.
/// </remarks>
public sealed unsafe partial class FfmModel : IDisposable
{
    private readonly NativeHandle<LkFfm> _handle;
    private FfmOptions _options;

    /// <summary>Makes a model that has yet to be fitted.</summary>
    /// <param name="options">The settings, or null for the defaults.</param>
    /// <exception cref="ArgumentOutOfRangeException">A count is negative.</exception>
    /// <exception cref="LanekitException">A setting is outside its range.</exception>
    public FfmModel(FfmOptions? options = null)
        : this(New(options ?? new FfmOptions()))
    {
    }

    private FfmModel(LkFfm* model)
    {
        _handle = new NativeHandle<LkFfm>(model, &lk_ffm_free, nameof(FfmModel));
        LkFfmOptions options;
        lk_ffm_get_options(model, &options, (nuint)sizeof(LkFfmOptions)).ThrowIfRefused();
        _options = new FfmOptions(options);
    }

    /// <summary>
    /// The settings. A file keeps all but <see cref="FfmOptions.Workers"/>,
    /// <see cref="FfmOptions.MemoryLimit"/> and <see cref="FfmOptions.BufferSize"/>, so a loaded
    /// model has the defaults of those until they are set.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">A count is negative.</exception>
    /// <exception cref="LanekitException">
    /// A setting is outside its range, or a fitted model would get another
    /// <see cref="FfmOptions.Objective"/>, <see cref="FfmOptions.LatentDimension"/> or
    /// <see cref="FfmOptions.Normalize"/>.
    /// </exception>
    /// <exception cref="InvalidOperationException">
    /// They are set while another call is using the model.
    /// </exception>
    public FfmOptions Options
    {
        get => _options;
        set
        {
            ArgumentNullException.ThrowIfNull(value);
            LkFfmOptions native = value.ToNative();
            using var model = _handle.Write();
            lk_ffm_set_options(model.Pointer, &native).ThrowIfRefused();
            _options = value;
        }
    }

    /// <summary>One more than the greatest field of fitting, or 0 before fitting.</summary>
    public int FieldCount
    {
        get
        {
            using var model = _handle.Read();
            return checked((int)lk_ffm_field_count(model.Pointer));
        }
    }

    /// <summary>The number of features that have weights, or 0 before fitting.</summary>
    public int FeatureCount
    {
        get
        {
            using var model = _handle.Read();
            return checked((int)lk_ffm_feature_count(model.Pointer));
        }
    }

    /// <summary>
    /// The epochs that made the weights, with those of each <c>PartialFit</c>, or 0 before fitting.
    /// Early stopping can make them fewer than were asked for.
    /// </summary>
    public int EpochCount
    {
        get
        {
            using var model = _handle.Read();
            return checked((int)lk_ffm_epoch_count(model.Pointer));
        }
    }

    /// <summary>
    /// Reads a model that <see cref="Save"/> or <see cref="SaveCheckpoint"/> has written.
    /// </summary>
    /// <param name="path">The file.</param>
    /// <returns>A model that predicts the same bits on AVX2, AVX-512 and NEON.</returns>
    /// <exception cref="LanekitException">
    /// The file cannot be read, is truncated, is no such model, or is in a later format.
    /// </exception>
    public static FfmModel Load(string path)
    {
        Require.Path(path);
        lk_ffm_load(path, out LkFfm* model).ThrowIfRefused();
        return new FfmModel(model);
    }

    /// <summary>
    /// Writes for each example the probability of label 1, or for a regression the label. An entry
    /// whose feature has no weights, or whose field is greater than any of fitting, adds no term.
    /// </summary>
    /// <param name="examples">The examples, which need no labels.</param>
    /// <param name="probabilities">A float for each example, apart from their arrays.</param>
    /// <exception cref="ArgumentException">
    /// <paramref name="probabilities"/> has another length, or overlaps the examples.
    /// </exception>
    /// <exception cref="LanekitException">
    /// The model has not been fitted, or an example is invalid.
    /// </exception>
    /// <exception cref="InvalidOperationException">The model is being fitted.</exception>
    public void Predict(FfmExamples examples, Span<float> probabilities)
    {
        Require.Length(probabilities, examples.Count);
        Require.Apart(probabilities, examples.Values.Span, otherName: nameof(examples));
        Require.Apart(probabilities, AsFloats(examples.Fields), otherName: nameof(examples));
        Require.Apart(probabilities, AsFloats(examples.Features), otherName: nameof(examples));
        using var model = _handle.Read();
        using var pinned = new PinnedExamples(examples);
        fixed (float* output = probabilities)
        {
            lk_ffm_predict(model.Pointer, pinned.Native, output).ThrowIfRefused();
        }

        static ReadOnlySpan<float> AsFloats(ReadOnlyMemory<int> indices) =>
            MemoryMarshal.Cast<int, float>(indices.Span);
    }

    /// <summary><see cref="Predict(FfmExamples, Span{float})"/> into a new array.</summary>
    /// <param name="examples">The examples, which need no labels.</param>
    /// <returns>The prediction for each example.</returns>
    /// <inheritdoc cref="Predict(FfmExamples, Span{float})" path="/exception[position() > 1]"/>
    public float[] Predict(FfmExamples examples)
    {
        float[] probabilities = new float[examples.Count];
        Predict(examples, probabilities);
        return probabilities;
    }

    /// <summary><see cref="Predict(FfmExamples, Span{float})"/> for one example.</summary>
    /// <param name="fields">Each entry's field.</param>
    /// <param name="features">Each entry's feature.</param>
    /// <param name="values">Each entry's value.</param>
    /// <returns>The probability of label 1, or for a regression the label.</returns>
    /// <exception cref="ArgumentException">The lengths differ, or a field is negative.</exception>
    /// <inheritdoc cref="Predict(FfmExamples, Span{float})" path="/exception[position() > 1]"/>
    public float Predict(
        ReadOnlySpan<int> fields, ReadOnlySpan<int> features, ReadOnlySpan<float> values)
    {
        Require.Length(features, fields.Length);
        Require.Length(values, fields.Length);
        Require.Indices(fields);
        using var model = _handle.Read();
        nuint* offsets = stackalloc nuint[] { 0, (nuint)fields.Length };
        fixed (int* pFields = fields, pFeatures = features)
        fixed (float* pValues = values)
        {
            var example = new LkFfmExamples
            {
                Count = 1,
                Offsets = offsets,
                Fields = (uint*)pFields,
                Features = (uint*)pFeatures,
                Values = pValues,
            };
            float probability;
            lk_ffm_predict(model.Pointer, example, &probability).ThrowIfRefused();
            return probability;
        }
    }

    /// <summary>
    /// Predicts from a libffm file of any size to a text file, on the model's
    /// <see cref="FfmOptions.Workers"/>. Each example gets a line, with a decimal that reads back
    /// as its float. That of a regression has the digits of a double. An old file is replaced only
    /// when the new one is complete.
    /// </summary>
    /// <param name="path">The examples, which need no labels.</param>
    /// <param name="outputPath">The file for the predictions.</param>
    /// <param name="progress">
    /// Is told of the examples that are done after each part of the file, on the calling thread. An
    /// exception that it throws ends the call, and reaches the caller.
    /// </param>
    /// <param name="cancellationToken">Is looked at as often.</param>
    /// <returns>How well the labels are predicted, or null if the file has none.</returns>
    /// <exception cref="LanekitException">
    /// The model has not been fitted, the examples cannot be read or are malformed, or the
    /// predictions cannot be written.
    /// </exception>
    /// <exception cref="InvalidOperationException">The model is being fitted.</exception>
    /// <exception cref="OperationCanceledException">The token was cancelled.</exception>
    public FfmScores? PredictFile(
        string path,
        string outputPath,
        IProgress<FfmProgress>? progress = null,
        CancellationToken cancellationToken = default)
    {
        Require.Path(path);
        Require.Path(outputPath);
        using var model = _handle.Read();
        using var call = new LongCall<FfmProgress>(progress, cancellationToken);
        LkFfmScores scores;
        call.Finish(lk_ffm_predict_file(
            model.Pointer, path, outputPath, &scores, &OnProgress, null));
        return FfmScores.Of(scores);
    }

    /// <summary>
    /// Writes the model as safetensors. An old file is replaced only when the new one is complete.
    /// </summary>
    /// <param name="path">The file.</param>
    /// <exception cref="LanekitException">
    /// The model has not been fitted, or the file cannot be written.
    /// </exception>
    /// <exception cref="InvalidOperationException">The model is being fitted.</exception>
    public void Save(string path)
    {
        Require.Path(path);
        using var model = _handle.Read();
        lk_ffm_save(model.Pointer, path).ThrowIfRefused();
    }

    /// <summary>
    /// <see cref="Save"/> with AdaGrad's sums, which add a float for each latent vector. The loaded
    /// model then continues with the bits that this one would. Without sums, <c>PartialFit</c>
    /// starts them anew.
    /// </summary>
    /// <param name="path">The file.</param>
    /// <inheritdoc cref="Save" path="/exception"/>
    public void SaveCheckpoint(string path)
    {
        Require.Path(path);
        using var model = _handle.Read();
        lk_ffm_save_checkpoint(model.Pointer, path).ThrowIfRefused();
    }

    /// <summary>Frees the model, once the calls that are under way have returned.</summary>
    public void Dispose() => _handle.Dispose();

    private static LkFfm* New(FfmOptions options)
    {
        LkFfmOptions native = options.ToNative();
        lk_ffm_new(&native, out LkFfm* model).ThrowIfRefused();
        return model;
    }
}
