namespace Lanekit;

/// <summary>
/// A field-aware factorization machine: a binary classifier on sparse examples whose features are
/// grouped in fields.
/// </summary>
/// <remarks>
/// Many threads may predict and save at once. Fitting needs the model to itself: of two calls that
/// conflict, the later throws <see cref="InvalidOperationException"/>.
/// </remarks>
public sealed unsafe class FfmModel : IDisposable
{
    private readonly NativeHandle<LkFfm> _handle;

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
        Options = new FfmOptions(options);
    }

    /// <summary>
    /// The settings that the model was made or saved with. A file keeps neither
    /// <see cref="FfmOptions.Workers"/> nor <see cref="FfmOptions.MemoryLimit"/>, so a loaded model
    /// has their defaults.
    /// </summary>
    public FfmOptions Options { get; }

    /// <summary>One more than the greatest field of fitting, or 0 before fitting.</summary>
    public int FieldCount
    {
        get
        {
            using var model = _handle.Read();
            return checked((int)lk_ffm_field_count(model.Pointer));
        }
    }

    /// <summary>The number of distinct features of fitting, or 0 before fitting.</summary>
    public int FeatureCount
    {
        get
        {
            using var model = _handle.Read();
            return checked((int)lk_ffm_feature_count(model.Pointer));
        }
    }

    /// <summary>
    /// The epochs that made the weights, or 0 before fitting. Early stopping can make them fewer
    /// than <see cref="FfmOptions.Epochs"/>.
    /// </summary>
    public int EpochCount
    {
        get
        {
            using var model = _handle.Read();
            return checked((int)lk_ffm_epoch_count(model.Pointer));
        }
    }

    /// <summary>Reads a model that <see cref="Save"/> has written.</summary>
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

    /// <summary>Fits the model afresh. After any exception it is as it was.</summary>
    /// <param name="examples">At least one example, with labels.</param>
    /// <param name="validation">Labelled examples for early stopping, or null.</param>
    /// <param name="progress">
    /// Is told every few milliseconds and after each epoch, on the calling thread. An exception
    /// that it throws ends the call, and reaches the caller.
    /// </param>
    /// <param name="cancellationToken">Is looked at as often.</param>
    /// <exception cref="ArgumentException">The examples have no labels.</exception>
    /// <exception cref="LanekitException">
    /// An example is invalid, or the model would exceed <see cref="FfmOptions.MemoryLimit"/>.
    /// </exception>
    /// <exception cref="InvalidOperationException">Another call is using the model.</exception>
    /// <exception cref="OperationCanceledException">The token was cancelled.</exception>
    public void Fit(
        FfmExamples examples,
        FfmExamples? validation = null,
        IProgress<FfmProgress>? progress = null,
        CancellationToken cancellationToken = default)
    {
        RequireLabels(examples);
        RequireLabels(validation);
        using var model = _handle.Write();
        using var call = new LongCall<FfmProgress>(progress, cancellationToken);
        using var training = new PinnedExamples(examples);
        using var heldOut = new PinnedExamples(validation.GetValueOrDefault());
        call.Finish(lk_ffm_fit(
            model.Pointer, training.Native, validation is null ? null : &heldOut.Native,
            &OnProgress, null));
    }

    /// <summary>
    /// Fits the model afresh to libffm files. After any exception it is as it was.
    /// </summary>
    /// <param name="path">The examples, as <see cref="FfmExamples.Read"/> takes them.</param>
    /// <param name="validationPath">The examples for early stopping, or null.</param>
    /// <param name="progress">
    /// Is told as when fitting to arrays, and also of every 10000 examples that are read.
    /// </param>
    /// <param name="cancellationToken">Is looked at as often.</param>
    /// <exception cref="LanekitException">
    /// A file cannot be read or is malformed, or the model would exceed
    /// <see cref="FfmOptions.MemoryLimit"/>; the message has the line.
    /// </exception>
    /// <exception cref="InvalidOperationException">Another call is using the model.</exception>
    /// <exception cref="OperationCanceledException">The token was cancelled.</exception>
    public void Fit(
        string path,
        string? validationPath = null,
        IProgress<FfmProgress>? progress = null,
        CancellationToken cancellationToken = default)
    {
        Require.Path(path);
        if (validationPath is not null)
        {
            Require.Path(validationPath);
        }
        using var model = _handle.Write();
        using var call = new LongCall<FfmProgress>(progress, cancellationToken);
        call.Finish(lk_ffm_fit_file(model.Pointer, path, validationPath, &OnProgress, null));
    }

    /// <summary>
    /// Writes the probability of label 1 for each example. A feature or field that did not occur in
    /// fitting adds nothing.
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
    /// <returns>The probability of label 1 for each example.</returns>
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
    /// <returns>The probability of label 1.</returns>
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

    /// <summary>Frees the model, once the calls that are under way have returned.</summary>
    public void Dispose() => _handle.Dispose();

    private static LkFfm* New(FfmOptions options)
    {
        LkFfmOptions native = options.ToNative();
        lk_ffm_new(&native, out LkFfm* model).ThrowIfRefused();
        return model;
    }

    private static void RequireLabels(
        FfmExamples? examples, [CallerArgumentExpression(nameof(examples))] string name = "")
    {
        if (examples is { Count: > 0, Labels.IsEmpty: true })
        {
            throw new ArgumentException($"{name} must have labels.", name);
        }
    }

    [UnmanagedCallersOnly]
    private static int OnProgress(void* context, LkFfmProgress* progress) =>
        LongCall<FfmProgress>.Report(new FfmProgress(*progress));
}
