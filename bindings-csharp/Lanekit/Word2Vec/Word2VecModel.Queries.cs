using System.Buffers;

namespace Lanekit;

// Vectors leave as copies, since a span of the model's memory could outlive the model.
public sealed unsafe partial class Word2VecModel
{
    /// <summary>Each word that has been asked for, so that it is decoded only once.</summary>
    private string?[]? _words;

    /// <summary>Tells whether a word is in the vocabulary.</summary>
    /// <param name="word">The word, which is compared ordinally.</param>
    /// <returns>Whether the model has a row of its own for it.</returns>
    public bool Contains(string word) => IndexOf(word) >= 0;

    /// <summary>Finds the number of a word. Words are numbered from 0 by falling count.</summary>
    /// <param name="word">The word, which is compared ordinally.</param>
    /// <returns>Its number, or -1 if it is not in the vocabulary.</returns>
    public int IndexOf(string word)
    {
        using var model = _handle.Read();
        return TryFind(model.Pointer, word, out uint index) ? (int)index : -1;
    }

    /// <summary>Gets the word with a number.</summary>
    /// <param name="index">The number, below <see cref="WordCount"/>.</param>
    /// <returns>The word.</returns>
    /// <exception cref="ArgumentOutOfRangeException">There is no such word.</exception>
    public string GetWord(int index)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(index);
        ArgumentOutOfRangeException.ThrowIfGreaterThanOrEqual(index, WordCount);
        using var model = _handle.Read();
        return Word(model.Pointer, (uint)index);
    }

    /// <summary>
    /// Gets the vector of a word. For one outside the vocabulary, that is the mean of its n-grams'
    /// rows, or zeros if it is too short for any.
    /// </summary>
    /// <param name="word">The word.</param>
    /// <returns>A copy of its vector.</returns>
    /// <exception cref="KeyNotFoundException">
    /// The word is not in the vocabulary, and the model has no n-grams.
    /// </exception>
    public float[] GetVector(string word)
    {
        float[] vector = new float[VectorSize];
        CopyVector(word, vector);
        return vector;
    }

    /// <summary>Copies the vector of a word.</summary>
    /// <param name="word">The word.</param>
    /// <param name="destination">Receives <see cref="VectorSize"/> floats.</param>
    /// <exception cref="ArgumentException">The destination has another length.</exception>
    /// <exception cref="KeyNotFoundException">
    /// The word is not in the vocabulary, and the model has no n-grams.
    /// </exception>
    public void CopyVector(string word, Span<float> destination)
    {
        Require.Length(destination, VectorSize);
        using var model = _handle.Read();
        if (BucketCount > 0)
        {
            fixed (float* pDestination = destination)
            {
                lk_word2vec_text_vector(model.Pointer, Checked(word), pDestination)
                    .ThrowIfRefused();
            }
            return;
        }
        long start = Find(model.Pointer, word) * (long)VectorSize;
        new Span<float>(lk_word2vec_vectors(model.Pointer) + start, VectorSize).CopyTo(destination);
    }

    /// <summary>Copies all vectors, a row for each word in the order of their numbers.</summary>
    /// <param name="destination">
    /// Receives <see cref="WordCount"/> × <see cref="VectorSize"/> floats.
    /// </param>
    /// <exception cref="ArgumentException">The destination has another length.</exception>
    public void CopyVectors(Span<float> destination)
    {
        Require.Length(destination, (long)WordCount * VectorSize);
        using var model = _handle.Read();
        new Span<float>(lk_word2vec_vectors(model.Pointer), destination.Length).CopyTo(destination);
    }

    /// <summary>Finds the other words with the greatest cosine similarity to a word.</summary>
    /// <param name="word">The word.</param>
    /// <param name="count">The most words to find.</param>
    /// <returns>The words, the best first.</returns>
    /// <exception cref="KeyNotFoundException">
    /// The word is not in the vocabulary, and the model has no n-grams.
    /// </exception>
    public Word2VecNeighbor[] Nearest(string word, int count = 10)
    {
        Word2VecNeighbor[] neighbors = Room(count);
        return Trim(neighbors, Nearest(word, neighbors));
    }

    /// <summary>Finds the other words with the greatest cosine similarity to a word.</summary>
    /// <param name="word">The word.</param>
    /// <param name="neighbors">Receives the words, the best first.</param>
    /// <returns>Their number, which is less than there is room for if there are no more.</returns>
    /// <exception cref="KeyNotFoundException">
    /// The word is not in the vocabulary, and the model has no n-grams.
    /// </exception>
    public int Nearest(string word, Span<Word2VecNeighbor> neighbors) => Search(
        word, neighbors, static (model, word, room, capacity, out found) =>
            lk_word2vec_bucket_count(model) > 0
                ? lk_word2vec_nearest_to_text(model, Checked(word), room, capacity, out found)
                : lk_word2vec_nearest(model, Find(model, word), room, capacity, out found));

    /// <summary>Finds the words with the greatest cosine similarity to a vector.</summary>
    /// <param name="vector"><see cref="VectorSize"/> finite floats.</param>
    /// <param name="count">The most words to find.</param>
    /// <returns>The words, the best first.</returns>
    /// <exception cref="ArgumentException">The vector has another length.</exception>
    /// <exception cref="LanekitException">The vector is not finite.</exception>
    public Word2VecNeighbor[] Nearest(ReadOnlySpan<float> vector, int count = 10)
    {
        Word2VecNeighbor[] neighbors = Room(count);
        return Trim(neighbors, Nearest(vector, neighbors));
    }

    /// <summary>Finds the words with the greatest cosine similarity to a vector.</summary>
    /// <param name="vector"><see cref="VectorSize"/> finite floats.</param>
    /// <param name="neighbors">Receives the words, the best first.</param>
    /// <returns>Their number, which is less than there is room for if there are no more.</returns>
    /// <exception cref="ArgumentException">The vector has another length.</exception>
    /// <exception cref="LanekitException">The vector is not finite.</exception>
    public int Nearest(ReadOnlySpan<float> vector, Span<Word2VecNeighbor> neighbors)
    {
        Require.Length(vector, VectorSize);
        return Search(vector, neighbors, static (model, vector, room, capacity, out found) =>
        {
            fixed (float* pVector = vector)
            {
                return lk_word2vec_nearest_to_vector(model, pVector, room, capacity, out found);
            }
        });
    }

    /// <summary>Answers "a is to b as c is to what?" with the words nearest to b - a + c.</summary>
    /// <param name="a">The first word, such as "man".</param>
    /// <param name="b">The second, such as "king".</param>
    /// <param name="c">The third, such as "woman".</param>
    /// <param name="count">The most words to find.</param>
    /// <returns>Words other than those three, the best first.</returns>
    /// <exception cref="KeyNotFoundException">A word is not in the vocabulary.</exception>
    public Word2VecNeighbor[] Analogy(string a, string b, string c, int count = 10)
    {
        Word2VecNeighbor[] neighbors = Room(count);
        return Trim(neighbors, Analogy(a, b, c, neighbors));
    }

    /// <summary>Answers "a is to b as c is to what?" with the words nearest to b - a + c.</summary>
    /// <param name="a">The first word, such as "man".</param>
    /// <param name="b">The second, such as "king".</param>
    /// <param name="c">The third, such as "woman".</param>
    /// <param name="neighbors">Receives words other than those three, the best first.</param>
    /// <returns>Their number, which is less than there is room for if there are no more.</returns>
    /// <exception cref="KeyNotFoundException">A word is not in the vocabulary.</exception>
    public int Analogy(string a, string b, string c, Span<Word2VecNeighbor> neighbors)
    {
        ArgumentNullException.ThrowIfNull(a);
        ArgumentNullException.ThrowIfNull(b);
        ArgumentNullException.ThrowIfNull(c);
        return Search((a, b, c), neighbors, static (model, words, room, capacity, out found) =>
            lk_word2vec_analogy(
                model, Find(model, words.a), Find(model, words.b), Find(model, words.c), room,
                capacity, out found));
    }

    private delegate LanekitStatus Query<T>(
        LkWord2Vec* model, T subject, LkWord2VecNeighbour* room, nuint capacity, out nuint found)
        where T : allows ref struct;

    private static bool TryFind(LkWord2Vec* model, string word, out uint index)
    {
        ArgumentNullException.ThrowIfNull(word);
        index = 0;
        if (!NativeText.CanHold(word))
        {
            return false;
        }
        if (lk_word2vec_find(model, word, out index) == LanekitStatus.Ok)
        {
            return true;
        }
        lk_take_status();
        return false;
    }

    private static uint Find(LkWord2Vec* model, string word) => TryFind(model, word, out uint index)
        ? index
        : throw new KeyNotFoundException($"The word \"{word}\" is not in the vocabulary.");

    private static string Checked(string word)
    {
        ArgumentNullException.ThrowIfNull(word);
        return NativeText.CanHold(word)
            ? word
            : throw new ArgumentException($"The word {NativeText.Rule}.", nameof(word));
    }

    private static Word2VecNeighbor[] Trim(Word2VecNeighbor[] neighbors, int found) =>
        found == neighbors.Length ? neighbors : neighbors[..found];

    private Word2VecNeighbor[] Room(int count) =>
        new Word2VecNeighbor[Math.Min(Require.Unsigned(count), WordCount)];

    /// <summary>Threads that race here decode a word twice, to equal strings.</summary>
    private string Word(LkWord2Vec* model, uint index) =>
        (_words ??= new string?[WordCount])[index] ??=
            NativeText.Read(lk_word2vec_word(model, index));

    private int Search<T>(T subject, Span<Word2VecNeighbor> neighbors, Query<T> query)
        where T : allows ref struct
    {
        using var model = _handle.Read();
        LkWord2VecNeighbour[] room = ArrayPool<LkWord2VecNeighbour>.Shared.Rent(neighbors.Length);
        try
        {
            nuint found;
            fixed (LkWord2VecNeighbour* pRoom = room)
            {
                query(model.Pointer, subject, pRoom, (nuint)neighbors.Length, out found)
                    .ThrowIfRefused();
            }
            for (int i = 0; i < (int)found; i++)
            {
                neighbors[i] = new(Word(model.Pointer, room[i].Word), room[i].Similarity);
            }
            return (int)found;
        }
        finally
        {
            ArrayPool<LkWord2VecNeighbour>.Shared.Return(room);
        }
    }
}
