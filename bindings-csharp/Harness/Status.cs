namespace Lanekit.Harness;

/// <summary><c>LkStatus</c>.</summary>
enum Status
{
    Ok,
    InvalidArgument,
    Unsupported,
    OutOfMemory,
    IoFailed,
    MalformedFile,
    Cancelled,
    InternalError,
}
