namespace Lanekit.Harness.Api;

/// <summary>In royals.txt three words lie along the axes, and queen is (-1, 1, 1).</summary>
static class Word2VecQueryTests
{
    public static void Test()
    {
        using var model = Word2VecModel.Load("royals.txt");
        Words(model);
        Neighbors(model);
        Batches(model);
        CheckThrows(MalformedFile, () => Word2VecModel.Load("xor.ffm"), "xor.ffm");
    }

    static void Words(Word2VecModel model)
    {
        Check(model.IndexOf("woman") == 2 && model.GetWord(2) == "woman");
        Check(model.IndexOf("Man") == -1 && !model.Contains("man\0") && !model.Contains(""));
        CheckAccepted("looking for unknown words");
        Check(model.GetVector("king") is [0, 3, 0]);
        float[] vector = new float[3];
        CheckAllocatesNothing(() => model.CopyVector("queen", vector));
        CheckAllocatesNothing(() => model.Contains("jester"));
        Check(vector is [-1, 1, 1]);

        CheckThrows<KeyNotFoundException>(() => model.GetVector("bouffon 🃏"), "\"bouffon 🃏\"");
        CheckThrows<ArgumentNullException>(() => model.Contains(null!), "word");
        CheckOutOfRange("index", () => model.GetWord(4));
        CheckOutOfRange("index", () => model.GetWord(-1));
        CheckRejects("destination", () => model.CopyVector("man", new float[2]));
        CheckRejects("destination", () => model.CopyVectors(new float[13]), "have 12");
    }

    static void CheckFound(Word2VecNeighbor[] got, string[] words, double[] similarities)
    {
        Check(got.Select(neighbor => neighbor.Word).SequenceEqual(words));
        CheckClose([.. got.Select(neighbor => neighbor.Similarity)], similarities, 1e-6);
    }

    static void Neighbors(Word2VecModel model)
    {
        CheckFound(model.Nearest("king", 1), ["queen"], [1 / Math.Sqrt(3)]);
        CheckFound(model.Nearest([4, 3, 0], 2), ["man", "king"], [0.8, 0.6]);
        CheckFound(model.Analogy("man", "king", "woman"), ["queen"], [1]);
        Check(model.Nearest("man", int.MaxValue).Length == 3 && model.Nearest("man", 0) is []);

        var room = new Word2VecNeighbor[5];
        float[] vector = [4, 3, 0];
        Check(model.Nearest("man", room) == 3 && room[2].Word == "queen" && room[3] == default);
        CheckAllocatesNothing(() => model.Nearest("man", room));
        CheckAllocatesNothing(() => model.Nearest(vector, room));
        CheckAllocatesNothing(() => model.Analogy("man", "king", "woman", room));

        CheckThrows<KeyNotFoundException>(() => model.Analogy("man", "duke", "woman"), "duke");
        CheckThrows<ArgumentNullException>(() => model.Analogy("man", null!, "woman"), "'b'");
        CheckOutOfRange("count", () => model.Nearest("man", -1));
        CheckRejects("vector", () => model.Nearest([1, 2]), "has 2", "have 3");
        CheckThrows(InvalidArgument, () => model.Nearest([1, 2, float.NaN]), "vector");
    }

    static void Batches(Word2VecModel model)
    {
        Check(model.NearestBatch(["king", "man"], int.MaxValue) is [var king, var man]
            && king.SequenceEqual(model.Nearest("king")) && man.SequenceEqual(model.Nearest("man")));
        Word2VecNeighbor[][] answers = model.NearestBatch([4, 3, 0, 0, 0, 2], 2);
        CheckFound(answers[0], ["man", "king"], [0.8, 0.6]);
        CheckFound(answers[1], ["woman", "queen"], [1, 1 / Math.Sqrt(3)]);
        CheckFound(model.AnalogyBatch([("man", "king", "woman")]).Single(), ["queen"], [1]);
        Check(model.AnalogyBatch([]) is [] && model.NearestBatch(["man"], 0) is [[]]);

        CheckThrows<KeyNotFoundException>(() => model.NearestBatch(["man", "duke"]), "duke");
        CheckThrows<ArgumentNullException>(() => model.NearestBatch(["man", null!]), "words");
        CheckOutOfRange("count", () => model.NearestBatch(["man"], -1));
        CheckRejects("vectors", () => model.NearestBatch([1, 2, 3, 4]), "has 4", "have 6");
        CheckThrows(InvalidArgument, () => model.NearestBatch([1, 2, float.NaN]), "vectors[2]");
    }
}
