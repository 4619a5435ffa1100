namespace Lanekit.Harness.Api;

/// <summary>Inputs that the tests of the API share.</summary>
static class Samples
{
    /// <summary>Values from -1 to 1, which depend on the seed alone.</summary>
    public static float[] Noise(int count, int seed)
    {
        Random random = new(seed);
        return [.. Enumerable.Range(0, count).Select(_ => 2 * random.NextSingle() - 1)];
    }

    public static int Count(int[] shape) => shape.Aggregate(1, (count, extent) => count * extent);

    /// <summary>Floats at an odd address, which safe code can make.</summary>
    public static Span<float> OddlyPlaced(int count) =>
        MemoryMarshal.Cast<byte, float>(new byte[4 * count + 1].AsSpan(1));

    /// <summary>A path that needs every length of UTF-8 sequence.</summary>
    public static string TemporaryPath(string name) =>
        Path.Combine(Path.GetTempPath(), $"é 語 🦀 {name}");

    public static string TemporaryFile(string name, string content)
    {
        File.WriteAllText(TemporaryPath(name), content);
        return TemporaryPath(name);
    }

    /// <summary>
    /// A libffm file of users and items. The chance of a click rises with the number of each.
    /// </summary>
    public static string ClickFile(int count, int seed)
    {
        Random random = new(seed);
        var lines = Enumerable.Range(0, count).Select(_ =>
        {
            int user = random.Next(50), item = random.Next(50);
            return $"{(random.Next(100) < user + item ? 1 : 0)} 0:{user}:1 1:{50 + item}:1\n";
        });
        return TemporaryFile($"clicks-{count}-{seed}.ffm", string.Concat(lines));
    }

    public static IEnumerable<string[]> Synonyms =>
        File.ReadLines("synonyms.txt").Select(line => line.Split(' '));

    public static Word2VecOptions SynonymOptions => new()
    {
        VectorSize = 19, MinCount = 1, Sample = 0, SkipGram = true, Epochs = 500,
    };
}

/// <summary>Unlike <see cref="Progress{T}"/>, it runs its handler at once.</summary>
sealed class Listener<T>(Action<T> handler) : IProgress<T>
{
    public void Report(T value) => handler(value);
}
