using System.Diagnostics;

namespace Lanekit.Interop;

/// <summary>Turns the library's refusals into exceptions.</summary>
internal static unsafe class Refusals
{
    /// <summary>Must follow the call at once, as the message belongs to the thread.</summary>
    [StackTraceHidden]
    public static void ThrowIfRefused(this LanekitStatus status)
    {
        if (status != LanekitStatus.Ok)
        {
            throw Take();
        }
    }

    /// <summary>The thread's latest refusal, whose status no later check then sees.</summary>
    public static LanekitException Take()
    {
        string message = NativeText.Read(lk_last_error());
        return new LanekitException(lk_take_status(), message);
    }
}
