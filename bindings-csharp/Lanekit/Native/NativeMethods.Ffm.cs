// The functions of ffm.h.

namespace Lanekit.Native;

public static unsafe partial class NativeMethods
{
    /// <summary>
    /// Reads a libffm file into <c>*data</c>, and describes it in <c>*examples</c>, whose arrays
    /// <c>*data</c> owns.
    /// </summary>
    [LibraryImport(LibraryName, StringMarshalling = StringMarshalling.Utf8)]
    public static partial LanekitStatus lk_ffm_data_read(
        string path, out LkFfmData* data, out LkFfmExamples examples);

    /// <summary>Frees the examples of a file, and ignores NULL.</summary>
    [LibraryImport(LibraryName)]
    public static partial void lk_ffm_data_free(LkFfmData* data);

    /// <summary>Fits the model afresh to at least one example.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_ffm_fit(
        LkFfm* model, in LkFfmExamples examples, LkFfmExamples* validation,
        delegate* unmanaged<void*, LkFfmProgress*, int> progress, void* context);

    /// <summary>
    /// <c>lk_ffm_fit</c> on libffm files, which are read into memory as by <c>lk_ffm_data_read</c>.
    /// </summary>
    [LibraryImport(LibraryName, StringMarshalling = StringMarshalling.Utf8)]
    public static partial LanekitStatus lk_ffm_fit_file(
        LkFfm* model, string path, string? validation_path,
        delegate* unmanaged<void*, LkFfmProgress*, int> progress, void* context);

    /// <summary>Makes a model that has yet to be fitted, and stores it in <c>*model</c>.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_ffm_new(LkFfmOptions* options, out LkFfm* model);

    /// <summary>Frees a model, and ignores NULL.</summary>
    [LibraryImport(LibraryName)]
    public static partial void lk_ffm_free(LkFfm* model);

    /// <summary>
    /// Writes the probability of label 1 for each example; without <c>normalize</c>, values so
    /// large that the response overflows can give NaN.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_ffm_predict(
        LkFfm* model, in LkFfmExamples examples, float* probabilities);

    /// <summary>One more than the greatest field of fitting, or 0 before fitting.</summary>
    [LibraryImport(LibraryName)]
    public static partial nuint lk_ffm_field_count(LkFfm* model);

    /// <summary>The number of distinct features of fitting, or 0 before fitting.</summary>
    [LibraryImport(LibraryName)]
    public static partial nuint lk_ffm_feature_count(LkFfm* model);

    /// <summary>The epochs that made the weights, or 0 before fitting.</summary>
    [LibraryImport(LibraryName)]
    public static partial uint lk_ffm_epoch_count(LkFfm* model);

    /// <summary>
    /// Writes a fitted model as safetensors, with its settings but for <c>workers</c> and
    /// <c>memory_limit</c>.
    /// </summary>
    [LibraryImport(LibraryName, StringMarshalling = StringMarshalling.Utf8)]
    public static partial LanekitStatus lk_ffm_save(LkFfm* model, string path);

    /// <summary>Reads a saved model into <c>*model</c>.</summary>
    [LibraryImport(LibraryName, StringMarshalling = StringMarshalling.Utf8)]
    public static partial LanekitStatus lk_ffm_load(string path, out LkFfm* model);

    /// <summary>
    /// Fills <c>options</c> with the defaults, which are ML.NET's where it has the setting.
    /// </summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_ffm_options_init(LkFfmOptions* options, nuint size);

    /// <summary>Fills <c>options</c> with the settings of a model.</summary>
    [LibraryImport(LibraryName)]
    public static partial LanekitStatus lk_ffm_get_options(
        LkFfm* model, LkFfmOptions* options, nuint size);
}
