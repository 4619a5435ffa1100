namespace Lanekit.Interop;

/// <summary>
/// Owns an object of the library, and holds its users to the C contract: many may read it or one
/// may change it, and it is freed only when the last of them has left.
/// </summary>
/// <remarks>
/// A conflict throws rather than waits. Waiting would last as long as a training, and for ever if
/// a progress handler used its own model.
/// </remarks>
internal sealed unsafe class NativeHandle<T> : SafeHandle
    where T : unmanaged
{
    /// <summary>A writer's share of the users, which keeps their sum below 0.</summary>
    private const int Writer = int.MinValue;
    private const int Reader = 1;

    private readonly delegate*<T*, void> _free;
    private readonly string _owner;
    private int _users;

    // SafeHandle itself lets new users in for as long as an old one delays the release.
    private volatile bool _disposed;

    public NativeHandle(T* pointer, delegate*<T*, void> free, string owner)
        : base(0, ownsHandle: true)
    {
        _free = free;
        _owner = owner;
        SetHandle((nint)pointer);
    }

    public override bool IsInvalid => handle == 0;

    /// <summary>Lends the object to a function that takes it as <c>const</c>.</summary>
    public Lease Read()
    {
        AddReference();
        if (Interlocked.Add(ref _users, Reader) < 0)
        {
            Leave(Reader);
            throw new InvalidOperationException(
                $"The {_owner} cannot be used while it is being trained.");
        }
        return new Lease(this, Reader);
    }

    /// <summary>Lends the object to a function that changes it.</summary>
    public Lease Write()
    {
        AddReference();
        if (Interlocked.CompareExchange(ref _users, Writer, 0) != 0)
        {
            DangerousRelease();
            throw new InvalidOperationException(
                $"The {_owner} cannot be trained or changed while another call is using it.");
        }
        return new Lease(this, Writer);
    }

    protected override void Dispose(bool disposing)
    {
        _disposed = true;
        base.Dispose(disposing);
    }

    protected override bool ReleaseHandle()
    {
        _free((T*)handle);
        return true;
    }

    private void AddReference()
    {
        if (_disposed)
        {
            throw new ObjectDisposedException(_owner);
        }
        bool added = false;
        DangerousAddRef(ref added);
    }

    private void Leave(int share)
    {
        Interlocked.Add(ref _users, unchecked(-share));
        DangerousRelease();
    }

    /// <summary>The right to use the object, until this is disposed.</summary>
    public readonly ref struct Lease(NativeHandle<T> lender, int share) : IDisposable
    {
        public T* Pointer => (T*)lender.handle;

        public void Dispose() => lender.Leave(share);
    }
}
