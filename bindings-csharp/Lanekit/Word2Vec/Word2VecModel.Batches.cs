namespace Lanekit;

// Each query gets the bits of its single call. A batch runs on the library's threads.
public sealed unsafe partial class Word2VecModel
{
    /// <summary>Finds the nearest other words for each of many words.</summary>
    /// <param name="words">The words.</param>
    /// <param name="count">The most words to find for each.</param>
    /// <returns>For each word, what <see cref="Nearest(string, int)"/> gives.</returns>
    /// <exception cref="KeyNotFoundException">A word is not in the vocabulary.</exception>
    public Word2VecNeighbor[][] NearestBatch(ReadOnlySpan<string> words, int count = 10)
    {
        using var model = _handle.Read();
        uint[] numbers = new uint[words.Length];
        for (int i = 0; i < words.Length; i++)
        {
            ArgumentNullException.ThrowIfNull(words[i], nameof(words));
            numbers[i] = Find(model.Pointer, words[i]);
        }
        return SearchBatch<uint>(
            model.Pointer, numbers, words.Length, count, lk_word2vec_nearest_batch);
    }

    /// <summary>Finds the nearest words for each of many vectors.</summary>
    /// <param name="vectors">A row of <see cref="VectorSize"/> finite floats for each.</param>
    /// <param name="count">The most words to find for each.</param>
    /// <returns>For each row, what <see cref="Nearest(ReadOnlySpan{float}, int)"/> gives.</returns>
    /// <exception cref="ArgumentException">The last row is incomplete.</exception>
    /// <exception cref="LanekitException">A vector is not finite.</exception>
    public Word2VecNeighbor[][] NearestBatch(ReadOnlySpan<float> vectors, int count = 10)
    {
        int rows = (int)((vectors.Length + (long)VectorSize - 1) / VectorSize);
        Require.Length(vectors, (long)rows * VectorSize);
        using var model = _handle.Read();
        return SearchBatch(
            model.Pointer, vectors, rows, count, lk_word2vec_nearest_to_vector_batch);
    }

    /// <summary>Answers many questions "a is to b as c is to what?".</summary>
    /// <param name="analogies">The words of each, such as "man", "king" and "woman".</param>
    /// <param name="count">The most words to find for each.</param>
    /// <returns>For each, what <see cref="Analogy(string, string, string, int)"/> gives.</returns>
    /// <exception cref="KeyNotFoundException">A word is not in the vocabulary.</exception>
    public Word2VecNeighbor[][] AnalogyBatch(
        ReadOnlySpan<(string A, string B, string C)> analogies, int count = 10)
    {
        using var model = _handle.Read();
        uint[] numbers = new uint[checked(3 * analogies.Length)];
        int next = 0;
        foreach ((string a, string b, string c) in analogies)
        {
            foreach (string word in (ReadOnlySpan<string>)[a, b, c])
            {
                ArgumentNullException.ThrowIfNull(word, nameof(analogies));
                numbers[next++] = Find(model.Pointer, word);
            }
        }
        return SearchBatch<uint>(
            model.Pointer, numbers, analogies.Length, count, lk_word2vec_analogy_batch);
    }

    private delegate LanekitStatus BatchQuery<T>(
        LkWord2Vec* model, T* queries, nuint count, LkWord2VecNeighbour* room, nuint capacity,
        nuint* found)
        where T : unmanaged;

    private Word2VecNeighbor[][] SearchBatch<T>(
        LkWord2Vec* model, ReadOnlySpan<T> queries, int rows, int count, BatchQuery<T> query)
        where T : unmanaged
    {
        int capacity = (int)Math.Min(Require.Unsigned(count), WordCount);
        var room = new LkWord2VecNeighbour[checked(rows * capacity)];
        nuint[] found = new nuint[rows];
        fixed (T* pQueries = queries)
        fixed (LkWord2VecNeighbour* pRoom = room)
        fixed (nuint* pFound = found)
        {
            query(model, pQueries, (nuint)rows, pRoom, (nuint)capacity, pFound).ThrowIfRefused();
        }
        var answers = new Word2VecNeighbor[rows][];
        for (int row = 0; row < rows; row++)
        {
            answers[row] = new Word2VecNeighbor[found[row]];
            for (int i = 0; i < answers[row].Length; i++)
            {
                LkWord2VecNeighbour near = room[row * capacity + i];
                answers[row][i] = new(Word(model, near.Word), near.Similarity);
            }
        }
        return answers;
    }
}
