namespace Lanekit;

/// <summary>The native library has refused a call.</summary>
/// <param name="status">The kind of the refusal.</param>
/// <param name="message">The library's text, which names the cause.</param>
public sealed class LanekitException(LanekitStatus status, string message) : Exception(message)
{
    /// <summary>The kind of the refusal.</summary>
    public LanekitStatus Status { get; } = status;
}
