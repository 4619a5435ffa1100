namespace Lanekit;

/// <summary>The outcome of a call into the native library: <c>LkStatus</c>.</summary>
public enum LanekitStatus
{
    /// <summary>Done.</summary>
    Ok = 0,

    /// <summary>An argument breaks a rule, or the call came out of order.</summary>
    InvalidArgument = 1,

    /// <summary>The library does not take this element type, device or version of a file.</summary>
    Unsupported = 2,

    /// <summary>An allocation failed.</summary>
    OutOfMemory = 3,

    /// <summary>A file could not be read or written.</summary>
    IOFailed = 4,

    /// <summary>A file's content is not what its format allows.</summary>
    MalformedFile = 5,

    /// <summary>The caller cancelled the work.</summary>
    Cancelled = 6,

    /// <summary>A check inside the library failed. Outputs may be partly written.</summary>
    InternalError = 7,
}
