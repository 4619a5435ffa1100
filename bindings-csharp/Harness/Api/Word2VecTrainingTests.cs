using static Lanekit.Harness.Api.Samples;

namespace Lanekit.Harness.Api;

static class Word2VecTrainingTests
{
    static readonly Word2VecOptions Short = SynonymOptions with { Epochs = 3 };

    public static void Test()
    {
        FileAndSentences();
        Options();
        LongSentence();
        Interruptions();
        FailingSentences();
    }

    static float[] Vectors(Word2VecModel model)
    {
        float[] vectors = new float[model.WordCount * model.VectorSize];
        model.CopyVectors(vectors);
        return vectors;
    }

    static float[] Trained(Word2VecOptions options)
    {
        using var model = Word2VecModel.Create(Synonyms, options);
        model.Train(Synonyms);
        return Vectors(model);
    }

    static void FileAndSentences()
    {
        string corpus = TemporaryFile("corpus.txt", File.ReadAllText("synonyms.txt"));
        using var model = Word2VecModel.Create(corpus, SynonymOptions);
        List<Word2VecProgress> reports = [];
        model.Train(corpus, new Listener<Word2VecProgress>(reports.Add));
        Check(model is { WordCount: 12, VectorSize: 19 });
        Check(model.Nearest("coffee", 1) is [{ Word: "café" }]);
        Check(Trained(SynonymOptions).SequenceEqual(Vectors(model)));

        Word2VecProgress last = reports[^1];
        Check(reports.Count(report => report.IsEpochDone) == 500);
        Check(last is { Epoch: 499, WordsDone: 9000, WordsTotal: 9000, LearningRate: < 0.001f });
        Check(reports.First(report => report.IsEpochDone) is { WordsDone: 18, WordsTotal: 9000 });
        Check(last.Elapsed > TimeSpan.Zero && last.Loss == model.GetLoss(499));
        Check(model.EpochCount == 500 && model.GetLoss(0) > last.Loss);
        CheckThrows(InvalidArgument, () => model.GetLoss(500), "`epoch`");
        CheckOutOfRange("epoch", () => model.GetLoss(-1));
        CheckThrows(IOFailed, () => model.Train(TemporaryPath("none")), TemporaryPath("none"));

        foreach (Word2VecFormat format in Enum.GetValues<Word2VecFormat>())
        {
            model.Save(TemporaryPath("vectors"), format);
            using var loaded = Word2VecModel.Load(TemporaryPath("vectors"), format);
            Check(Vectors(loaded).SequenceEqual(Vectors(model)) && loaded.Contains("café"));
            CheckThrows(InvalidArgument, () => loaded.Train(corpus), "model");
        }
    }

    /// <summary>The defaults are gensim's, and each setting reaches the trainer.</summary>
    static void Options()
    {
        Word2VecOptions usual = new();
        Check(usual is { VectorSize: 100, Window: 5, MinCount: 5, Epochs: 5, NegativeSamples: 5 });
        Check(usual is { LearningRate: 0.025f, MinLearningRate: 1e-4f, Sample: 1e-3, Seed: 1 });
        Check(usual is { SkipGram: false, HierarchicalSoftmax: false, ShareNegatives: false });
        Check(usual is { CbowMean: true, ShrinkWindows: true, NegativeExponent: 0.75, Workers: 0 });

        Word2VecOptions[] variants =
        [
            Short, Short with { Window = 1 }, Short with { MinCount = 2 }, Short with { Seed = 2 },
            Short with { Epochs = 2 }, Short with { Sample = 0.01 }, Short with { VectorSize = 4 },
            Short with { NegativeSamples = 2 }, Short with { NegativeExponent = -1 },
            Short with { ShareNegatives = true }, Short with { HierarchicalSoftmax = true },
            Short with { ShrinkWindows = false }, Short with { LearningRate = 0.1f },
            Short with { MinLearningRate = 0.01f }, Short with { SkipGram = false },
            Short with { SkipGram = false, CbowMean = false },
        ];
        Check(variants.DistinctBy(o => string.Join(' ', Trained(o))).Count() == variants.Length);
        CheckThrows(InvalidArgument, () => Trained(Short with { Workers = 1025 }), "workers");
        CheckThrows(InvalidArgument, () => Word2VecModel.Create(Synonyms), "min_count");
        CheckOutOfRange("Window", () => Trained(Short with { Window = -1 }));
    }

    /// <summary>A sentence that outgrows the buffers, with a collection on the way.</summary>
    static void LongSentence()
    {
        string[] words = [.. Enumerable.Range(0, 3000).Select(i => $"語 {i}🦀")];
        IEnumerable<string> sentence = words.Select((word, i) =>
        {
            if (i == 2000)
            {
                GC.Collect();
            }
            return word;
        });
        using var model = Word2VecModel.Create([[], sentence, ["", "last"]], Short);
        Check(Enumerable.Range(0, model.WordCount).Select(model.GetWord).ToHashSet()
            .SetEquals([.. words, "", "last"]));
        model.Save(TemporaryPath("vectors"));
        using var loaded = Word2VecModel.Load(TemporaryPath("vectors"));
        Check(words.All(loaded.Contains) && Vectors(loaded).SequenceEqual(Vectors(model)));

        using var broken = Word2VecModel.Create([["語\n", "last"]], Short);
        CheckThrows(InvalidArgument, () => broken.Save(TemporaryPath("vectors")), "語");
    }

    static void Interruptions()
    {
        string[][] many = [.. Enumerable.Repeat(Synonyms.First(), 10000)];
        string corpus = TemporaryFile("many.txt", string.Join('\n', many.Select(_ => "a b c")));
        using var model = Word2VecModel.Create(Synonyms, Short with { Workers = 2 });
        CheckInterruptible<Word2VecProgress>((p, t) => Word2VecModel.Create(corpus, Short, p, t));
        CheckInterruptible<Word2VecProgress>((p, t) => Word2VecModel.Create(many, Short, p, t));
        CheckInterruptible<Word2VecProgress>((p, t) => model.Train("synonyms.txt", p, t));
        CheckInterruptible<Word2VecProgress>((p, t) => model.Train(many, p, t));

        // A handler may train another model, whose reports it does not hear.
        int epochs = 0;
        model.Train(Synonyms, new Listener<Word2VecProgress>(report =>
        {
            epochs += report.IsEpochDone ? 1 : 0;
            Trained(Short);
        }));
        Check(epochs == 3);
    }

    static void FailingSentences()
    {
        using var model = Word2VecModel.Create(Synonyms, Short with { Workers = 2 });
        int opened = 0, closed = 0;
        IEnumerable<string[]> Passes(Action inThirdPass)
        {
            opened++;
            try
            {
                yield return ["feed", "cat"];
                if (opened % 3 == 0)
                {
                    inThirdPass();
                }
                yield return ["drive", "car"];
            }
            finally
            {
                closed++;
            }
        }

        CheckThrows<IOException>(() => model.Train(Passes(() => throw new IOException("x"))), "x");
        using CancellationTokenSource source = new();
        CheckThrows<OperationCanceledException>(
            () => model.Train(Passes(source.Cancel), null, source.Token));
        Check(opened == 6 && closed == 6);

        CheckRejects("sentences", () => model.Train([["cat"], null!]), "Sentence 1 is null");
        CheckRejects("sentences", () => model.Train([["cat", null!]]), "Word 1 of sentence 0");
        CheckRejects("sentences", () => model.Train([["cat\0s"]]), "null character");
        CheckRejects("sentences", () => Word2VecModel.Create([["\uDD80"]]), "UTF-16");
        CheckThrows<ArgumentNullException>(() => model.Train((string[][])null!), "sentences");

        Queue<string[]> once = new(Synonyms);
        var drained = Enumerable.Range(0, 6).TakeWhile(_ => once.Count > 0)
            .Select(_ => once.Dequeue());
        CheckThrows(InvalidArgument, () => model.Train(drained), "word");
        model.Train(Synonyms);
    }
}
