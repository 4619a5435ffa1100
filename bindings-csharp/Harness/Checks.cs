using System.Runtime.CompilerServices;

namespace Lanekit.Harness;

sealed class CheckException(string message) : Exception(message);

/// <summary>Checks, of which the first to fail ends the program.</summary>
static unsafe class Checks
{
    public static int ChecksPassed { get; private set; }

    public static void Check(
        bool holds,
        [CallerArgumentExpression(nameof(holds))] string claim = "",
        [CallerFilePath] string file = "",
        [CallerLineNumber] int line = 0)
    {
        if (!holds)
        {
            throw new CheckException($"{file}:{line}: {claim}");
        }
        ChecksPassed++;
    }

    /// <summary>No call has been refused since the last check of either kind.</summary>
    public static void CheckAccepted(string subject)
    {
        if (Call(lk_take_status)() != Ok)
        {
            throw new CheckException($"{subject}: {Text(Call(lk_last_error)())}");
        }
    }

    /// <summary>The latest refusal has this status, and its message names the argument.</summary>
    public static void CheckRefused(LanekitStatus status, string argument)
    {
        LanekitStatus taken = Call(lk_take_status)();
        string message = Text(Call(lk_last_error)());
        Check(taken == status && message.Contains(argument),
            $"expected {status} for {argument}, got {taken} and \"{message}\"");
    }
}
