using static Lanekit.Harness.Api.Samples;

namespace Lanekit.Harness.Api;

/// <summary>A <see cref="Word2VecModel"/> with character n-grams.</summary>
static class FastTextTests
{
    static readonly Word2VecOptions Options =
        SynonymOptions with { MinNgramLength = 4, MaxNgramLength = 5, Buckets = 1000 };

    public static void Test()
    {
        Word2VecOptions usual = new();
        Check(usual is { MinNgramLength: 3, MaxNgramLength: 0, Buckets: 2_000_000 });
        CheckOutOfRange(
            "Buckets", () => Word2VecModel.Create(Synonyms, Options with { Buckets = -1 }));
        CheckThrows(
            InvalidArgument,
            () => Word2VecModel.Create(Synonyms, Options with { MinNgramLength = 6 }),
            "`min_n` is 6");

        using var model = Word2VecModel.Create(Synonyms, Options);
        model.Train(Synonyms);
        UnknownWords(model);

        model.Save(TemporaryPath("model.bin"), Word2VecFormat.FastText);
        using var loaded = Word2VecModel.Load(TemporaryPath("model.bin"), Word2VecFormat.FastText);
        Check(loaded.GetVector("kittens").SequenceEqual(model.GetVector("kittens")));
        UnknownWords(loaded);

        model.Save(TemporaryPath("vectors"));
        using var plain = Word2VecModel.Load(TemporaryPath("vectors"));
        Check(plain.BucketCount == 0);
        Check(plain.GetVector("cat").SequenceEqual(model.GetVector("cat")));
        CheckThrows<KeyNotFoundException>(() => plain.Nearest("kittens"), "kittens");
    }

    static void UnknownWords(Word2VecModel model)
    {
        Check(model.BucketCount == 1000 && !model.Contains("kittens"));
        var nearest = model.Nearest("kittens", 2).Select(neighbor => neighbor.Word);
        Check(nearest.Order().SequenceEqual(["cat", "kitten"]));
        Check(model.Nearest("kittens").SequenceEqual(model.Nearest(model.GetVector("kittens"))));
        Check(model.Nearest("kitten", 1) is [{ Word: "cat" }]);
        Check(model.GetVector("z").All(value => value == 0));

        float[] vector = new float[model.VectorSize];
        var room = new Word2VecNeighbor[2];
        CheckAllocatesNothing(() => model.CopyVector("kittens", vector));
        CheckAllocatesNothing(() => model.Nearest("kittens", room));
        CheckRejects("word", () => model.GetVector("cat\0s"));
        CheckThrows<ArgumentNullException>(() => model.Nearest((string)null!), "word");
        CheckThrows<KeyNotFoundException>(() => model.Analogy("cat", "kittens", "car"), "kittens");
    }
}
