using System.Runtime.CompilerServices;

namespace Lanekit.Harness.Api;

/// <summary>The checks of managed calls.</summary>
static class Expectations
{
    /// <summary>The action throws this very type, with all the parts in its message.</summary>
    public static T CheckThrows<T>(Action action, params string[] parts) where T : Exception
    {
        try
        {
            action();
        }
        catch (Exception thrown) when (thrown.GetType() == typeof(T))
        {
            Check(parts.All(thrown.Message.Contains),
                $"\"{thrown.Message}\" lacks one of: {string.Join(" | ", parts)}");
            CheckAccepted($"the status that {typeof(T).Name} left");
            return (T)thrown;
        }
        throw new CheckException($"no {typeof(T).Name} with: {string.Join(" | ", parts)}");
    }

    /// <summary>The action throws the library's refusal.</summary>
    public static void CheckThrows(LanekitStatus status, Action action, params string[] parts)
    {
        LanekitException refusal = CheckThrows<LanekitException>(action, parts);
        Check(refusal.Status == status, $"\"{refusal.Message}\" is {refusal.Status}, not {status}");
    }

    /// <summary>The action throws about this argument.</summary>
    public static void CheckRejects(string argument, Action action, params string[] parts) =>
        Check(CheckThrows<ArgumentException>(action, parts).ParamName == argument, argument);

    /// <summary>The action throws about the range of this argument.</summary>
    public static void CheckOutOfRange(string argument, Action action, params string[] parts) =>
        Check(CheckThrows<ArgumentOutOfRangeException>(action, parts).ParamName == argument,
            argument);

    /// <summary>Each value is within the tolerance, times its size if that is above 1.</summary>
    public static void CheckClose(float[] got, IEnumerable<double> want, double tolerance) =>
        CheckClose(Precision.F32.Exact(got), want, tolerance);

    public static void CheckClose(double[] got, IEnumerable<double> want, double tolerance)
    {
        Check(got.Length == want.Count());
        foreach (var (i, (value, exact)) in got.Zip(want).Index())
        {
            Check(Math.Abs(value - exact) <= tolerance * Math.Max(1, Math.Abs(exact)),
                $"[{i}] is {value}, not {exact}");
        }
    }

    /// <summary>Once it is warm, the action takes nothing from the managed heap.</summary>
    public static void CheckAllocatesNothing(
        Action action, [CallerArgumentExpression(nameof(action))] string subject = "")
    {
        action();
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int i = 0; i < 10; i++)
        {
            action();
        }
        long bytes = GC.GetAllocatedBytesForCurrentThread() - before;
        Check(bytes == 0, $"{subject} allocated {bytes} bytes");
    }

    /// <summary>
    /// A call that reports can be cancelled, and passes on what its handler throws.
    /// </summary>
    public static void CheckInterruptible<T>(Action<IProgress<T>?, CancellationToken> call)
    {
        int reports = 0, thread = Environment.CurrentManagedThreadId;
        using CancellationTokenSource source = new();
        Listener<T> canceller = new(_ =>
        {
            Check(Environment.CurrentManagedThreadId == thread);
            reports++;
            source.Cancel();
        });
        // The second time, the token is cancelled from the start.
        for (int round = 0; round < 2; round++)
        {
            var thrown =
                CheckThrows<OperationCanceledException>(() => call(canceller, source.Token));
            Check(reports == 1 && thrown.CancellationToken == source.Token);
        }

        FormatException failure = new();
        Listener<T> thrower = new(_ => ThrowFromHandler(failure));
        Check(CheckThrows<FormatException>(() => call(thrower, default)) == failure);
        Check(failure.StackTrace!.Contains(nameof(ThrowFromHandler)));
    }

    /// <summary>A frame that stays in a stack trace when the JIT inlines its callers.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void ThrowFromHandler(Exception failure) => throw failure;
}
