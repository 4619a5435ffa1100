namespace Lanekit.Harness.Families;

/// <summary>
/// word2vec.h: the whole trainer. In synonyms.txt, three pairs of words share their contexts.
/// </summary>
static unsafe partial class Word2Vec
{
    const int Words = 12, VectorSize = 19, Epochs = 500, Lines = 6, LineWords = 3;

    /// <summary>What <see cref="Hear"/> has heard. It cancels after epoch Limit, from 1.</summary>
    record struct Listener(uint Limit, uint Epochs, Progress Last);

    /// <summary>The words of all lines as C strings, and the result that follows them.</summary>
    struct Source
    {
        public nint* Words;
        public int End;
    }

    public static void Test()
    {
        Replay(nameof(lk_word2vec_new), Vocabulary);
        Synonyms();
        Cancelling();
        Queries();
        CheckLayout<Options>(88, ("Progress", 64), ("Workers", 80), ("ShareNegatives", 84));
    }

    [UnmanagedCallersOnly]
    static int Hear(Listener* listener, Progress* progress)
    {
        listener->Last = *progress;
        listener->Epochs += progress->EpochDone;
        return progress->EpochDone == 1 && listener->Epochs == listener->Limit ? 1 : 0;
    }

    [UnmanagedCallersOnly]
    static int Supply(Source* source, ulong index, nint** words, nuint* count)
    {
        if (index == Lines)
        {
            return source->End;
        }
        *words = source->Words + index * LineWords;
        *count = LineWords;
        return 1;
    }

    static Source Sentences(int end)
    {
        var words = File.ReadLines("synonyms.txt").SelectMany(line => line.Split(' '))
            .Select(word => (nint)Place<byte>(System.Text.Encoding.UTF8.GetBytes(word + '\0')));
        return new Source { Words = Place<nint>([.. words]), End = end };
    }

    static Options DefaultOptions()
    {
        var size = (nuint)sizeof(Options);
        Check(Call(lk_word2vec_options_init)(out Options options, size) == Status.Ok);
        Check(options.StructSize == size && options.Seed == 1);
        Check(options is { Sample: 0.001, NsExponent: 0.75, Alpha: 0.025f, MinAlpha: 0.0001f });
        Check(options is { VectorSize: 100, Window: 5, MinCount: 5, Epochs: 5, Negative: 5 });
        Check(options is { HierarchicalSoftmax: 0, SkipGram: 0, CbowMean: 1, ShrinkWindows: 1 });
        Check(options.Progress == null && options.ProgressContext == null);
        Check(options is { Workers: 0, ShareNegatives: 0 });
        return options;
    }

    static Options SynonymOptions(Listener* listener) => DefaultOptions() with
    {
        VectorSize = VectorSize, MinCount = 1, Sample = 0, SkipGram = 1, Epochs = Epochs,
        Progress = &Hear, ProgressContext = listener,
    };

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
        Listener listener = default;
        Options options = SynonymOptions(&listener);
        Check(Call(lk_word2vec_new)(options, "synonyms.txt", out nint model) == Status.Ok);
        Check(Call(lk_word2vec_word_count)(model) == Words);
        Check(Call(lk_word2vec_vector_size)(model) == VectorSize);
        Check(Call(lk_word2vec_train)(model, "synonyms.txt") == Status.Ok);
        CheckNearest(model, "cat", "kitten");
        CheckNearest(model, "truck", "car");
        CheckNearest(model, "café", "coffee");
        Refusal(model);
        CheckProgress(model, listener);
        FromSentences(model, shareNegatives: 0);
        FromSentences(model, shareNegatives: 1);
        foreach (Format format in Enum.GetValues<Format>())
        {
            RoundTrip(model, format);
        }
        Call(lk_word2vec_free)(model);
    }

    static void CheckProgress(nint model, Listener listener)
    {
        Progress last = listener.Last;
        Check(listener.Epochs == Epochs && last is { Epoch: Epochs - 1, EpochDone: 1 });
        Check(last.WordsDone == Epochs * Lines * LineWords && last.WordsTotal == last.WordsDone);
        Check(last is { Seconds: > 0, Alpha: >= 0.0001f and < 0.001f });
        double* loss = Blank<double>(1);
        Check(Call(lk_word2vec_loss)(model, 0, loss) == Status.Ok && *loss > last.Loss);
        Check(Call(lk_word2vec_loss)(model, Epochs - 1, loss) == Status.Ok && *loss == last.Loss);
    }

    static bool SameVectors(nint a, nint b) => Holds<float>(
        Call(lk_word2vec_vectors)(a),
        new ReadOnlySpan<float>(Call(lk_word2vec_vectors)(b), Words * VectorSize));

    /// <summary>The same sentences give the file's vectors, unless negatives are shared.</summary>
    static void FromSentences(nint fromFile, byte shareNegatives)
    {
        Options options = SynonymOptions(null) with
        {
            Progress = null, ShareNegatives = shareNegatives,
        };
        Source source = Sentences(end: 0);
        Check(Status.Ok ==
            Call(lk_word2vec_new_from_sentences)(options, &Supply, &source, out nint model));
        Check(Call(lk_word2vec_train_on_sentences)(model, &Supply, &source) == Status.Ok);
        Check(SameVectors(model, fromFile) == (shareNegatives == 0));
        CheckNearest(model, "cat", "kitten");
        Call(lk_word2vec_free)(model);
    }

    static void RoundTrip(nint model, Format format)
    {
        string path = Path.Combine(Path.GetTempPath(), "vectors");
        Check(Call(lk_word2vec_save)(model, path, format) == Status.Ok);
        Check(Call(lk_word2vec_load)(path, format, out nint loaded) == Status.Ok);
        Check(Call(lk_word2vec_word_count)(loaded) == Words && SameVectors(loaded, model));
        CheckNearest(loaded, "café", "coffee");
        Call(lk_word2vec_free)(loaded);
    }

    static void Cancelling()
    {
        Listener listener = new() { Limit = 2 };
        Options options = SynonymOptions(&listener) with { Workers = 1025 };
        Check(Call(lk_word2vec_new)(options, "synonyms.txt", out _) == Status.InvalidArgument);
        CheckRefused(Status.InvalidArgument, "workers");
        options.Workers = 2;
        Check(Call(lk_word2vec_new)(options, "synonyms.txt", out nint model) == Status.Ok);

        Source source = Sentences(end: -1);
        Check(Call(lk_word2vec_train_on_sentences)(model, &Supply, &source) == Status.Cancelled);
        CheckRefused(Status.Cancelled, "lk_word2vec_train_on_sentences");
        Check(Call(lk_word2vec_train)(model, "synonyms.txt") == Status.Cancelled);
        CheckRefused(Status.Cancelled, "lk_word2vec_train");
        Check(listener is { Epochs: 2, Last: { Epoch: 1, EpochDone: 1 } });
        double loss;
        Check(Call(lk_word2vec_loss)(model, 0, &loss) == Status.Ok && loss > 0);
        Check(Call(lk_word2vec_loss)(model, 2, &loss) == Status.InvalidArgument);
        CheckRefused(Status.InvalidArgument, "`epoch`");
        Call(lk_word2vec_free)(model);
    }

    static bool IsNear(Neighbour neighbour, uint word, double similarity) =>
        neighbour.Word == word && Math.Abs(neighbour.Similarity - similarity) < 1e-6;

    /// <summary>In royals.txt three words lie along the axes, and queen is (-1, 1, 1).</summary>
    static void Queries()
    {
        const uint Man = 0, King = 1, Woman = 2, Queen = 3;
        Check(Call(lk_word2vec_load)("royals.txt", Format.Text, out nint model) == Status.Ok);
        Neighbour* nearest = Blank<Neighbour>(2);
        nuint found;
        Check(Status.Ok ==
            Call(lk_word2vec_analogy)(model, Man, King, Woman, nearest, 2, out found));
        Check(found == 1 && IsNear(nearest[0], Queen, 1) && IsBlank(nearest + 1, 1));
        float* query = Place<float>(4, 3, 0);
        Check(Status.Ok ==
            Call(lk_word2vec_nearest_to_vector)(model, query, nearest, 2, out found));
        Check(found == 2 && IsNear(nearest[0], Man, 0.8) && IsNear(nearest[1], King, 0.6));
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
