using System.Text;

namespace Lanekit;

/// <summary>
/// Hands a sequence of sentences to the library, which enumerates it once a pass.
/// </summary>
internal sealed unsafe class SentenceFeed : IDisposable
{
    private const int End = 0, Supplied = 1;

    private readonly IEnumerable<IEnumerable<string>> _sentences;
    private GCHandle<SentenceFeed> _self;
    private IEnumerator<IEnumerable<string>>? _pass;

    // The latest sentence: its words as C strings, and a pointer to each. The library reads both
    // after the callback has returned, so they are on the pinned heap.
    private byte[] _text = GC.AllocateUninitializedArray<byte>(1024, pinned: true);
    private nint[] _words = GC.AllocateUninitializedArray<nint>(128, pinned: true);
    private int _count;

    public SentenceFeed(IEnumerable<IEnumerable<string>> sentences)
    {
        ArgumentNullException.ThrowIfNull(sentences);
        _sentences = sentences;
        _self = new GCHandle<SentenceFeed>(this);
    }

    /// <summary>What <see cref="Next"/> must be called with.</summary>
    public void* Context => (void*)GCHandle<SentenceFeed>.ToIntPtr(_self);

    /// <summary>An <c>LkWord2VecSentenceFn</c>, for use within a long call.</summary>
    [UnmanagedCallersOnly]
    public static int Next(void* context, ulong index, byte*** words, nuint* count)
    {
        SentenceFeed feed = GCHandle<SentenceFeed>.FromIntPtr((nint)context).Target;
        int result = LongCall<Word2VecProgress>.Run(
            (feed, index), static state => state.feed.Advance(state.index));
        *words = (byte**)Address(feed._words);
        *count = (nuint)feed._count;
        return result;
    }

    public void Dispose()
    {
        _self.Dispose();
        EndPass();
    }

    private static nint Address<T>(T[] pinned) => Marshal.UnsafeAddrOfPinnedArrayElement(pinned, 0);

    private static void Reserve<T>(ref T[] pinned, int length)
    {
        if (length > pinned.Length)
        {
            T[] larger = GC.AllocateUninitializedArray<T>(checked(2 * length), pinned: true);
            pinned.CopyTo(larger, 0);
            pinned = larger;
        }
    }

    private static ArgumentException Invalid(string fault) => new(fault, "sentences");

    private int Advance(ulong index)
    {
        if (index == 0)
        {
            EndPass();
            _pass = _sentences.GetEnumerator();
        }
        if (_pass?.MoveNext() != true)
        {
            EndPass();
            return End;
        }
        Encode(_pass.Current ?? throw Invalid($"Sentence {index} is null."), index);
        return Supplied;
    }

    private void EndPass()
    {
        using IDisposable? pass = _pass;
        _pass = null;
    }

    private void Encode(IEnumerable<string> sentence, ulong index)
    {
        int length = _count = 0;
        foreach (string word in sentence)
        {
            if (word is null || !NativeText.CanHold(word))
            {
                string fault = word is null ? "is null" : NativeText.Rule;
                throw Invalid($"Word {_count} of sentence {index} {fault}.");
            }
            Reserve(ref _words, _count + 1);
            Reserve(ref _text, checked(length + Encoding.UTF8.GetMaxByteCount(word.Length) + 1));
            _words[_count++] = length;
            length += Encoding.UTF8.GetBytes(word, _text.AsSpan(length));
            _text[length++] = 0;
        }

        // Only now is it certain where the text lies.
        nint start = Address(_text);
        foreach (ref nint word in _words.AsSpan(0, _count))
        {
            word += start;
        }
    }
}
