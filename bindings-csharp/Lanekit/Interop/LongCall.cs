using System.Diagnostics;
using System.Runtime.ExceptionServices;

namespace Lanekit.Interop;

/// <summary>
/// A call that calls back. An exception must not unwind through native frames, so one that a
/// callback meets cancels the call, and is thrown again when that has returned.
/// </summary>
/// <remarks>
/// Callbacks find their call through the thread, which is always the caller's. A context pointer
/// would not serve word2vec, whose model keeps the one that it was made with.
/// </remarks>
internal sealed class LongCall<TProgress> : IDisposable
{
    /// <summary>The result with which any callback cancels its call.</summary>
    private const int Cancel = -1;

    [ThreadStatic]
    private static LongCall<TProgress>? t_current;

    private readonly LongCall<TProgress>? _outer = t_current;
    private readonly IProgress<TProgress>? _progress;
    private readonly CancellationToken _cancellationToken;
    private ExceptionDispatchInfo? _failure;

    public LongCall(IProgress<TProgress>? progress, CancellationToken cancellationToken)
    {
        cancellationToken.ThrowIfCancellationRequested();
        _progress = progress;
        _cancellationToken = cancellationToken;
        t_current = this;
    }

    /// <summary>The body of a progress callback.</summary>
    public static int Report(TProgress report) => Run(report, static report =>
    {
        t_current!._progress?.Report(report);
        return 0;
    });

    /// <summary>Runs the body of a callback. It returns that one's result, or cancels.</summary>
    public static int Run<TState>(TState state, Func<TState, int> body)
    {
        LongCall<TProgress> call = t_current!;
        try
        {
            int result = body(state);
            call._cancellationToken.ThrowIfCancellationRequested();
            return result;
        }
        catch (Exception failure)
        {
            call._failure = ExceptionDispatchInfo.Capture(failure);
            return Cancel;
        }
    }

    /// <summary>Throws whatever has made the call end early.</summary>
    [StackTraceHidden]
    public void Finish(LanekitStatus status)
    {
        if (status != LanekitStatus.Ok)
        {
            LanekitException refusal = Refusals.Take();
            _failure?.Throw();
            throw refusal;
        }
    }

    public void Dispose() => t_current = _outer;
}
