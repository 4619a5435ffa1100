namespace Lanekit.Harness.Families;

/// <summary>
/// word2vec.h: the whole trainer. In synonyms.txt, three pairs of words share their contexts.
/// </summary>
static unsafe class Word2Vec
{
    const int Words = 12, VectorSize = 19;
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
    }

    readonly record struct Neighbour(uint Word, float Similarity);

    [DllImport(Dll)] static extern Status lk_word2vec_options_init(out Options options, nuint size);
    [DllImport(Dll)] static extern void lk_word2vec_free(nint model);
    [DllImport(Dll)] static extern nuint lk_word2vec_word_count(nint model);
    [DllImport(Dll)] static extern nuint lk_word2vec_vector_size(nint model);
    [DllImport(Dll)] static extern float* lk_word2vec_vectors(nint model);
    [DllImport(Dll)] static extern byte* lk_word2vec_word(nint model, uint word);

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

    public static void Test()
    {
        Replay(nameof(lk_word2vec_new), Vocabulary);
        Synonyms();
    }

    static Options DefaultOptions()
    {
        var size = (nuint)sizeof(Options);
        Check(Call(lk_word2vec_options_init)(out Options options, size) == Status.Ok);
        Check(options.StructSize == size && options.Seed == 1);
        Check(options is { Sample: 0.001, NsExponent: 0.75, Alpha: 0.025f, MinAlpha: 0.0001f });
        Check(options is { VectorSize: 100, Window: 5, MinCount: 5, Epochs: 5, Negative: 5 });
        Check(options is { HierarchicalSoftmax: 0, SkipGram: 0, CbowMean: 1, ShrinkWindows: 1 });
        return options;
    }

    static void Vocabulary(Case c)
    {
        Options options = DefaultOptions() with { MinCount = (uint)c.Int("min_count") };
        string corpus = Text(c.Array<byte>("corpus"));
        Check(Call(lk_word2vec_new)(options, corpus, out nint model) == Status.Ok);
        Check(Call(lk_word2vec_word_count)(model) == (nuint)c.Length("order"));
        for (uint word = 0; word < c.Length("order"); word++)
        {
            c.Array<uint>("order")[word] = uint.Parse(Text(Call(lk_word2vec_word)(model, word)));
        }
        Call(lk_word2vec_free)(model);
    }

    static void Synonyms()
    {
        Options options = DefaultOptions() with
        {
            VectorSize = VectorSize, MinCount = 1, Sample = 0, SkipGram = 1, Epochs = 500,
        };
        Check(Call(lk_word2vec_new)(options, "synonyms.txt", out nint model) == Status.Ok);
        Check(Call(lk_word2vec_word_count)(model) == Words);
        Check(Call(lk_word2vec_vector_size)(model) == VectorSize);
        Check(Call(lk_word2vec_train)(model, "synonyms.txt") == Status.Ok);
        CheckNearest(model, "cat", "kitten");
        CheckNearest(model, "truck", "car");
        CheckNearest(model, "café", "coffee");
        Refusal(model);
        Call(lk_word2vec_free)(model);
    }

    static void CheckNearest(nint model, string text, string synonym)
    {
        uint word;
        Check(Call(lk_word2vec_find)(model, text, &word) == Status.Ok);
        Neighbour* nearest = Blank<Neighbour>(Words);
        Check(Call(lk_word2vec_nearest)(model, word, nearest, Words, out nuint found) == Status.Ok);
        Check(found == Words - 1 && IsBlank(nearest + found, 1));
        Check(Text(Call(lk_word2vec_word)(model, nearest->Word)) == synonym);

        float* vectors = Call(lk_word2vec_vectors)(model);
        foreach (var (other, similarity) in new Span<Neighbour>(nearest, (int)found))
        {
            double norms = Math.Sqrt(Dot(vectors, word, word) * Dot(vectors, other, other));
            Check(Math.Abs(similarity - Dot(vectors, word, other) / norms) < 1e-5);
        }
    }

    static double Dot(float* vectors, uint a, uint b) => Enumerable.Range(0, VectorSize)
        .Sum(i => (double)vectors[a * VectorSize + i] * vectors[b * VectorSize + i]);

    static void Refusal(nint model)
    {
        uint* word = Blank<uint>(1);
        Check(Call(lk_word2vec_find)(model, "dog", word) == Status.InvalidArgument);
        CheckRefused(Status.InvalidArgument, "`text`");
        Check(IsBlank(word, 1));
    }
}
