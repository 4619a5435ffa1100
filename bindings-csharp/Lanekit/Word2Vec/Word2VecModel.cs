namespace Lanekit;

/// <summary>Word vectors, and what it takes to train them.</summary>
/// <remarks>
/// Many threads may query and save at once. Training needs the model to itself: of two calls that
/// conflict, the later throws <see cref="InvalidOperationException"/>.
/// </remarks>
public sealed unsafe partial class Word2VecModel : IDisposable
{
    private readonly NativeHandle<LkWord2Vec> _handle;

    private Word2VecModel(LkWord2Vec* model)
    {
        _handle = new NativeHandle<LkWord2Vec>(model, &lk_word2vec_free, nameof(Word2VecModel));
        WordCount = checked((int)lk_word2vec_word_count(model));
        VectorSize = (int)lk_word2vec_vector_size(model);
        BucketCount = (int)lk_word2vec_bucket_count(model);
    }

    /// <summary>The number of words.</summary>
    public int WordCount { get; }

    /// <summary>The floats in a vector.</summary>
    public int VectorSize { get; }

    /// <summary>
    /// The rows that character n-grams share, or 0 if the model has no n-grams. With n-grams it
    /// has a vector for any word.
    /// </summary>
    public int BucketCount { get; }

    /// <summary>The epochs that the latest training has finished, or 0 before training.</summary>
    public int EpochCount
    {
        get
        {
            using var model = _handle.Read();
            return checked((int)lk_word2vec_epoch_count(model.Pointer));
        }
    }

    /// <summary>Builds the vocabulary of a file, and gives each word a random vector.</summary>
    /// <param name="corpusPath">
    /// UTF-8 text, with a sentence on each line and white space between words.
    /// </param>
    /// <param name="options">The settings, or null for the defaults.</param>
    /// <param name="progress">
    /// Is told about every 10000 words, on the calling thread. An exception that it throws ends the
    /// call, and reaches the caller.
    /// </param>
    /// <param name="cancellationToken">Is looked at as often.</param>
    /// <returns>A model that has yet to be trained.</returns>
    /// <exception cref="ArgumentOutOfRangeException">A count is negative.</exception>
    /// <exception cref="LanekitException">
    /// A setting is outside its range, the corpus cannot be read or is malformed, or no word is
    /// frequent enough.
    /// </exception>
    /// <exception cref="OperationCanceledException">The token was cancelled.</exception>
    public static Word2VecModel Create(
        string corpusPath,
        Word2VecOptions? options = null,
        IProgress<Word2VecProgress>? progress = null,
        CancellationToken cancellationToken = default)
    {
        Require.Path(corpusPath);
        LkWord2VecOptions native = Reporting(options);
        using var call = new LongCall<Word2VecProgress>(progress, cancellationToken);
        call.Finish(lk_word2vec_new(&native, corpusPath, out LkWord2Vec* model));
        return new Word2VecModel(model);
    }

    /// <summary>Builds the vocabulary of sentences, and gives each word a random vector.</summary>
    /// <param name="sentences">
    /// Is enumerated once, on the calling thread. An exception that it throws reaches the caller.
    /// Each string is a word, even if it is empty or has white space.
    /// </param>
    /// <param name="options">The settings, or null for the defaults.</param>
    /// <param name="progress">Is told as for a file.</param>
    /// <param name="cancellationToken">Is looked at after each sentence.</param>
    /// <returns>A model that has yet to be trained.</returns>
    /// <exception cref="ArgumentException">
    /// A word is null, or has a null character or half of a surrogate pair.
    /// </exception>
    /// <exception cref="ArgumentOutOfRangeException">A count is negative.</exception>
    /// <exception cref="LanekitException">
    /// A setting is outside its range, or no word is frequent enough.
    /// </exception>
    /// <exception cref="OperationCanceledException">The token was cancelled.</exception>
    public static Word2VecModel Create(
        IEnumerable<IEnumerable<string>> sentences,
        Word2VecOptions? options = null,
        IProgress<Word2VecProgress>? progress = null,
        CancellationToken cancellationToken = default)
    {
        using var feed = new SentenceFeed(sentences);
        LkWord2VecOptions native = Reporting(options);
        using var call = new LongCall<Word2VecProgress>(progress, cancellationToken);
        call.Finish(lk_word2vec_new_from_sentences(
            &native, &SentenceFeed.Next, feed.Context, out LkWord2Vec* model));
        return new Word2VecModel(model);
    }

    /// <summary>Reads a vector file.</summary>
    /// <param name="path">The file.</param>
    /// <param name="format">Its layout.</param>
    /// <returns>A model that answers queries and can be saved, but not trained.</returns>
    /// <exception cref="LanekitException">The file cannot be read or is malformed.</exception>
    public static Word2VecModel Load(string path, Word2VecFormat format = Word2VecFormat.Text)
    {
        Require.Path(path);
        lk_word2vec_load(path, format, out LkWord2Vec* model).ThrowIfRefused();
        return new Word2VecModel(model);
    }

    /// <summary>
    /// Trains on a file, which is streamed. A second call goes on from the first, and a call that
    /// is cancelled keeps what it has learnt.
    /// </summary>
    /// <param name="corpusPath">A corpus. Words outside the vocabulary drop out.</param>
    /// <param name="progress">
    /// Is told about every 10000 words and after each epoch, on the calling thread. An exception
    /// that it throws ends the call, and reaches the caller.
    /// </param>
    /// <param name="cancellationToken">Is looked at as often.</param>
    /// <exception cref="LanekitException">
    /// The corpus cannot be read or is malformed, or the model was loaded from a vector file.
    /// </exception>
    /// <exception cref="InvalidOperationException">Another call is using the model.</exception>
    /// <exception cref="OperationCanceledException">The token was cancelled.</exception>
    public void Train(
        string corpusPath,
        IProgress<Word2VecProgress>? progress = null,
        CancellationToken cancellationToken = default)
    {
        Require.Path(corpusPath);
        using var model = _handle.Write();
        using var call = new LongCall<Word2VecProgress>(progress, cancellationToken);
        call.Finish(lk_word2vec_train(model.Pointer, corpusPath));
    }

    /// <summary>Trains on sentences, with the same result as on a file that has them.</summary>
    /// <param name="sentences">
    /// Is enumerated once to count and then once per epoch, on the calling thread. An exception
    /// that it throws reaches the caller.
    /// </param>
    /// <param name="progress">Is told as for a file.</param>
    /// <param name="cancellationToken">Is looked at after each sentence.</param>
    /// <exception cref="ArgumentException">
    /// A word is null, or has a null character or half of a surrogate pair.
    /// </exception>
    /// <exception cref="LanekitException">
    /// A pass has no word, or the model was loaded from a vector file.
    /// </exception>
    /// <exception cref="InvalidOperationException">Another call is using the model.</exception>
    /// <exception cref="OperationCanceledException">The token was cancelled.</exception>
    public void Train(
        IEnumerable<IEnumerable<string>> sentences,
        IProgress<Word2VecProgress>? progress = null,
        CancellationToken cancellationToken = default)
    {
        using var feed = new SentenceFeed(sentences);
        using var model = _handle.Write();
        using var call = new LongCall<Word2VecProgress>(progress, cancellationToken);
        call.Finish(
            lk_word2vec_train_on_sentences(model.Pointer, &SentenceFeed.Next, feed.Context));
    }

    /// <summary>Gets the loss of an epoch that the latest training has finished.</summary>
    /// <param name="epoch">The epoch, from 0.</param>
    /// <returns>The sum over all its steps, as gensim defines it.</returns>
    /// <exception cref="LanekitException">There is no such epoch.</exception>
    public double GetLoss(int epoch)
    {
        using var model = _handle.Read();
        lk_word2vec_loss(model.Pointer, Require.Unsigned(epoch), out double loss).ThrowIfRefused();
        return loss;
    }

    /// <summary>
    /// Writes the words and their vectors. An old file is replaced only when the new one is
    /// complete.
    /// </summary>
    /// <param name="path">The file.</param>
    /// <param name="format">Its layout.</param>
    /// <exception cref="LanekitException">
    /// The file cannot be written, a word would not be read back as it is, or the format is
    /// <see cref="Word2VecFormat.FastText"/> and the model was loaded from another.
    /// </exception>
    public void Save(string path, Word2VecFormat format = Word2VecFormat.Text)
    {
        Require.Path(path);
        using var model = _handle.Read();
        lk_word2vec_save(model.Pointer, path, format).ThrowIfRefused();
    }

    /// <summary>Frees the model, once the calls that are under way have returned.</summary>
    public void Dispose() => _handle.Dispose();

    private static LkWord2VecOptions Reporting(Word2VecOptions? options) =>
        (options ?? new Word2VecOptions()).ToNative() with { Progress = &OnProgress };

    [UnmanagedCallersOnly]
    private static int OnProgress(void* context, LkWord2VecProgress* progress) =>
        LongCall<Word2VecProgress>.Report(new Word2VecProgress(*progress));
}
