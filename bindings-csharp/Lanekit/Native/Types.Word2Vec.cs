// Generated: edit src/ffi/ and run `make headers`.

namespace Lanekit.Native;

/// <summary>Word vectors and what it takes to train them. Words are numbered from 0 by falling
/// count. There are fewer than 2^31 distinct ones, rare ones included. Functions that take a
/// <c>const</c> model may run on many threads at once.</summary>
public readonly struct LkWord2Vec;

/// <summary>How far a call has come. Later releases may add fields at the end.</summary>
public unsafe struct LkWord2VecProgress
{
    /// <summary>The words that are done, known or not: over all epochs, or in a pass that only
    /// counts.</summary>
    public ulong WordsDone;

    /// <summary>The words of all epochs. It is 0 in a pass that only counts: that which builds the
    /// vocabulary, and the first of a training on another corpus.</summary>
    public ulong WordsTotal;

    /// <summary>The time that <c>words_done</c> took.</summary>
    public double Seconds;

    /// <summary>This epoch's loss so far.</summary>
    public double Loss;

    /// <summary>The latest learning rate.</summary>
    public float Alpha;

    /// <summary>The epoch, from 0.</summary>
    public uint Epoch;

    /// <summary>1 in the last report of each epoch, when all its words are done and <c>loss</c> is
    /// final.</summary>
    public byte EpochDone;
}

/// <summary>The settings of a model. Fill them with <c>lk_word2vec_options_init</c>, and then
/// change what you need.</summary>
public unsafe struct LkWord2VecOptions
{
    /// <summary>The size of this struct, so that later releases can add fields.</summary>
    public nuint StructSize;

    /// <summary>Seeds the initial vectors and every draw. Default 1.</summary>
    public ulong Seed;

    /// <summary>Words above this share of the corpus are thinned; from 1 on it is a count, and 0
    /// keeps all. Default 0.001.</summary>
    public double Sample;

    /// <summary>Negative samples follow the counts to this power, from -10 to 10. Default
    /// 0.75.</summary>
    public double NsExponent;

    /// <summary>The learning rate at the start, above 0. Default 0.025.</summary>
    public float Alpha;

    /// <summary>The learning rate at the end, from 0 to <c>alpha</c>. Default 0.0001.</summary>
    public float MinAlpha;

    /// <summary>The floats in a vector, from 1 to 65536. Default 100.</summary>
    public uint VectorSize;

    /// <summary>The most context words on either side, at least 1. Default 5.</summary>
    public uint Window;

    /// <summary>Rarer words are left out. Default 5.</summary>
    public uint MinCount;

    /// <summary>The passes over the corpus in one call that trains, at least 1. Default
    /// 5.</summary>
    public uint Epochs;

    /// <summary>The negative samples per step, at most 1000. It may be 0 only with
    /// <c>hierarchical_softmax</c>. Default 5.</summary>
    public uint Negative;

    /// <summary>Unless 0, hierarchical softmax is trained. Default 0.</summary>
    public byte HierarchicalSoftmax;

    /// <summary>0 for CBOW, and else skip-gram. Default 0.</summary>
    public byte SkipGram;

    /// <summary>Unless 0, CBOW takes the mean of the context rather than its sum. Default
    /// 1.</summary>
    public byte CbowMean;

    /// <summary>Unless 0, each word's window is shortened at random. Default 1.</summary>
    public byte ShrinkWindows;

    /// <summary>NULL, or a function that hears of progress while the model is made and while it
    /// trains. The model keeps it and its context, which must last until its last training. Default
    /// NULL.</summary>
    public delegate* unmanaged<void*, LkWord2VecProgress*, int> Progress;

    /// <summary>What <c>progress</c> is called with. Default NULL.</summary>
    public void* ProgressContext;

    /// <summary>The threads that read and train, the caller's included, at most 1024. They end with
    /// the call, and their number changes no bit unless <c>hierarchical_softmax</c> is set. Default
    /// 0: what <c>lk_get_num_threads</c> then says.</summary>
    public uint Workers;

    /// <summary>Unless 0, skip-gram draws one set of negatives for up to ten pairs of words. That
    /// is faster, but leaves gensim's algorithm. CBOW has one set per window anyway. Default
    /// 0.</summary>
    public byte ShareNegatives;

    /// <summary>Must be 0.</summary>
    public fixed byte Reserved[3];

    /// <summary>The fewest characters of an n-gram, from 1 to <c>max_n</c>. Default 3.</summary>
    public uint MinN;

    /// <summary>The most characters of an n-gram, up to 255. Unless it is 0, the model is
    /// FastText's, and has a vector for any word. The usual value is 6. Default 0, with which
    /// <c>min_n</c> and <c>bucket</c> do not count.</summary>
    public uint MaxN;

    /// <summary>The rows that the n-grams share, from 1 to 2^31 - 1. Each has <c>vector_size</c>
    /// floats. Default 2000000.</summary>
    public ulong Bucket;
}

/// <summary>A word near another.</summary>
public unsafe struct LkWord2VecNeighbour
{
    /// <summary>The word's number.</summary>
    public uint Word;

    /// <summary>The cosine of the angle between the two vectors.</summary>
    public float Similarity;
}

/// <summary>A model in the caller's memory. Pointers that its settings leave unused may be
/// NULL.</summary>
public unsafe struct W2vModel
{
    /// <summary>Unless 0, hierarchical softmax is trained.</summary>
    public int Hs;

    /// <summary>The negative samples per step; 0 switches negative sampling off.</summary>
    public int Negative;

    /// <summary>Unless 0, frequent words are thinned.</summary>
    public int Sample;

    /// <summary>Unless 0, CBOW takes the mean of the context rather than its sum.</summary>
    public int CbowMean;

    /// <summary>The most context words on either side; at least 1.</summary>
    public int Window;

    /// <summary>Unless 0, each word's window is cut.</summary>
    public int ShrinkWindows;

    /// <summary>Read by <c>init_w2v_config</c> alone.</summary>
    public int Workers;

    /// <summary>The floats in a row; at least 1.</summary>
    public int Size;

    /// <summary>V, the number of words.</summary>
    public uint VocabLen;

    /// <summary>The floats in <c>words_lockf</c>; at least 1.</summary>
    public uint WordsLockfLen;

    /// <summary>The input vectors: V rows.</summary>
    public float* Syn0;

    /// <summary>With <c>hs</c>, a row for each node that <c>points</c> names, which is below
    /// V.</summary>
    public float* Syn1;

    /// <summary>With <c>negative</c>, the output vectors: V rows.</summary>
    public float* Syn1Neg;

    /// <summary>Factors of the input rows' updates, repeated over the words. 0 freezes a
    /// row.</summary>
    public float* WordsLockf;

    /// <summary>With <c>negative</c>, the words' cumulative weights. They never fall, and the last
    /// is not 0.</summary>
    public uint* CumTable;

    /// <summary>The entries in <c>cum_table</c>; at most V.</summary>
    public ulong CumTableLen;

    /// <summary>With <c>sample</c>, the greatest draw that keeps each word: V entries.</summary>
    public uint* SampleInt;

    /// <summary>With <c>hs</c>, V + 1 offsets. Word w owns <c>codes</c> and <c>points</c> from
    /// entry w up to entry w + 1.</summary>
    public ulong* CodeOffsets;

    /// <summary>With <c>hs</c>, the bit taken at each node of each path.</summary>
    public byte* Codes;

    /// <summary>With <c>hs</c>, the nodes of each path, from the root down.</summary>
    public uint* Points;

    /// <summary>Read by <c>init_w2v_config</c> alone.</summary>
    public ulong NextRandom;

    /// <summary>Read by <c>init_w2v_config</c> alone.</summary>
    public double RunningTrainingLoss;
}

/// <summary>gensim's working state for a batch, with its layout. Only <c>init_w2v_config</c> uses
/// it.</summary>
public unsafe struct Word2VecConfig
{
    /// <summary><c>hs</c> in C.</summary>
    public int Hs;

    /// <summary><c>negative</c> in C.</summary>
    public int Negative;

    /// <summary><c>sample</c> in C.</summary>
    public int Sample;

    /// <summary><c>compute_loss</c> in C.</summary>
    public int ComputeLoss;

    /// <summary><c>size</c> in C.</summary>
    public int Size;

    /// <summary><c>window</c> in C.</summary>
    public int Window;

    /// <summary><c>cbow_mean</c> in C.</summary>
    public int CbowMean;

    /// <summary><c>workers</c> in C.</summary>
    public int Workers;

    /// <summary><c>running_training_loss</c> in C.</summary>
    public float RunningTrainingLoss;

    /// <summary><c>alpha</c> in C.</summary>
    public float Alpha;

    /// <summary><c>syn0</c> in C.</summary>
    public float* Syn0;

    /// <summary><c>words_lockf</c> in C.</summary>
    public float* WordsLockf;

    /// <summary><c>words_lockf_len</c> in C.</summary>
    public uint WordsLockfLen;

    /// <summary><c>work</c> in C.</summary>
    public float* Work;

    /// <summary><c>neu1</c> in C.</summary>
    public float* Neu1;

    /// <summary><c>codelens</c> in C.</summary>
    public fixed int Codelens[10000];

    /// <summary><c>indexes</c> in C.</summary>
    public fixed uint Indexes[10000];

    /// <summary><c>reduced_windows</c> in C.</summary>
    public fixed uint ReducedWindows[10000];

    /// <summary><c>sentence_idx</c> in C.</summary>
    public fixed int SentenceIdx[10001];

    /// <summary><c>syn1</c> in C.</summary>
    public float* Syn1;

    /// <summary><c>points</c> in C.</summary>
    public Word2VecConfigPointers Points;

    /// <summary><c>codes</c> in C.</summary>
    public Word2VecConfigPointers Codes;

    /// <summary><c>syn1neg</c> in C.</summary>
    public float* Syn1Neg;

    /// <summary><c>cum_table</c> in C.</summary>
    public uint* CumTable;

    /// <summary><c>cum_table_len</c> in C.</summary>
    public ulong CumTableLen;

    /// <summary><c>next_random</c> in C.</summary>
    public ulong NextRandom;
}

/// <summary>An array of pointers in <see cref="Word2VecConfig"/>.</summary>
[InlineArray(10000)]
public struct Word2VecConfigPointers
{
    private nint _first;
}
