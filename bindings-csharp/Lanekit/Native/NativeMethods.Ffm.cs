// Generated: edit src/ffi/ and run `make headers`.

namespace Lanekit.Native;

public static unsafe partial class NativeMethods
{
    /// <summary>Reads a libffm file into <c>*data</c>, and describes it in <c>*examples</c>, whose
    /// arrays <c>*data</c> owns.</summary>
    /// <remarks>
    /// <para>Each line is <c>label field:feature:value ...</c>. A label is 1, or else 0 or -1,
    /// which become 0. A file to predict may have no label on any line, and <c>labels</c> is then
    /// NULL. gzip, commas, blank lines, tabs, any line ending and a byte-order mark are accepted.
    /// Anything else that does not fit, and a file without examples, is <c>LK_MALFORMED_FILE</c>,
    /// with the line in the message. An entry has at most 65535 bytes; only memory limits a line or
    /// the file. It is parsed on up to <c>lk_get_num_threads</c> threads, which end with the
    /// call.</para>
    /// <para>Safety: <c>path</c> is a C string, and <c>data</c> and <c>examples</c> are
    /// writable.</para>
    /// </remarks>
    [LibraryImport(LibraryName, StringMarshalling = StringMarshalling.Utf8)]
    public static partial LanekitStatus lk_ffm_data_read(
        string path, out LkFfmData* data, out LkFfmExamples examples);

    /// <summary><c>lk_ffm_data_read</c> for either objective. The labels of a regression are any
    /// finite numbers.</summary>
    /// <remarks>
    /// <para>Safety: <c>path</c> is a C string, and <c>data</c> and <c>examples</c> are
    /// writable.</para>
    /// </remarks>
    [LibraryImport(LibraryName, StringMarshalling = StringMarshalling.Utf8)]
    public static partial LanekitStatus lk_ffm_data_read_for(
        string path, FfmObjective objective, out LkFfmData* data, out LkFfmExamples examples);

    /// <summary>Frees the examples of a file, and ignores NULL.</summary>
    /// <remarks>
    /// <para>Safety: <c>data</c> came from <c>lk_ffm_data_read</c>, and neither it nor its arrays
    /// are used again.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void lk_ffm_data_free(LkFfmData* data);

    /// <summary>Fits the model afresh to at least one example. <c>validation</c> is NULL, or the
    /// examples for early stopping. <c>progress</c> is NULL, or is called with
    /// <c>context</c>.</summary>
    /// <remarks>
    /// <para>If the losses of a fit to 200 or more examples leave it in doubt whether it beats the
    /// best constant, held-out examples decide how far it is shrunk towards that. This may take a
    /// few further fits before the last report, during which <c>progress</c> hears the same counts
    /// again.</para>
    /// <para>A model above <c>memory_limit</c> is refused at once, as <c>LK_INVALID_ARGUMENT</c>. A
    /// fit that diverges has that status too: a response overflows, the <c>loss</c> of the epoch
    /// that is kept is above 3 ln 2 or three times the variance of a regression's labels, or both
    /// the first epoch and the held-out examples have twice the constant's loss.</para>
    /// <para>The same examples and options give the same bits in the model and in the losses, for
    /// any number of workers and on AVX2, AVX-512 and NEON. After a refusal or a cancellation the
    /// model is as it was.</para>
    /// <para>Safety: The examples are true to <c>LkFfmExamples</c>, and nothing else uses
    /// <c>model</c> meanwhile.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_ffm_fit(
        LkFfm* model, in LkFfmExamples examples, LkFfmExamples* validation,
        delegate* unmanaged<void*, LkFfmProgress*, int> progress, void* context);

    /// <summary><c>lk_ffm_fit</c> on libffm files, which <c>lk_ffm_data_read</c> describes, and
    /// which may be larger than memory: see <c>buffer_size</c>. <c>validation_path</c> may be NULL.
    /// An entry that takes the model past <c>memory_limit</c> is refused as soon as it is read,
    /// with its line. <c>progress</c> also hears of every 10000 examples that are read.</summary>
    /// <remarks>
    /// <para>Safety: The paths are C strings, and nothing else uses <c>model</c> meanwhile.</para>
    /// </remarks>
    [LibraryImport(LibraryName, StringMarshalling = StringMarshalling.Utf8)]
    public static partial LanekitStatus lk_ffm_fit_file(
        LkFfm* model, string path, string? validation_path,
        delegate* unmanaged<void*, LkFfmProgress*, int> progress, void* context);

    /// <summary><c>lk_ffm_fit</c> that goes on from what the model has learnt, if anything, for at
    /// most <c>epochs</c> passes over these examples. New features and fields get
    /// weights.</summary>
    /// <remarks>
    /// <para>The call works on a copy of the features of its examples, and mostly takes only the
    /// time and the memory of those. Now and then it also moves the whole model, and so holds that
    /// twice, which <c>memory_limit</c> counts. It does so for a new field, for missing AdaGrad
    /// sums, when a regression's labels outgrow their scale, and when new features find no room. A
    /// fresh or loaded model has no such room, and a move leaves an eighth to spare.</para>
    /// <para>The result is never shrunk, and <c>validation_fraction</c> holds nothing out. So take
    /// one pass over each part of a stream, and more only with a validation set.</para>
    /// <para>Safety: The examples are true to <c>LkFfmExamples</c>, and nothing else uses
    /// <c>model</c> meanwhile.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_ffm_partial_fit(
        LkFfm* model, in LkFfmExamples examples, LkFfmExamples* validation, uint epochs,
        delegate* unmanaged<void*, LkFfmProgress*, int> progress, void* context);

    /// <summary><c>lk_ffm_partial_fit</c> on libffm files, which are read as by
    /// <c>lk_ffm_fit_file</c>.</summary>
    /// <remarks>
    /// <para>Safety: The paths are C strings, and nothing else uses <c>model</c> meanwhile.</para>
    /// </remarks>
    [LibraryImport(LibraryName, StringMarshalling = StringMarshalling.Utf8)]
    public static partial LanekitStatus lk_ffm_partial_fit_file(
        LkFfm* model, string path, string? validation_path, uint epochs,
        delegate* unmanaged<void*, LkFfmProgress*, int> progress, void* context);

    /// <summary>Makes a model that has yet to be fitted, and stores it in <c>*model</c>. NULL
    /// <c>options</c> are the defaults.</summary>
    /// <remarks>
    /// <para>Safety: <c>options</c> came from <c>lk_ffm_options_init</c>, and <c>model</c> is
    /// writable.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_ffm_new(LkFfmOptions* options, out LkFfm* model);

    /// <summary>Frees a model, and ignores NULL.</summary>
    /// <remarks>
    /// <para>Safety: <c>model</c> came from <c>lk_ffm_new</c> or <c>lk_ffm_load</c>, and is not
    /// used again.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial void lk_ffm_free(LkFfm* model);

    /// <summary>One more than the greatest field of fitting, or 0 before fitting.</summary>
    /// <remarks>
    /// <para>Safety: <c>model</c> is a live model.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial nuint lk_ffm_field_count(LkFfm* model);

    /// <summary>The number of features that have weights, or 0 before fitting.</summary>
    /// <remarks>
    /// <para>Safety: <c>model</c> is a live model.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial nuint lk_ffm_feature_count(LkFfm* model);

    /// <summary>The epochs that made the weights, with those of each <c>lk_ffm_partial_fit</c>, or
    /// 0 before fitting. Early stopping can make them fewer than were asked for.</summary>
    /// <remarks>
    /// <para>Safety: <c>model</c> is a live model.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial uint lk_ffm_epoch_count(LkFfm* model);

    /// <summary>Writes a fitted model as safetensors, with its settings but for <c>workers</c>,
    /// <c>memory_limit</c> and <c>buffer_size</c>. The same model gives the same bytes. An old
    /// file, also one behind a symbolic link, is replaced only when the new one is complete, and
    /// passes on who may use it.</summary>
    /// <remarks>
    /// <para>Safety: <c>model</c> is a live model, and <c>path</c> is a C string.</para>
    /// </remarks>
    [LibraryImport(LibraryName, StringMarshalling = StringMarshalling.Utf8)]
    public static partial LanekitStatus lk_ffm_save(LkFfm* model, string path);

    /// <summary><c>lk_ffm_save</c> with AdaGrad's sums, which add a float for each latent vector.
    /// The loaded model then continues with the bits that this one would. Without sums,
    /// <c>lk_ffm_partial_fit</c> starts them anew. A model that was loaded without them, and not
    /// fitted since, has none to save.</summary>
    /// <remarks>
    /// <para>Safety: <c>model</c> is a live model, and <c>path</c> is a C string.</para>
    /// </remarks>
    [LibraryImport(LibraryName, StringMarshalling = StringMarshalling.Utf8)]
    public static partial LanekitStatus lk_ffm_save_checkpoint(LkFfm* model, string path);

    /// <summary>Reads a saved model into <c>*model</c>. It predicts the same bits on AVX2, AVX-512
    /// and NEON. A file that is truncated, or is no such model, is <c>LK_MALFORMED_FILE</c>, and
    /// one in a later format is <c>LK_UNSUPPORTED</c>. A header has at most 1 MiB and eight levels,
    /// and one that promises more than the file's length is refused at once.</summary>
    /// <remarks>
    /// <para>Safety: <c>path</c> is a C string, and <c>model</c> is writable.</para>
    /// </remarks>
    [LibraryImport(LibraryName, StringMarshalling = StringMarshalling.Utf8)]
    public static partial LanekitStatus lk_ffm_load(string path, out LkFfm* model);

    /// <summary>Fills <c>options</c> with the defaults, which are ML.NET's where it has the
    /// setting. <c>size</c> is <c>sizeof *options</c>.</summary>
    /// <remarks>
    /// <para>Safety: <c>options</c> points to <c>size</c> writable bytes.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_ffm_options_init(LkFfmOptions* options, nuint size);

    /// <summary>Fills <c>options</c> with the settings of a model. <c>size</c> is <c>sizeof
    /// *options</c>.</summary>
    /// <remarks>
    /// <para>Safety: <c>model</c> is a live model, and <c>options</c> points to <c>size</c>
    /// writable bytes.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_ffm_get_options(
        LkFfm* model, LkFfmOptions* options, nuint size);

    /// <summary>Changes the settings of a model, such as a loaded one. A fitted model must keep its
    /// <c>objective</c>, <c>latent_dim</c> and <c>normalize</c>.</summary>
    /// <remarks>
    /// <para>Safety: <c>options</c> came from <c>lk_ffm_get_options</c> or
    /// <c>lk_ffm_options_init</c>, and nothing else uses <c>model</c> meanwhile.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_ffm_set_options(LkFfm* model, LkFfmOptions* options);

    /// <summary>Writes for each example the probability of label 1, or for a regression the label.
    /// An entry whose feature has no weights, or whose field is greater than any of fitting, adds
    /// no term. The former still counts in the norm, unless the model comes from format 1. A large
    /// batch takes up to <c>lk_get_num_threads</c> threads, which changes no bit, and many threads
    /// may predict with one model at once.</summary>
    /// <remarks>
    /// <para>Without <c>normalize</c>, a response may overflow. That is <c>LK_INVALID_ARGUMENT</c>,
    /// and the message names the first such example. Each of them gets NaN, and the others their
    /// predictions.</para>
    /// <para>Safety: <c>examples</c> is true to <c>LkFfmExamples</c>, and <c>probabilities</c> has
    /// room for <c>examples-&gt;count</c> floats.</para>
    /// </remarks>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_ffm_predict(
        LkFfm* model, in LkFfmExamples examples, float* probabilities);

    /// <summary><c>lk_ffm_predict</c> from a libffm file of any size to a text file, on the model's
    /// <c>workers</c>. Each example gets a line, with a decimal that reads back as its float. That
    /// of a classifier is the shortest. That of a regression has the digits of a double, so that
    /// labels far from 0 keep their differences. An old file at <c>output_path</c> is replaced only
    /// when the new one is complete, and so not after a cancellation. <c>scores</c> may be
    /// NULL.</summary>
    /// <remarks>
    /// <para><c>progress</c> is NULL, or is called with <c>context</c> after each part of the file,
    /// the last included. Its reports have <c>examples_done</c> and <c>seconds</c>, an
    /// <c>examples_total</c> of 0, and no loss.</para>
    /// <para>Safety: <c>model</c> is a live model, the paths are C strings, and <c>scores</c> is
    /// NULL or writable.</para>
    /// </remarks>
    [LibraryImport(LibraryName, StringMarshalling = StringMarshalling.Utf8)]
    public static partial LanekitStatus lk_ffm_predict_file(
        LkFfm* model, string path, string output_path, LkFfmScores* scores,
        delegate* unmanaged<void*, LkFfmProgress*, int> progress, void* context);
}
