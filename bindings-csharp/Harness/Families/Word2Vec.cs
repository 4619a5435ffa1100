namespace Lanekit.Harness.Families;

/// <summary>
/// word2vec.h: the whole trainer. In synonyms.txt, three pairs of words share their contexts.
/// </summary>
static unsafe class Word2Vec
{
    const int Words = 12, VectorSize = 19, Epochs = 500, Lines = 6, LineWords = 3;

    /// <summary>What <see cref="Hear"/> has heard. It cancels after epoch Limit, from 1.</summary>
    record struct Listener(uint Limit, uint Epochs, LkWord2VecProgress Last);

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
        Ngrams();
        Cancelling();
        Queries();
    }

    [UnmanagedCallersOnly]
    static int Hear(void* context, LkWord2VecProgress* progress)
    {
        var listener = (Listener*)context;
        listener->Last = *progress;
        listener->Epochs += progress->EpochDone;
        return progress->EpochDone == 1 && listener->Epochs == listener->Limit ? 1 : 0;
    }

    [UnmanagedCallersOnly]
    static int Supply(void* context, ulong index, byte*** words, nuint* count)
    {
        var source = (Source*)context;
        if (index == Lines)
        {
            return source->End;
        }
        *words = (byte**)source->Words + index * LineWords;
        *count = LineWords;
        return 1;
    }

    static Source Sentences(int end)
    {
        var words = File.ReadLines("synonyms.txt").SelectMany(line => line.Split(' '))
            .Select(word => (nint)Place<byte>(System.Text.Encoding.UTF8.GetBytes(word + '\0')));
        return new Source { Words = Place<nint>([.. words]), End = end };
    }

    static LkWord2VecOptions DefaultOptions()
    {
        var size = (nuint)sizeof(LkWord2VecOptions);
        LkWord2VecOptions options;
        Check(Call(lk_word2vec_options_init)(&options, size) == Ok);
        Check(options.StructSize == size && options.Seed == 1);
        Check(options is { Sample: 0.001, NsExponent: 0.75, Alpha: 0.025f, MinAlpha: 0.0001f });
        Check(options is { VectorSize: 100, Window: 5, MinCount: 5, Epochs: 5, Negative: 5 });
        Check(options is { HierarchicalSoftmax: 0, SkipGram: 0, CbowMean: 1, ShrinkWindows: 1 });
        Check(options.Progress == null && options.ProgressContext == null);
        Check(options is { Workers: 0, ShareNegatives: 0, MinN: 3, MaxN: 0, Bucket: 2_000_000 });
        return options;
    }

    static LkWord2VecOptions SynonymOptions(Listener* listener) => DefaultOptions() with
    {
        VectorSize = VectorSize, MinCount = 1, Sample = 0, SkipGram = 1, Epochs = Epochs,
        Progress = &Hear, ProgressContext = listener,
    };

    static void Vocabulary(Case c)
    {
        LkWord2VecOptions options = DefaultOptions() with { MinCount = (uint)c.Int("min_count") };
        string corpus = Text(c.Array<byte>("corpus"));
        Check(Call(lk_word2vec_new)(&options, corpus, out var model) == Ok);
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
        LkWord2VecOptions options = SynonymOptions(&listener);
        Check(Call(lk_word2vec_new)(&options, "synonyms.txt", out var model) == Ok);
        Check(Call(lk_word2vec_word_count)(model) == Words);
        Check(Call(lk_word2vec_vector_size)(model) == VectorSize);
        Check(Call(lk_word2vec_train)(model, "synonyms.txt") == Ok);
        CheckNearest(model, "cat", "kitten");
        CheckNearest(model, "truck", "car");
        CheckNearest(model, "café", "coffee");
        Refusal(model);
        CheckProgress(model, listener);
        FromSentences(model, shareNegatives: 0);
        FromSentences(model, shareNegatives: 1);
        foreach (Word2VecFormat format in Enum.GetValues<Word2VecFormat>())
        {
            RoundTrip(model, format);
        }
        Call(lk_word2vec_free)(model);
    }

    static void Ngrams()
    {
        LkWord2VecOptions options = SynonymOptions(null) with
        {
            Progress = null, MaxN = 6, Bucket = 1000,
        };
        Check(Call(lk_word2vec_new)(&options, "synonyms.txt", out var model) == Ok);
        Check(Call(lk_word2vec_train)(model, "synonyms.txt") == Ok);
        Check(Call(lk_word2vec_bucket_count)(model) == 1000);

        float* vector = Blank<float>(VectorSize);
        LkWord2VecNeighbour* nearest = Blank<LkWord2VecNeighbour>(2);
        Check(Call(lk_word2vec_text_vector)(model, "kittens", vector) == Ok);
        Check(Call(lk_word2vec_nearest_to_vector)(model, vector, nearest, 1, out _) == Ok);
        Check(Call(lk_word2vec_nearest_to_text)(model, "kittens", nearest + 1, 1, out _) == Ok);
        Check(IsNear(nearest[1], nearest->Word, nearest->Similarity));
        Check(Text(Call(lk_word2vec_word)(model, nearest->Word)) is "kitten" or "cat");
        RoundTrip(model, Word2VecFormat.FastText);
        Call(lk_word2vec_free)(model);
    }

    static void CheckProgress(LkWord2Vec* model, Listener listener)
    {
        LkWord2VecProgress last = listener.Last;
        Check(listener.Epochs == Epochs && last is { Epoch: Epochs - 1, EpochDone: 1 });
        Check(last.WordsDone == Epochs * Lines * LineWords && last.WordsTotal == last.WordsDone);
        Check(last is { Seconds: > 0, Alpha: >= 0.0001f and < 0.001f });
        Check(Call(lk_word2vec_epoch_count)(model) == Epochs);
        double* loss = Blank<double>(1);
        Check(Call(lk_word2vec_loss)(model, 0, out *loss) == Ok && *loss > last.Loss);
        Check(Call(lk_word2vec_loss)(model, Epochs - 1, out *loss) == Ok && *loss == last.Loss);
    }

    static bool SameVectors(LkWord2Vec* a, LkWord2Vec* b) => Holds<float>(
        Call(lk_word2vec_vectors)(a),
        new ReadOnlySpan<float>(Call(lk_word2vec_vectors)(b), Words * VectorSize));

    /// <summary>The same sentences give the file's vectors, unless negatives are shared.</summary>
    static void FromSentences(LkWord2Vec* fromFile, byte shareNegatives)
    {
        LkWord2VecOptions options = SynonymOptions(null) with
        {
            Progress = null, ShareNegatives = shareNegatives,
        };
        Source source = Sentences(end: 0);
        Check(Ok ==
            Call(lk_word2vec_new_from_sentences)(&options, &Supply, &source, out var model));
        Check(Call(lk_word2vec_train_on_sentences)(model, &Supply, &source) == Ok);
        Check(SameVectors(model, fromFile) == (shareNegatives == 0));
        CheckNearest(model, "cat", "kitten");
        Call(lk_word2vec_free)(model);
    }

    static void RoundTrip(LkWord2Vec* model, Word2VecFormat format)
    {
        string path = Path.Combine(Path.GetTempPath(), "vectors");
        Check(Call(lk_word2vec_save)(model, path, format) == Ok);
        Check(Call(lk_word2vec_load)(path, format, out var loaded) == Ok);
        Check(Call(lk_word2vec_word_count)(loaded) == Words && SameVectors(loaded, model));
        CheckNearest(loaded, "café", "coffee");
        Call(lk_word2vec_free)(loaded);
    }

    static void Cancelling()
    {
        Listener listener = new() { Limit = 2 };
        LkWord2VecOptions options = SynonymOptions(&listener) with { Workers = 1025 };
        Check(Call(lk_word2vec_new)(&options, "synonyms.txt", out _) == InvalidArgument);
        CheckRefused(InvalidArgument, "workers");
        options.Workers = 2;
        Check(Call(lk_word2vec_new)(&options, "synonyms.txt", out var model) == Ok);

        Source source = Sentences(end: -1);
        Check(Call(lk_word2vec_train_on_sentences)(model, &Supply, &source) == Cancelled);
        CheckRefused(Cancelled, "lk_word2vec_train_on_sentences");
        Check(Call(lk_word2vec_train)(model, "synonyms.txt") == Cancelled);
        CheckRefused(Cancelled, "lk_word2vec_train");
        Check(listener is { Epochs: 2, Last: { Epoch: 1, EpochDone: 1 } });
        double loss;
        Check(Call(lk_word2vec_loss)(model, 0, out loss) == Ok && loss > 0);
        Check(Call(lk_word2vec_loss)(model, 2, out loss) == InvalidArgument);
        CheckRefused(InvalidArgument, "`epoch`");
        Call(lk_word2vec_free)(model);
    }

    static bool IsNear(LkWord2VecNeighbour neighbour, uint word, double similarity) =>
        neighbour.Word == word && Math.Abs(neighbour.Similarity - similarity) < 1e-6;

    /// <summary>In royals.txt three words lie along the axes, and queen is (-1, 1, 1).</summary>
    static void Queries()
    {
        const uint Man = 0, King = 1, Woman = 2, Queen = 3;
        Check(Call(lk_word2vec_load)("royals.txt", Word2VecFormat.Text, out var model) == Ok);
        LkWord2VecNeighbour* nearest = Blank<LkWord2VecNeighbour>(2);
        nuint found;
        Check(Ok ==
            Call(lk_word2vec_analogy)(model, Man, King, Woman, nearest, 2, out found));
        Check(found == 1 && IsNear(nearest[0], Queen, 1) && IsBlank(nearest + 1, 1));
        float* query = Place<float>(4, 3, 0);
        Check(Ok ==
            Call(lk_word2vec_nearest_to_vector)(model, query, nearest, 2, out found));
        Check(found == 2 && IsNear(nearest[0], Man, 0.8) && IsNear(nearest[1], King, 0.6));
        Call(lk_word2vec_free)(model);
    }

    static void CheckNearest(LkWord2Vec* model, string text, string synonym)
    {
        uint word;
        Check(Call(lk_word2vec_find)(model, text, out word) == Ok);
        LkWord2VecNeighbour* nearest = Blank<LkWord2VecNeighbour>(Words);
        Check(Call(lk_word2vec_nearest)(model, word, nearest, Words, out nuint found) == Ok);
        Check(found == Words - 1 && IsBlank(nearest + found, 1));
        Check(Text(Call(lk_word2vec_word)(model, nearest->Word)) == synonym);

        float* vectors = Call(lk_word2vec_vectors)(model);
        foreach (var neighbour in new Span<LkWord2VecNeighbour>(nearest, (int)found))
        {
            var (other, similarity) = (neighbour.Word, neighbour.Similarity);
            double norms = Math.Sqrt(Dot(vectors, word, word) * Dot(vectors, other, other));
            Check(Math.Abs(similarity - Dot(vectors, word, other) / norms) < 1e-5);
        }
    }

    static double Dot(float* vectors, uint a, uint b) => Enumerable.Range(0, VectorSize)
        .Sum(i => (double)vectors[a * VectorSize + i] * vectors[b * VectorSize + i]);

    static void Refusal(LkWord2Vec* model)
    {
        uint* word = Blank<uint>(1);
        Check(Call(lk_word2vec_find)(model, "dog", out *word) == InvalidArgument);
        CheckRefused(InvalidArgument, "`text`");
        Check(*word == 0);
    }
}
