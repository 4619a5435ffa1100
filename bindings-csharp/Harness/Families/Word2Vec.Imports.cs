namespace Lanekit.Harness.Families;

// The declarations of the trainer.
static unsafe partial class Word2Vec
{
    const UnmanagedType Utf8 = UnmanagedType.LPUTF8Str;

    [StructLayout(LayoutKind.Sequential)]
    struct Options
    {
        public nuint StructSize;
        public ulong Seed;
        public double Sample, NsExponent;
        public float Alpha, MinAlpha;
        public uint VectorSize, Window, MinCount, Epochs, Negative;
        public byte HierarchicalSoftmax, SkipGram, CbowMean, ShrinkWindows;
        public delegate* unmanaged<Listener*, Progress*, int> Progress;
        public Listener* ProgressContext;
        public uint Workers;
        public byte ShareNegatives;
        public fixed byte Reserved[3];
    }

    readonly record struct Progress(
        ulong WordsDone, ulong WordsTotal, double Seconds, double Loss, float Alpha, uint Epoch,
        byte EpochDone);

    enum Format { Text, Binary, Headerless }

    readonly record struct Neighbour(uint Word, float Similarity);

    [DllImport(Dll)] static extern Status lk_word2vec_options_init(out Options options, nuint size);
    [DllImport(Dll)] static extern void lk_word2vec_free(nint model);
    [DllImport(Dll)] static extern nuint lk_word2vec_word_count(nint model);
    [DllImport(Dll)] static extern nuint lk_word2vec_vector_size(nint model);
    [DllImport(Dll)] static extern float* lk_word2vec_vectors(nint model);
    [DllImport(Dll)] static extern byte* lk_word2vec_word(nint model, uint word);
    [DllImport(Dll)] static extern Status lk_word2vec_loss(nint model, uint epoch, double* loss);

    [DllImport(Dll)]
    static extern Status lk_word2vec_new(
        in Options options, [MarshalAs(Utf8)] string corpus, out nint model);

    [DllImport(Dll)]
    static extern Status lk_word2vec_train(nint model, [MarshalAs(Utf8)] string corpus);

    [DllImport(Dll)]
    static extern Status lk_word2vec_find(nint model, [MarshalAs(Utf8)] string text, uint* word);

    [DllImport(Dll)]
    static extern Status lk_word2vec_nearest(
        nint model, uint word, Neighbour* neighbours, nuint capacity, out nuint found);

    [DllImport(Dll)]
    static extern Status lk_word2vec_nearest_to_vector(
        nint model, float* vector, Neighbour* neighbours, nuint capacity, out nuint found);

    [DllImport(Dll)]
    static extern Status lk_word2vec_analogy(
        nint model, uint a, uint b, uint c, Neighbour* neighbours, nuint capacity, out nuint found);

    [DllImport(Dll)]
    static extern Status lk_word2vec_new_from_sentences(
        in Options options, delegate* unmanaged<Source*, ulong, nint**, nuint*, int> next,
        Source* context, out nint model);

    [DllImport(Dll)]
    static extern Status lk_word2vec_train_on_sentences(
        nint model, delegate* unmanaged<Source*, ulong, nint**, nuint*, int> next, Source* context);

    [DllImport(Dll)]
    static extern Status lk_word2vec_save(nint model, [MarshalAs(Utf8)] string path, Format format);

    [DllImport(Dll)]
    static extern Status lk_word2vec_load(
        [MarshalAs(Utf8)] string path, Format format, out nint model);
}
