// The functions of word2vec.h.

namespace Lanekit.Native;

public static unsafe partial class NativeMethods
{
    /// <summary>Writes the words and their vectors.</summary>
    [LibraryImport(LibraryName, StringMarshalling = StringMarshalling.Utf8)]
    public static partial LanekitStatus lk_word2vec_save(
        LkWord2Vec* model, string path, Word2VecFormat format);

    /// <summary>
    /// Reads a vector file, which may be a pipe, and stores the model in <c>*model</c>.
    /// </summary>
    [LibraryImport(LibraryName, StringMarshalling = StringMarshalling.Utf8)]
    public static partial LanekitStatus lk_word2vec_load(
        string path, Word2VecFormat format, out LkWord2Vec* model);

    /// <summary>
    /// Builds the vocabulary of the file <c>corpus</c>, gives each word a random vector, and stores
    /// the model in <c>*model</c>.
    /// </summary>
    [LibraryImport(LibraryName, StringMarshalling = StringMarshalling.Utf8)]
    public static partial LanekitStatus lk_word2vec_new(
        LkWord2VecOptions* options, string corpus, out LkWord2Vec* model);

    /// <summary>
    /// <c>lk_word2vec_new</c> on one pass over the sentences that <c>next</c> supplies.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_word2vec_new_from_sentences(
        LkWord2VecOptions* options, delegate* unmanaged<void*, ulong, byte***, nuint*, int> next,
        void* context, out LkWord2Vec* model);

    /// <summary>Frees a model, and ignores NULL.</summary>
    [LibraryImport(LibraryName)]
    public static partial void lk_word2vec_free(LkWord2Vec* model);

    /// <summary>
    /// Trains on the file <c>corpus</c>, which is streamed: once to be checked and counted before a
    /// weight changes, and then once per epoch.
    /// </summary>
    [LibraryImport(LibraryName, StringMarshalling = StringMarshalling.Utf8)]
    public static partial LanekitStatus lk_word2vec_train(LkWord2Vec* model, string corpus);

    /// <summary><c>lk_word2vec_train</c> on the sentences that <c>next</c> supplies.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_word2vec_train_on_sentences(
        LkWord2Vec* model, delegate* unmanaged<void*, ulong, byte***, nuint*, int> next,
        void* context);

    /// <summary>The epochs that the latest training has finished, or 0 before training.</summary>
    [LibraryImport(LibraryName)]
    public static partial uint lk_word2vec_epoch_count(LkWord2Vec* model);

    /// <summary>Stores the loss of one of those epochs, counted from 0.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_word2vec_loss(
        LkWord2Vec* model, uint epoch, out double loss);

    /// <summary>
    /// Fills <c>options</c> with the defaults, which are gensim's but for <c>workers</c>.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_word2vec_options_init(
        LkWord2VecOptions* options, nuint size);

    /// <summary>The number of words, or 0 if refused.</summary>
    [LibraryImport(LibraryName)]
    public static partial nuint lk_word2vec_word_count(LkWord2Vec* model);

    /// <summary>The floats in a vector, or 0 if refused.</summary>
    [LibraryImport(LibraryName)]
    public static partial nuint lk_word2vec_vector_size(LkWord2Vec* model);

    /// <summary>All vectors, a row per word, or NULL if refused.</summary>
    [LibraryImport(LibraryName)]
    public static partial float* lk_word2vec_vectors(LkWord2Vec* model);

    /// <summary>The text of a word, which the model owns, or NULL if refused.</summary>
    [LibraryImport(LibraryName)]
    public static partial byte* lk_word2vec_word(LkWord2Vec* model, uint word);

    /// <summary>Stores the number of the word <c>text</c> in <c>*word</c>.</summary>
    [LibraryImport(LibraryName, StringMarshalling = StringMarshalling.Utf8)]
    public static partial LanekitStatus lk_word2vec_find(
        LkWord2Vec* model, string text, out uint word);

    /// <summary>
    /// Writes the <c>capacity</c> other words with the greatest cosine similarity to <c>word</c>,
    /// the best first, and stores their number in <c>*found</c>.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_word2vec_nearest(
        LkWord2Vec* model, uint word, LkWord2VecNeighbour* neighbours, nuint capacity,
        out nuint found);

    /// <summary>
    /// <c>lk_word2vec_nearest</c> for "<c>a</c> is to <c>b</c> as <c>c</c> is to what?": the other
    /// words that are nearest to b - a + c, with each of the three scaled to length 1.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_word2vec_analogy(
        LkWord2Vec* model, uint a, uint b, uint c, LkWord2VecNeighbour* neighbours, nuint capacity,
        out nuint found);

    /// <summary><c>lk_word2vec_nearest</c> for any vector of finite floats.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_word2vec_nearest_to_vector(
        LkWord2Vec* model, float* vector, LkWord2VecNeighbour* neighbours, nuint capacity,
        out nuint found);

    /// <summary>
    /// The number of tokens that a batch would keep from the state <c>next_random</c>, or -1 if
    /// refused.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial long w2v_count_kept(
        in W2vModel m, int* tokens, ulong n_tokens, ulong next_random);

    /// <summary>Trains skip-gram on a batch.</summary>
    [LibraryImport(LibraryName)]
    public static partial long w2v_train_batch_sg(
        in W2vModel m, int* tokens, ulong* offsets, ulong n_sentences, uint* reduced_windows,
        float alpha, ulong* next_random, double* loss);

    /// <summary>
    /// <c>w2v_train_batch_sg</c> for CBOW: each kept word takes the step of hierarchical softmax
    /// and then that of negative sampling, each from its whole context.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial long w2v_train_batch_cbow(
        in W2vModel m, int* tokens, ulong* offsets, ulong n_sentences, uint* reduced_windows,
        float alpha, ulong* next_random, double* loss);

    /// <summary>The log-likelihood of a sentence under skip-gram, or NaN if refused.</summary>
    [LibraryImport(LibraryName)]
    public static partial double w2v_score_sentence_sg(in W2vModel m, int* tokens, ulong n_tokens);

    /// <summary><c>w2v_score_sentence_sg</c> for CBOW.</summary>
    [LibraryImport(LibraryName)]
    public static partial double w2v_score_sentence_cbow(
        in W2vModel m, int* tokens, ulong n_tokens);

    /// <summary><c>Y = X</c>, for vectors of <c>*N</c> elements.</summary>
    [LibraryImport(LibraryName)]
    public static partial void w2v_scopy(in int N, float* X, in int incX, float* Y, in int incY);

    /// <summary><c>Y += alpha X</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial void w2v_saxpy(
        in int N, in float alpha, float* X, in int incX, float* Y, in int incY);

    /// <summary>The dot product of X and Y.</summary>
    [LibraryImport(LibraryName)]
    public static partial float w2v_sdot(in int N, float* X, in int incX, float* Y, in int incY);

    /// <summary>The dot product of X and Y, with products and sum in double precision.</summary>
    [LibraryImport(LibraryName)]
    public static partial double w2v_dsdot(in int N, float* X, in int incX, float* Y, in int incY);

    /// <summary>The Euclidean norm of X, in double precision.</summary>
    [LibraryImport(LibraryName)]
    public static partial double w2v_snrm2(in int N, float* X, in int incX);

    /// <summary><c>X *= alpha</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial void w2v_sscal(in int N, in float alpha, float* X, in int incX);

    /// <summary>The same as <c>w2v_sdot</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial float our_dot(in int N, float* X, in int incX, float* Y, in int incY);

    /// <summary>The same as <c>w2v_sdot</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial float our_dot_float(
        in int N, float* X, in int incX, float* Y, in int incY);

    /// <summary><c>w2v_dsdot</c>, rounded to a float.</summary>
    [LibraryImport(LibraryName)]
    public static partial float our_dot_double(
        in int N, float* X, in int incX, float* Y, in int incY);

    /// <summary><c>w2v_sdot</c> with both increments taken as 1, whatever they are.</summary>
    [LibraryImport(LibraryName)]
    public static partial float our_dot_noblas(
        in int N, float* X, in int incX, float* Y, in int incY);

    /// <summary>The same as <c>w2v_saxpy</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial void our_saxpy(
        in int N, in float alpha, float* X, in int incX, float* Y, in int incY);

    /// <summary>
    /// The same as <c>w2v_saxpy</c>. gensim calls it with positive increments only.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial void our_saxpy_noblas(
        in int N, in float alpha, float* X, in int incX, float* Y, in int incY);

    /// <summary>Fills <c>c</c> from a model and returns 0, or -1 if refused.</summary>
    [LibraryImport(LibraryName)]
    public static partial int init_w2v_config(
        Word2VecConfig* c, in W2vModel m, float alpha, int compute_loss, float* work, float* neu1);

    /// <summary>
    /// The static table S of 1000 floats, where <c>S[p]</c> is the sigmoid of <c>12 p / 1000 -
    /// 6</c>.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial float* w2v_exp_table();

    /// <summary>One draw from gensim's generator, which advances the state.</summary>
    [LibraryImport(LibraryName)]
    public static partial ulong random_int32(ulong* next_random);

    /// <summary>
    /// The least p from <c>lo</c> up to <c>hi</c> with <c>a[p] &gt;= x</c>, or <c>hi</c> if there
    /// is none; <c>lo</c> if <c>hi &lt;= lo</c>.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial ulong bisect_left(uint* a, ulong x, ulong lo, ulong hi);

    /// <summary>One skip-gram step with hierarchical softmax.</summary>
    [LibraryImport(LibraryName)]
    public static partial void w2v_fast_sentence_sg_hs(
        uint* word_point, byte* word_code, int codelen, float* syn0, float* syn1, int size,
        uint word2_index, float alpha, float* work, float* words_lockf, uint lockf_len,
        int compute_loss, ref float loss);

    /// <summary>
    /// One skip-gram step with negative sampling, which predicts <c>word_index</c> from row
    /// <c>word2_index</c> of <c>syn0</c>.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial ulong w2v_fast_sentence_sg_neg(
        int negative, uint* cum_table, ulong cum_table_len, float* syn0, float* syn1neg, int size,
        uint word_index, uint word2_index, float alpha, float* work, ulong next_random,
        float* words_lockf, uint lockf_len, int compute_loss, ref float loss);

    /// <summary>
    /// One CBOW step with hierarchical softmax, on a path of <c>codelens[i]</c> nodes.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial void w2v_fast_sentence_cbow_hs(
        uint* word_point, byte* word_code, int* codelens, float* neu1, float* syn0, float* syn1,
        int size, uint* indexes, float alpha, float* work, int i, int j, int k, int cbow_mean,
        float* words_lockf, uint lockf_len, int compute_loss, ref float loss);

    /// <summary>
    /// <c>w2v_fast_sentence_cbow_hs</c> with negative sampling, which predicts <c>indexes[i]</c>.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial ulong w2v_fast_sentence_cbow_neg(
        int negative, uint* cum_table, ulong cum_table_len, int* codelens, float* neu1, float* syn0,
        float* syn1neg, int size, uint* indexes, float alpha, float* work, int i, int j, int k,
        int cbow_mean, ulong next_random, float* words_lockf, uint lockf_len, int compute_loss,
        ref float loss);
}
