// Generated: edit src/ffi/ and run `make headers`.

namespace Lanekit.Native;

public static unsafe partial class NativeMethods
{
    /// <summary>Writes the words and their vectors. Text has the shortest decimals that read back
    /// the same. A name that ends in <c>.gz</c> is compressed.</summary>
    /// <remarks>
    /// <para>An old file, also one behind a symbolic link, is replaced only when the new one is
    /// complete, and passes on who may use it. A device, a pipe and /dev/stdout are appended to. A
    /// word whose spaces or line ends would not be read back is refused by name, before anything is
    /// written.</para>
    /// <para><c>LK_WORD2VEC_FASTTEXT</c> holds any word, and is the only format that keeps n-grams.
    /// It takes a model that comes from a corpus or from that format.</para>
    /// <para>Safety: <c>model</c> is a live model, and <c>path</c> is a C string.</para>
    /// </remarks>
    [LibraryImport(LibraryName, StringMarshalling = StringMarshalling.Utf8)]
    public static partial LanekitStatus lk_word2vec_save(
        LkWord2Vec* model, string path, Word2VecFormat format);

    /// <summary>Reads a vector file, which may be a pipe, and stores the model in <c>*model</c>.
    /// That answers queries and can be saved, but not trained.</summary>
    /// <remarks>
    /// <para>It may be compressed by gzip. A word may hold spaces, within the limits in
    /// <c>docs/word2vec.md</c>. The bytes of a letter that a word was cut within are spelt out, as
    /// in <c>\xe4\xba</c>. Of two equal words the first wins. Text may have a byte-order mark, any
    /// line ending, tabs, trailing white space and blank lines; binary may have LF between
    /// words.</para>
    /// <para>Other faults are <c>LK_MALFORMED_FILE</c>, with the line, or in binary the word,
    /// counted from 1: fewer or more words than the header says, a wrong count of numbers, a word
    /// whose end is in doubt, text that is not UTF-8, a word above 65535 bytes, a line above 8 MiB,
    /// and a size outside 1 to 65536. A header that promises more than the file's length allows is
    /// refused at once.</para>
    /// <para><c>LK_WORD2VEC_FASTTEXT</c> reads the models of <c>fasttext skipgram</c>, <c>fasttext
    /// cbow</c> and gensim, on the library's threads. Each byte of a word that is not UTF-8 is
    /// spelt out. A supervised or quantised model is <c>LK_MALFORMED_FILE</c>, and so are a word
    /// that comes twice and a <c>max_n</c> above 255.</para>
    /// <para>Safety: <c>path</c> is a C string, and <c>model</c> is writable.</para>
    /// </remarks>
    [LibraryImport(LibraryName, StringMarshalling = StringMarshalling.Utf8)]
    public static partial LanekitStatus lk_word2vec_load(
        string path, Word2VecFormat format, out LkWord2Vec* model);

    /// <summary>Builds the vocabulary of the file <c>corpus</c>, gives each word a random vector,
    /// and stores the model in <c>*model</c>. NULL <c>options</c> are the defaults.</summary>
    /// <remarks>
    /// <para>A corpus is UTF-8, with a sentence per line and white space of any script between
    /// words, which are taken as they are. Blank lines and byte-order marks are dropped, and lines
    /// end in LF, CRLF or CR. A line is cut into sentences of 10000 words. Other encodings, a word
    /// above 65535 bytes and a file without words are <c>LK_MALFORMED_FILE</c>. A <c>min_count</c>
    /// that leaves no word is <c>LK_INVALID_ARGUMENT</c>.</para>
    /// <para>Safety: <c>options</c> came from <c>lk_word2vec_options_init</c>, <c>corpus</c> is a C
    /// string, and <c>model</c> is writable.</para>
    /// </remarks>
    [LibraryImport(LibraryName, StringMarshalling = StringMarshalling.Utf8)]
    public static partial LanekitStatus lk_word2vec_new(
        LkWord2VecOptions* options, string corpus, out LkWord2Vec* model);

    /// <summary><c>lk_word2vec_new</c> on one pass over the sentences that <c>next</c>
    /// supplies.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>lk_word2vec_new</c>, and <c>next</c> is true to its type.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_word2vec_new_from_sentences(
        LkWord2VecOptions* options, delegate* unmanaged<void*, ulong, byte***, nuint*, int> next,
        void* context, out LkWord2Vec* model);

    /// <summary>Frees a model, and ignores NULL.</summary>
    /// <remarks>
    /// <para>Safety: <c>model</c> is a live model, and is not used again.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void lk_word2vec_free(LkWord2Vec* model);

    /// <summary>Trains on the file <c>corpus</c>, which is streamed once per epoch. So a pipe is
    /// refused. Unless it is the corpus that the model counted last, it is first read to be checked
    /// and counted before a weight changes. Words outside the vocabulary drop out, and a file
    /// without any other is <c>LK_MALFORMED_FILE</c>.</summary>
    /// <remarks>
    /// <para>A run has diverged if an epoch leaves a weight at 1000 or NaN, or if its last leaves
    /// 16 times an untrained model's loss on a sample of the corpus. That ends the call with
    /// <c>LK_INVALID_ARGUMENT</c>, and takes a new model with a lower <c>alpha</c>.</para>
    /// <para>A second call goes on from the first. The same corpus and options give the same bits
    /// for any number of workers, and on AVX2, AVX-512 and NEON. The exception is hierarchical
    /// softmax on several workers.</para>
    /// <para>Safety: <c>corpus</c> is a C string, and nothing else uses <c>model</c>
    /// meanwhile.</para>
    /// </remarks>
    [LibraryImport(LibraryName, StringMarshalling = StringMarshalling.Utf8)]
    public static partial LanekitStatus lk_word2vec_train(LkWord2Vec* model, string corpus);

    /// <summary><c>lk_word2vec_train</c> on the sentences that <c>next</c> supplies. They give the
    /// same vectors as a file with those sentences.</summary>
    /// <remarks>
    /// <para>They are checked and counted first, unless the model is untrained and they start like
    /// those of its vocabulary. If they then have another number of words, the model goes back to
    /// its first weights, and the training starts anew with a count. So do its reports.</para>
    /// <para>Safety: <c>next</c> is true to its type, and nothing else uses <c>model</c>
    /// meanwhile.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_word2vec_train_on_sentences(
        LkWord2Vec* model, delegate* unmanaged<void*, ulong, byte***, nuint*, int> next,
        void* context);

    /// <summary>The epochs that the latest training has finished, not counting a training that was
    /// refused. Cancelling can make them fewer than were asked for. It is 0 before
    /// training.</summary>
    /// <remarks>
    /// <para>Safety: <c>model</c> is a live model.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial uint lk_word2vec_epoch_count(LkWord2Vec* model);

    /// <summary>Stores the loss of an epoch from 0 to below <c>lk_word2vec_epoch_count</c>. It is
    /// the sum over all steps, as gensim defines it. Shared negatives use the exact sigmoid, and
    /// clamp products to 6.</summary>
    /// <remarks>
    /// <para>Safety: <c>model</c> is a live model, and <c>loss</c> is writable.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_word2vec_loss(
        LkWord2Vec* model, uint epoch, out double loss);

    /// <summary>Fills <c>options</c> with the defaults, which are gensim's but for <c>workers</c>.
    /// <c>size</c> is <c>sizeof *options</c>.</summary>
    /// <remarks>
    /// <para>Safety: <c>options</c> points to <c>size</c> writable bytes.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_word2vec_options_init(
        LkWord2VecOptions* options, nuint size);

    /// <summary>The number of words, or 0 if refused.</summary>
    /// <remarks>
    /// <para>Safety: <c>model</c> is a live model.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial nuint lk_word2vec_word_count(LkWord2Vec* model);

    /// <summary>The floats in a vector, or 0 if refused.</summary>
    /// <remarks>
    /// <para>Safety: <c>model</c> is a live model.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial nuint lk_word2vec_vector_size(LkWord2Vec* model);

    /// <summary>All vectors, a row per word, or NULL if refused. The model owns them, and training
    /// changes them. With n-grams, each is the mean of the word's own row and theirs.</summary>
    /// <remarks>
    /// <para>Safety: <c>model</c> is a live model.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial float* lk_word2vec_vectors(LkWord2Vec* model);

    /// <summary>The rows that character n-grams share. It is 0 if the model has no n-grams, or if
    /// refused.</summary>
    /// <remarks>
    /// <para>Safety: <c>model</c> is a live model.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial nuint lk_word2vec_bucket_count(LkWord2Vec* model);

    /// <summary>Writes the vector of the word <c>text</c>. If the model has n-grams, that may be
    /// any UTF-8: a word outside the vocabulary gets the mean of its n-grams' rows, or zeros if it
    /// is too short for any. Otherwise such a word is refused.</summary>
    /// <remarks>
    /// <para>Safety: <c>model</c> is a live model, <c>text</c> is a C string, and <c>vector</c> has
    /// room for one of the model's vectors.</para>
    /// </remarks>
    [LibraryImport(LibraryName, StringMarshalling = StringMarshalling.Utf8)]
    public static partial LanekitStatus lk_word2vec_text_vector(
        LkWord2Vec* model, string text, float* vector);

    /// <summary>The text of a word, which the model owns, or NULL if refused.</summary>
    /// <remarks>
    /// <para>Safety: <c>model</c> is a live model.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial byte* lk_word2vec_word(LkWord2Vec* model, uint word);

    /// <summary>Stores the number of the word <c>text</c> in <c>*word</c>. A word outside the
    /// vocabulary is refused.</summary>
    /// <remarks>
    /// <para>Safety: <c>model</c> is a live model, <c>text</c> is a C string, and <c>word</c> is
    /// writable.</para>
    /// </remarks>
    [LibraryImport(LibraryName, StringMarshalling = StringMarshalling.Utf8)]
    public static partial LanekitStatus lk_word2vec_find(
        LkWord2Vec* model, string text, out uint word);

    /// <summary>Writes the <c>capacity</c> other words with the greatest cosine similarity to
    /// <c>word</c>, the best first, and stores their number in <c>*found</c>. It is less only if
    /// the vocabulary has no more. A vector of zeros has similarity 0, and one that is not finite
    /// has no neighbours and is none.</summary>
    /// <remarks>
    /// <para>Safety: <c>model</c> is a live model, <c>neighbours</c> has room for <c>capacity</c>,
    /// and <c>found</c> is writable.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_word2vec_nearest(
        LkWord2Vec* model, uint word, LkWord2VecNeighbour* neighbours, nuint capacity,
        out nuint found);

    /// <summary><c>lk_word2vec_nearest</c> for "<c>a</c> is to <c>b</c> as <c>c</c> is to what?":
    /// the other words that are nearest to b - a + c, with each of the three scaled to length
    /// 1.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>lk_word2vec_nearest</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_word2vec_analogy(
        LkWord2Vec* model, uint a, uint b, uint c, LkWord2VecNeighbour* neighbours, nuint capacity,
        out nuint found);

    /// <summary><c>lk_word2vec_nearest</c> for any vector of finite floats. No word is left
    /// out.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>lk_word2vec_nearest</c>, and <c>vector</c> has the size of the
    /// model's vectors.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_word2vec_nearest_to_vector(
        LkWord2Vec* model, float* vector, LkWord2VecNeighbour* neighbours, nuint capacity,
        out nuint found);

    /// <summary><c>lk_word2vec_nearest</c> for any word that <c>lk_word2vec_text_vector</c>
    /// takes.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>lk_word2vec_nearest</c>, and <c>text</c> is a C string.</para>
    /// </remarks>
    [LibraryImport(LibraryName, StringMarshalling = StringMarshalling.Utf8)]
    public static partial LanekitStatus lk_word2vec_nearest_to_text(
        LkWord2Vec* model, string text, LkWord2VecNeighbour* neighbours, nuint capacity,
        out nuint found);

    /// <summary>The number of tokens that a batch would keep from the state <c>next_random</c>, or
    /// -1 if refused. A token is a word's number below V, or negative for an unknown word, which
    /// drops out. With <c>sample</c>, each known word w takes a draw, and stays if that is at most
    /// <c>sample_int[w]</c>.</summary>
    /// <remarks>
    /// <para>Safety: <c>m</c> is true to <c>W2vModel</c>, and <c>tokens</c> has <c>n_tokens</c>
    /// elements.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial long w2v_count_kept(
        in W2vModel m, int* tokens, ulong n_tokens, ulong next_random);

    /// <summary>Trains skip-gram on a batch. Sentence s is <c>tokens</c> from <c>offsets[s]</c> up
    /// to <c>offsets[s + 1]</c>. Three phases share the state <c>*next_random</c>, and each covers
    /// the whole batch before the next:</summary>
    /// <remarks>
    /// <para>1. K words are kept, as in <c>w2v_count_kept</c>, and close ranks within their
    /// sentences.</para>
    /// <para>2. With <c>shrink_windows</c>, kept word p has its window cut by
    /// <c>reduced_windows[p]</c>, which is below <c>window</c>; or, if that array is NULL, by one
    /// draw mod <c>window</c>.</para>
    /// <para>3. For each kept word and each word of its context from left to right, the step of
    /// hierarchical softmax and then that of negative sampling, as far as the model has
    /// them.</para>
    /// <para>It returns K, stores the last state, and adds the loss to <c>*loss</c> unless that is
    /// NULL. If refused, it returns -1 and changes nothing.</para>
    /// <para>Safety: <c>m</c> is true to <c>W2vModel</c>, <c>offsets</c> has <c>n_sentences + 1</c>
    /// elements that lie within <c>tokens</c>, and <c>reduced_windows</c> has K.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial long w2v_train_batch_sg(
        in W2vModel m, int* tokens, ulong* offsets, ulong n_sentences, uint* reduced_windows,
        float alpha, ulong* next_random, double* loss);

    /// <summary><c>w2v_train_batch_sg</c> for CBOW: each kept word takes the step of hierarchical
    /// softmax and then that of negative sampling, each from its whole context.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>w2v_train_batch_sg</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial long w2v_train_batch_cbow(
        in W2vModel m, int* tokens, ulong* offsets, ulong n_sentences, uint* reduced_windows,
        float alpha, ulong* next_random, double* loss);

    /// <summary>The log-likelihood of a sentence under skip-gram, or NaN if refused. It needs
    /// <c>hs</c>, and writes nothing. Unknown words drop out; no word is thinned and no window cut.
    /// A target whose dot product is out of range adds 0.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>w2v_count_kept</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial double w2v_score_sentence_sg(in W2vModel m, int* tokens, ulong n_tokens);

    /// <summary><c>w2v_score_sentence_sg</c> for CBOW.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>w2v_count_kept</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial double w2v_score_sentence_cbow(
        in W2vModel m, int* tokens, ulong n_tokens);

    /// <summary><c>Y = X</c>, for vectors of <c>*N</c> elements. These rules hold for all the BLAS
    /// functions:</summary>
    /// <remarks>
    /// <para>Element t is at <c>t * inc</c>, or for a negative increment at <c>(N - 1 - t) *
    /// -inc</c>, and elements act in order of t. With <c>*N</c> &lt;= 0 nothing is written and a
    /// result is 0. A refused result is NaN.</para>
    /// <para>Safety: The vectors have those elements, and are the same vector or disjoint.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void w2v_scopy(in int N, float* X, in int incX, float* Y, in int incY);

    /// <summary><c>Y += alpha X</c>. With an <c>alpha</c> of 0 it does nothing, even if X holds
    /// NaN.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>w2v_scopy</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void w2v_saxpy(
        in int N, in float alpha, float* X, in int incX, float* Y, in int incY);

    /// <summary>The dot product of X and Y.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>w2v_scopy</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial float w2v_sdot(in int N, float* X, in int incX, float* Y, in int incY);

    /// <summary>The dot product of X and Y, with products and sum in double precision.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>w2v_scopy</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial double w2v_dsdot(in int N, float* X, in int incX, float* Y, in int incY);

    /// <summary>The Euclidean norm of X, in double precision. No floats make it overflow or
    /// underflow.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>w2v_scopy</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial double w2v_snrm2(in int N, float* X, in int incX);

    /// <summary><c>X *= alpha</c>. X is written despite its <c>const</c>. With <c>*incX</c> &lt;= 0
    /// it does nothing.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>w2v_scopy</c>, and X is writable.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void w2v_sscal(in int N, in float alpha, float* X, in int incX);

    /// <summary>The same as <c>w2v_sdot</c>.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>w2v_scopy</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial float our_dot(in int N, float* X, in int incX, float* Y, in int incY);

    /// <summary>The same as <c>w2v_sdot</c>.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>w2v_scopy</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial float our_dot_float(
        in int N, float* X, in int incX, float* Y, in int incY);

    /// <summary><c>w2v_dsdot</c>, rounded to a float.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>w2v_scopy</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial float our_dot_double(
        in int N, float* X, in int incX, float* Y, in int incY);

    /// <summary><c>w2v_sdot</c> with both increments taken as 1, whatever they are.</summary>
    /// <remarks>
    /// <para>Safety: X and Y have <c>*N</c> consecutive elements.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial float our_dot_noblas(
        in int N, float* X, in int incX, float* Y, in int incY);

    /// <summary>The same as <c>w2v_saxpy</c>.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>w2v_scopy</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void our_saxpy(
        in int N, in float alpha, float* X, in int incX, float* Y, in int incY);

    /// <summary>The same as <c>w2v_saxpy</c>. gensim calls it with positive increments
    /// only.</summary>
    /// <remarks>
    /// <para>Safety: As for <c>w2v_scopy</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void our_saxpy_noblas(
        in int N, in float alpha, float* X, in int incX, float* Y, in int incY);

    /// <summary>Fills <c>c</c> from a model and returns 0, or -1 if refused.</summary>
    /// <remarks>
    /// <para>It sets the ten leading scalars (<c>sample</c> and <c>compute_loss</c> as 0 or 1),
    /// <c>syn0</c>, <c>words_lockf</c>, <c>words_lockf_len</c> and <c>work</c>; <c>neu1</c> unless
    /// that is NULL; <c>syn1</c> with <c>hs</c>; <c>syn1neg</c>, <c>cum_table</c> and
    /// <c>cum_table_len</c> with <c>negative</c>; and <c>next_random</c> with <c>negative</c> or
    /// <c>sample</c>. Every other byte stays as it was.</para>
    /// <para>Safety: <c>c</c> is writable and <c>m</c> is readable.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial int init_w2v_config(
        Word2VecConfig* c, in W2vModel m, float alpha, int compute_loss, float* work, float* neu1);

    /// <summary>The static table S of 1000 floats, where <c>S[p]</c> is the sigmoid of <c>12 p /
    /// 1000 - 6</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial float* w2v_exp_table();

    /// <summary>One draw. It returns the state s shifted right by 16 bits, and then sets the state
    /// to <c>(25214903917 s + 11) mod 2^48</c>. 0 if refused.</summary>
    /// <remarks>
    /// <para>Safety: <c>next_random</c> is readable and writable.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial ulong random_int32(ulong* next_random);

    /// <summary>The least p from <c>lo</c> up to <c>hi</c> with <c>a[p] &gt;= x</c>, or <c>hi</c>
    /// if there is none; <c>lo</c> if <c>hi &lt;= lo</c>. 0 if refused.</summary>
    /// <remarks>
    /// <para>Safety: <c>a</c> has at least <c>hi</c> elements, which never fall.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial ulong bisect_left(uint* a, ulong x, ulong lo, ulong hi);

    /// <summary>One skip-gram step with hierarchical softmax. The input is row <c>word2_index</c>
    /// of <c>syn0</c>, and the path has <c>codelen</c> nodes. <c>*loss</c> is touched only if
    /// <c>compute_loss</c> is 1.</summary>
    /// <remarks>
    /// <para>Safety: The arrays have the sizes stated, and the matrices have every row
    /// named.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void w2v_fast_sentence_sg_hs(
        uint* word_point, byte* word_code, int codelen, float* syn0, float* syn1, int size,
        uint word2_index, float alpha, float* work, float* words_lockf, uint lockf_len,
        int compute_loss, ref float loss);

    /// <summary>One skip-gram step with negative sampling, which predicts <c>word_index</c> from
    /// row <c>word2_index</c> of <c>syn0</c>. It returns the state after <c>negative</c> draws, or
    /// <c>next_random</c> if refused. <c>*loss</c> is touched only if <c>compute_loss</c> is
    /// 1.</summary>
    /// <remarks>
    /// <para>Safety: The arrays have the sizes stated, and <c>syn1neg</c> has a row for each entry
    /// of <c>cum_table</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial ulong w2v_fast_sentence_sg_neg(
        int negative, uint* cum_table, ulong cum_table_len, float* syn0, float* syn1neg, int size,
        uint word_index, uint word2_index, float alpha, float* work, ulong next_random,
        float* words_lockf, uint lockf_len, int compute_loss, ref float loss);

    /// <summary>One CBOW step with hierarchical softmax, on a path of <c>codelens[i]</c> nodes. The
    /// context is <c>indexes[m]</c> for m from <c>j</c> up to <c>k</c>, without <c>i</c>. If
    /// <c>cbow_mean</c> is set, the input is the mean of its rows, and each gets e. Otherwise it is
    /// their sum, and each gets e over their number. <c>*loss</c> is touched only if
    /// <c>compute_loss</c> is 1.</summary>
    /// <remarks>
    /// <para>Safety: The arrays have the sizes stated, and the matrices have every row
    /// named.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void w2v_fast_sentence_cbow_hs(
        uint* word_point, byte* word_code, int* codelens, float* neu1, float* syn0, float* syn1,
        int size, uint* indexes, float alpha, float* work, int i, int j, int k, int cbow_mean,
        float* words_lockf, uint lockf_len, int compute_loss, ref float loss);

    /// <summary><c>w2v_fast_sentence_cbow_hs</c> with negative sampling, which predicts
    /// <c>indexes[i]</c>. <c>codelens</c> is not read. It returns the state after <c>negative</c>
    /// draws, or <c>next_random</c> if refused.</summary>
    /// <remarks>
    /// <para>Safety: The arrays have the sizes stated, and <c>syn1neg</c> has a row for each entry
    /// of <c>cum_table</c>.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial ulong w2v_fast_sentence_cbow_neg(
        int negative, uint* cum_table, ulong cum_table_len, int* codelens, float* neu1, float* syn0,
        float* syn1neg, int size, uint* indexes, float alpha, float* work, int i, int j, int k,
        int cbow_mean, ulong next_random, float* words_lockf, uint lockf_len, int compute_loss,
        ref float loss);
}
