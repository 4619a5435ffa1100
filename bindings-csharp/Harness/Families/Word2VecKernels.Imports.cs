namespace Lanekit.Harness.Families;

// The declarations of gensim's kernels.
static unsafe partial class Word2VecKernels
{
    [StructLayout(LayoutKind.Sequential)]
    struct Model
    {
        public int Hs, Negative, Sample, CbowMean, Window, ShrinkWindows, Workers, Size;
        public uint VocabLen, WordsLockfLen;
        public float* Syn0, Syn1, Syn1Neg, WordsLockf;
        public uint* CumTable;
        public ulong CumTableLen;
        public uint* SampleInt;
        public ulong* CodeOffsets;
        public byte* Codes;
        public uint* Points;
        public ulong NextRandom;
        public double RunningTrainingLoss;
    }

    [StructLayout(LayoutKind.Sequential)]
    struct Config
    {
        const int MaxWords = 10000;

        public int Hs, Negative, Sample, ComputeLoss, Size, Window, CbowMean, Workers;
        public float RunningTrainingLoss, Alpha;
        public float* Syn0, WordsLockf;
        public uint WordsLockfLen;
        public float* Work, Neu1;
        public fixed int Codelens[MaxWords];
        public fixed uint Indexes[MaxWords], ReducedWindows[MaxWords];
        public fixed int SentenceIdx[MaxWords + 1];
        public float* Syn1;
        // These hold pointers, which a fixed buffer cannot have as its type.
        public fixed ulong Points[MaxWords], Codes[MaxWords];
        public float* Syn1Neg;
        public uint* CumTable;
        public ulong CumTableLen, NextRandom;
    }

    delegate float DotFunction(in int n, float* x, in int incX, float* y, in int incY);

    delegate void AxpyFunction(
        in int n, in float alpha, float* x, in int incX, float* y, in int incY);

    delegate long BatchFunction(
        in Model m, int* tokens, ulong* offsets, ulong sentences, uint* reducedWindows, float alpha,
        ulong* nextRandom, double* loss);

    delegate double ScoreFunction(in Model m, int* tokens, ulong count);

    [DllImport(Dll)]
    static extern float w2v_sdot(in int n, float* x, in int incX, float* y, in int incY);

    [DllImport(Dll)]
    static extern float our_dot(in int n, float* x, in int incX, float* y, in int incY);

    [DllImport(Dll)]
    static extern float our_dot_float(in int n, float* x, in int incX, float* y, in int incY);

    [DllImport(Dll)]
    static extern float our_dot_double(in int n, float* x, in int incX, float* y, in int incY);

    [DllImport(Dll)]
    static extern float our_dot_noblas(in int n, float* x, in int incX, float* y, in int incY);

    [DllImport(Dll)]
    static extern double w2v_dsdot(in int n, float* x, in int incX, float* y, in int incY);

    [DllImport(Dll)]
    static extern void w2v_saxpy(
        in int n, in float alpha, float* x, in int incX, float* y, in int incY);

    [DllImport(Dll)]
    static extern void our_saxpy(
        in int n, in float alpha, float* x, in int incX, float* y, in int incY);

    [DllImport(Dll)]
    static extern void our_saxpy_noblas(
        in int n, in float alpha, float* x, in int incX, float* y, in int incY);

    [DllImport(Dll)]
    static extern void w2v_scopy(in int n, float* x, in int incX, float* y, in int incY);

    [DllImport(Dll)]
    static extern double w2v_snrm2(in int n, float* x, in int incX);

    [DllImport(Dll)]
    static extern void w2v_sscal(in int n, in float alpha, float* x, in int incX);

    [DllImport(Dll)]
    static extern float* w2v_exp_table();

    [DllImport(Dll)]
    static extern ulong random_int32(ulong* nextRandom);

    [DllImport(Dll)]
    static extern ulong bisect_left(uint* a, ulong x, ulong lo, ulong hi);

    [DllImport(Dll)]
    static extern void w2v_fast_sentence_sg_hs(
        uint* wordPoint, byte* wordCode, int codelen, float* syn0, float* syn1, int size,
        uint word2Index, float alpha, float* work, float* wordsLockf, uint lockfLen,
        int computeLoss, ref float loss);

    [DllImport(Dll)]
    static extern ulong w2v_fast_sentence_sg_neg(
        int negative, uint* cumTable, ulong cumTableLen, float* syn0, float* syn1Neg, int size,
        uint wordIndex, uint word2Index, float alpha, float* work, ulong nextRandom,
        float* wordsLockf, uint lockfLen, int computeLoss, ref float loss);

    [DllImport(Dll)]
    static extern void w2v_fast_sentence_cbow_hs(
        uint* wordPoint, byte* wordCode, int* codelens, float* neu1, float* syn0, float* syn1,
        int size, uint* indexes, float alpha, float* work, int i, int j, int k, int cbowMean,
        float* wordsLockf, uint lockfLen, int computeLoss, ref float loss);

    [DllImport(Dll)]
    static extern ulong w2v_fast_sentence_cbow_neg(
        int negative, uint* cumTable, ulong cumTableLen, int* codelens, float* neu1, float* syn0,
        float* syn1Neg, int size, uint* indexes, float alpha, float* work, int i, int j, int k,
        int cbowMean, ulong nextRandom, float* wordsLockf, uint lockfLen, int computeLoss,
        ref float loss);

    [DllImport(Dll)]
    static extern long w2v_count_kept(in Model m, int* tokens, ulong count, ulong nextRandom);

    [DllImport(Dll)]
    static extern long w2v_train_batch_sg(
        in Model m, int* tokens, ulong* offsets, ulong sentences, uint* reducedWindows, float alpha,
        ulong* nextRandom, double* loss);

    [DllImport(Dll)]
    static extern long w2v_train_batch_cbow(
        in Model m, int* tokens, ulong* offsets, ulong sentences, uint* reducedWindows, float alpha,
        ulong* nextRandom, double* loss);

    [DllImport(Dll)]
    static extern double w2v_score_sentence_sg(in Model m, int* tokens, ulong count);

    [DllImport(Dll)]
    static extern double w2v_score_sentence_cbow(in Model m, int* tokens, ulong count);

    [DllImport(Dll)]
    static extern int init_w2v_config(
        Config* c, in Model m, float alpha, int computeLoss, float* work, float* neu1);
}
