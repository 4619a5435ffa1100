namespace Lanekit;

public sealed unsafe partial class FfmModel
{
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
    /// Fits the model afresh to libffm files, which may be larger than memory: see
    /// <see cref="FfmOptions.BufferSize"/>. After any exception it is as it was.
    /// </summary>
    /// <param name="path">
    /// The examples, as <see cref="FfmExamples.Read(string, FfmObjective)"/> takes them.
    /// </param>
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
        RequirePaths(path, validationPath);
        using var model = _handle.Write();
        using var call = new LongCall<FfmProgress>(progress, cancellationToken);
        call.Finish(lk_ffm_fit_file(model.Pointer, path, validationPath, &OnProgress, null));
    }

    /// <summary>
    /// Goes on from what the model has learnt, if anything. New features and fields get weights.
    /// After any exception the model is as it was.
    /// </summary>
    /// <remarks>
    /// <see cref="FfmOptions.ValidationFraction"/> holds nothing out. So take one pass over each
    /// part of a stream, and more only with a validation set.
    /// </remarks>
    /// <param name="examples">At least one example, with labels.</param>
    /// <param name="validation">Labelled examples for early stopping, or null.</param>
    /// <param name="epochs">The most passes over these examples, at least 1.</param>
    /// <param name="progress">Is told as by <c>Fit</c>, of this call's epochs alone.</param>
    /// <param name="cancellationToken">Is looked at as often.</param>
    /// <exception cref="ArgumentOutOfRangeException">
    /// <paramref name="epochs"/> is below 1.
    /// </exception>
    /// <inheritdoc path="/exception"
    ///     cref="Fit(FfmExamples, FfmExamples?, IProgress{FfmProgress}?, CancellationToken)"/>
    public void PartialFit(
        FfmExamples examples,
        FfmExamples? validation = null,
        int epochs = 1,
        IProgress<FfmProgress>? progress = null,
        CancellationToken cancellationToken = default)
    {
        RequireLabels(examples);
        RequireLabels(validation);
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(epochs);
        using var model = _handle.Write();
        using var call = new LongCall<FfmProgress>(progress, cancellationToken);
        using var training = new PinnedExamples(examples);
        using var heldOut = new PinnedExamples(validation.GetValueOrDefault());
        call.Finish(lk_ffm_partial_fit(
            model.Pointer, training.Native, validation is null ? null : &heldOut.Native,
            (uint)epochs, &OnProgress, null));
    }

    /// <summary>
    /// Goes on from what the model has learnt, on libffm files that are read as by <c>Fit</c>.
    /// After any exception the model is as it was.
    /// </summary>
    /// <param name="path">The examples.</param>
    /// <param name="validationPath">The examples for early stopping, or null.</param>
    /// <param name="epochs">The most passes over these examples, at least 1.</param>
    /// <param name="progress">Is told as by <c>Fit</c>, of this call's epochs alone.</param>
    /// <param name="cancellationToken">Is looked at as often.</param>
    /// <exception cref="ArgumentOutOfRangeException">
    /// <paramref name="epochs"/> is below 1.
    /// </exception>
    /// <inheritdoc path="/exception"
    ///     cref="Fit(string, string?, IProgress{FfmProgress}?, CancellationToken)"/>
    public void PartialFit(
        string path,
        string? validationPath = null,
        int epochs = 1,
        IProgress<FfmProgress>? progress = null,
        CancellationToken cancellationToken = default)
    {
        RequirePaths(path, validationPath);
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(epochs);
        using var model = _handle.Write();
        using var call = new LongCall<FfmProgress>(progress, cancellationToken);
        call.Finish(lk_ffm_partial_fit_file(
            model.Pointer, path, validationPath, (uint)epochs, &OnProgress, null));
    }

    private static void RequirePaths(string path, string? validationPath)
    {
        Require.Path(path);
        if (validationPath is not null)
        {
            Require.Path(validationPath);
        }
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
