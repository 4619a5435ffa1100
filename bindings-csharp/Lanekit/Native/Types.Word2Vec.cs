// The types of word2vec.h.

namespace Lanekit.Native;

/// <summary>A word2vec model, which is known only by its address.</summary>
public readonly struct LkWord2Vec;

/// <summary>How far a call has come.</summary>
public struct LkWord2VecProgress
{
    /// <summary>
    /// The words that are done, known or not: over all epochs, or in a pass that only counts.
    /// </summary>
    public ulong WordsDone;

    /// <summary>The words of all epochs.</summary>
    public ulong WordsTotal;

    /// <summary>The time that <c>words_done</c> took.</summary>
    public double Seconds;

    /// <summary>This epoch's loss so far.</summary>
    public double Loss;

    /// <summary>The latest learning rate.</summary>
    public float Alpha;

    /// <summary>The epoch, from 0.</summary>
    public uint Epoch;

    /// <summary>
    /// 1 in the last report of each epoch, when all its words are done and <c>loss</c> is final.
    /// </summary>
    public byte EpochDone;
}

/// <summary>The settings of a model.</summary>
public unsafe struct LkWord2VecOptions
{
    /// <summary>The size of this struct, so that later releases can add fields.</summary>
    public nuint StructSize;

    /// <summary>Seeds the initial vectors and every draw.</summary>
    public ulong Seed;

    /// <summary>
    /// Words above this share of the corpus are thinned; from 1 on it is a count, and 0 keeps all.
    /// </summary>
    public double Sample;

    /// <summary>Negative samples follow the counts to this power, from -10 to 10.</summary>
    public double NsExponent;

    /// <summary>The learning rate at the start, above 0.</summary>
    public float Alpha;

    /// <summary>The learning rate at the end, from 0 to <c>alpha</c>.</summary>
    public float MinAlpha;

    /// <summary>The floats in a vector, from 1 to 65536.</summary>
    public uint VectorSize;

    /// <summary>The most context words on either side, at least 1.</summary>
    public uint Window;

    /// <summary>Rarer words are left out.</summary>
    public uint MinCount;

    /// <summary>The passes over the corpus in one call that trains, at least 1.</summary>
    public uint Epochs;

    /// <summary>The negative samples per step, at most 1000.</summary>
    public uint Negative;

    /// <summary>Unless 0, hierarchical softmax is trained.</summary>
    public byte HierarchicalSoftmax;

    /// <summary>0 for CBOW, and else skip-gram.</summary>
    public byte SkipGram;

    /// <summary>Unless 0, CBOW takes the mean of the context rather than its sum.</summary>
    public byte CbowMean;

    /// <summary>Unless 0, each word's window is shortened at random.</summary>
    public byte ShrinkWindows;

    /// <summary>
    /// NULL, or a function that hears of progress while the model is made and while it trains.
    /// </summary>
    public delegate* unmanaged<void*, LkWord2VecProgress*, int> Progress;

    /// <summary>What <c>progress</c> is called with.</summary>
    public void* ProgressContext;

    /// <summary>
    /// The threads that train without locks, the caller's included, at most 1024.
    /// </summary>
    public uint Workers;

    /// <summary>Unless 0, skip-gram draws one set of negatives for a whole window.</summary>
    public byte ShareNegatives;

    /// <summary>Must be 0.</summary>
    public fixed byte Reserved[3];
}

/// <summary>A word near another.</summary>
public struct LkWord2VecNeighbour
{
    /// <summary>The word's number.</summary>
    public uint Word;

    /// <summary>The cosine of the angle between the two vectors.</summary>
    public float Similarity;
}

/// <summary>A model in the caller's memory.</summary>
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

    /// <summary>
    /// With <c>hs</c>, a row for each node that <c>points</c> names, which is below V.
    /// </summary>
    public float* Syn1;

    /// <summary>With <c>negative</c>, the output vectors: V rows.</summary>
    public float* Syn1Neg;

    /// <summary>Factors of the input rows' updates, repeated over the words.</summary>
    public float* WordsLockf;

    /// <summary>With <c>negative</c>, the words' cumulative weights.</summary>
    public uint* CumTable;

    /// <summary>The entries in <c>cum_table</c>; at most V.</summary>
    public ulong CumTableLen;

    /// <summary>With <c>sample</c>, the greatest draw that keeps each word: V entries.</summary>
    public uint* SampleInt;

    /// <summary>With <c>hs</c>, V + 1 offsets.</summary>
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

/// <summary>gensim's working state for a batch, with its layout.</summary>
public unsafe struct Word2VecConfig
{
    /// <summary>gensim's <c>hs</c>.</summary>
    public int Hs;

    /// <summary>gensim's <c>negative</c>.</summary>
    public int Negative;

    /// <summary>gensim's <c>sample</c>.</summary>
    public int Sample;

    /// <summary>gensim's <c>compute_loss</c>.</summary>
    public int ComputeLoss;

    /// <summary>gensim's <c>size</c>.</summary>
    public int Size;

    /// <summary>gensim's <c>window</c>.</summary>
    public int Window;

    /// <summary>gensim's <c>cbow_mean</c>.</summary>
    public int CbowMean;

    /// <summary>gensim's <c>workers</c>.</summary>
    public int Workers;

    /// <summary>gensim's <c>running_training_loss</c>.</summary>
    public float RunningTrainingLoss;

    /// <summary>gensim's <c>alpha</c>.</summary>
    public float Alpha;

    /// <summary>gensim's <c>syn0</c>.</summary>
    public float* Syn0;

    /// <summary>gensim's <c>words_lockf</c>.</summary>
    public float* WordsLockf;

    /// <summary>gensim's <c>words_lockf_len</c>.</summary>
    public uint WordsLockfLen;

    /// <summary>gensim's <c>work</c>.</summary>
    public float* Work;

    /// <summary>gensim's <c>neu1</c>.</summary>
    public float* Neu1;

    /// <summary>gensim's <c>codelens</c>.</summary>
    public fixed int Codelens[10000];

    /// <summary>gensim's <c>indexes</c>.</summary>
    public fixed uint Indexes[10000];

    /// <summary>gensim's <c>reduced_windows</c>.</summary>
    public fixed uint ReducedWindows[10000];

    /// <summary>gensim's <c>sentence_idx</c>.</summary>
    public fixed int SentenceIdx[10001];

    /// <summary>gensim's <c>syn1</c>.</summary>
    public float* Syn1;

    /// <summary>gensim's <c>points</c>.</summary>
    public Word2VecConfigPointers Points;

    /// <summary>gensim's <c>codes</c>.</summary>
    public Word2VecConfigPointers Codes;

    /// <summary>gensim's <c>syn1neg</c>.</summary>
    public float* Syn1Neg;

    /// <summary>gensim's <c>cum_table</c>.</summary>
    public uint* CumTable;

    /// <summary>gensim's <c>cum_table_len</c>.</summary>
    public ulong CumTableLen;

    /// <summary>gensim's <c>next_random</c>.</summary>
    public ulong NextRandom;
}

/// <summary>A pointer for each word of a <see cref="Word2VecConfig"/>.</summary>
[InlineArray(10000)]
public struct Word2VecConfigPointers
{
    private nint _first;
}
