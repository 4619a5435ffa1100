namespace Lanekit.Harness.Families;

/// <summary>word2vec.h: gensim's kernels.</summary>
static unsafe class Word2VecKernels
{
    delegate long BatchFunction(
        in W2vModel m, int* tokens, ulong* offsets, ulong sentences, uint* reducedWindows,
        float alpha, ulong* nextRandom, double* loss);

    delegate double ScoreFunction(in W2vModel m, int* tokens, ulong count);

    public static void Test()
    {
        Dsdot();
        Tables();
        Replay(nameof(w2v_fast_sentence_sg_hs), SkipGramHs);
        Replay(nameof(w2v_fast_sentence_sg_neg), SkipGramNeg);
        Replay(nameof(w2v_fast_sentence_cbow_hs), CbowHs);
        Replay(nameof(w2v_fast_sentence_cbow_neg), CbowNeg);
        Replay(nameof(w2v_train_batch_sg), c => Batch(c, w2v_train_batch_sg));
        Replay(nameof(w2v_train_batch_cbow), c => Batch(c, w2v_train_batch_cbow));
        Replay(nameof(w2v_score_sentence_sg), c => Score(c, w2v_score_sentence_sg));
        Replay(nameof(w2v_score_sentence_cbow), c => Score(c, w2v_score_sentence_cbow));
        InitConfig();
        Refusal();
    }

    static void Dsdot()
    {
        // Neither the first product nor the sum fits a float.
        float* x = Place<float>(4097, 777, 2, 777, 3), y = Place<float>(2, 5, 4097);
        Check(Call(w2v_dsdot)(3, x, 2, y, -1) == 4097 * 4097 + 2 * 5 + 3 * 2);
    }

    static void Tables()
    {
        Replay(nameof(w2v_exp_table), c => NativeMemory.Copy(
            Call(w2v_exp_table)(), c.Floats("result"), (nuint)c.Length("result") * sizeof(float)));
        Replay(nameof(random_int32), c => SetResults(c, _ =>
            Call(random_int32)(c.Array<ulong>("next_random"))));
        Replay(nameof(bisect_left), c => SetResults(c, i => Call(bisect_left)(
            c.Array<uint>("a"), c.Array<ulong>("x")[i], c.Array<ulong>("lo")[i],
            c.Array<ulong>("hi")[i])));
    }

    static void SetResults(Case c, Func<int, ulong> result)
    {
        for (int i = 0; i < c.Length("result"); i++)
        {
            c.Array<ulong>("result")[i] = result(i);
        }
    }

    static float* Scratch(Case c) => Blank<float>(c.Int("size"));

    static void SkipGramHs(Case c)
    {
        float loss = c.Float("loss");
        Call(w2v_fast_sentence_sg_hs)(
            c.Array<uint>("word_point"), c.Array<byte>("word_code"), c.Int("codelen"),
            c.Floats("syn0"), c.Floats("syn1"), c.Int("size"), (uint)c.Int("word2_index"),
            c.Float("alpha"), Scratch(c), c.Floats("words_lockf"), (uint)c.Length("words_lockf"),
            c.Int("compute_loss"), ref loss);
        c.SetReal("loss", loss);
    }

    static void SkipGramNeg(Case c)
    {
        float loss = c.Float("loss");
        ulong state = Call(w2v_fast_sentence_sg_neg)(
            c.Int("negative"), c.Array<uint>("cum_table"), (ulong)c.Length("cum_table"),
            c.Floats("syn0"), c.Floats("syn1neg"), c.Int("size"), (uint)c.Int("word_index"),
            (uint)c.Int("word2_index"), c.Float("alpha"), Scratch(c), (ulong)c.Long("next_random"),
            c.Floats("words_lockf"), (uint)c.Length("words_lockf"), c.Int("compute_loss"),
            ref loss);
        c.SetInteger("next_random", (long)state);
        c.SetReal("loss", loss);
    }

    static void CbowHs(Case c)
    {
        float loss = c.Float("loss");
        Call(w2v_fast_sentence_cbow_hs)(
            c.Array<uint>("word_point"), c.Array<byte>("word_code"), c.Array<int>("codelens"),
            Scratch(c), c.Floats("syn0"), c.Floats("syn1"), c.Int("size"), c.Array<uint>("indexes"),
            c.Float("alpha"), Scratch(c), c.Int("i"), c.Int("j"), c.Int("k"), c.Int("cbow_mean"),
            c.Floats("words_lockf"), (uint)c.Length("words_lockf"), c.Int("compute_loss"),
            ref loss);
        c.SetReal("loss", loss);
    }

    static void CbowNeg(Case c)
    {
        float loss = c.Float("loss");
        ulong state = Call(w2v_fast_sentence_cbow_neg)(
            c.Int("negative"), c.Array<uint>("cum_table"), (ulong)c.Length("cum_table"), null,
            Scratch(c), c.Floats("syn0"), c.Floats("syn1neg"), c.Int("size"),
            c.Array<uint>("indexes"), c.Float("alpha"), Scratch(c), c.Int("i"), c.Int("j"),
            c.Int("k"), c.Int("cbow_mean"), (ulong)c.Long("next_random"), c.Floats("words_lockf"),
            (uint)c.Length("words_lockf"), c.Int("compute_loss"), ref loss);
        c.SetInteger("next_random", (long)state);
        c.SetReal("loss", loss);
    }

    static W2vModel ModelOf(Case c) => new()
    {
        Hs = c.Int("hs"),
        Negative = c.Int("negative"),
        Sample = c.Int("sample"),
        CbowMean = c.Int("cbow_mean"),
        Window = c.Int("window"),
        ShrinkWindows = c.Int("shrink_windows"),
        Size = c.Int("size"),
        VocabLen = (uint)c.Int("vocab_len"),
        WordsLockfLen = (uint)c.Length("words_lockf"),
        Syn0 = c.Floats("syn0"),
        Syn1 = c.Floats("syn1"),
        Syn1Neg = c.Floats("syn1neg"),
        WordsLockf = c.Floats("words_lockf"),
        CumTable = c.Array<uint>("cum_table"),
        CumTableLen = (ulong)c.Length("cum_table"),
        SampleInt = c.Array<uint>("sample_int"),
        CodeOffsets = c.Array<ulong>("code_offsets"),
        Codes = c.Array<byte>("codes"),
        Points = c.Array<uint>("points"),
    };

    static void Batch(Case c, BatchFunction train)
    {
        W2vModel model = ModelOf(c);
        int* tokens = c.Array<int>("tokens");
        ulong* offsets = c.Array<ulong>("offsets");
        ulong sentences = (ulong)c.Length("offsets") - 1;
        long kept = Call(train)(
            model, tokens, offsets, sentences, c.Array<uint>("reduced_windows"), c.Float("alpha"),
            c.Array<ulong>("next_random"), c.Array<double>("loss"));
        c.SetInteger("result", kept);
        Check(kept == Call(w2v_count_kept)(
            model, tokens + offsets[0], offsets[sentences] - offsets[0],
            (ulong)c.Long("next_random")));
    }

    static void Score(Case c, ScoreFunction score) => c.SetReal(
        "result", Call(score)(ModelOf(c), c.Array<int>("tokens"), (ulong)c.Length("tokens")));

    /// <summary>A model of two words, with blank matrices and without <c>hs</c>.</summary>
    static W2vModel SmallModel() => new()
    {
        Negative = 2, Sample = 3, CbowMean = 1, Window = 5, Workers = 6, Size = 7,
        VocabLen = 2, WordsLockfLen = 1, CumTableLen = 2,
        Syn0 = Blank<float>(2 * 7), Syn1Neg = Blank<float>(2 * 7),
        WordsLockf = Place(1f), CumTable = Place(1u, 2u),
        SampleInt = Place(uint.MaxValue, uint.MaxValue),
        NextRandom = 8, RunningTrainingLoss = 9.5,
    };

    static void InitConfig()
    {
        W2vModel m = SmallModel();
        Word2VecConfig* c = Blank<Word2VecConfig>(1);
        float* work = Blank<float>(m.Size), neu1 = Blank<float>(m.Size);
        Check(Call(init_w2v_config)(c, m, 0.25f, 4, work, neu1) == 0);
        Check(c->Hs == 0 && c->Negative == 2 && c->Sample == 1 && c->ComputeLoss == 1);
        Check(c->Size == 7 && c->Window == 5 && c->CbowMean == 1 && c->Workers == 6);
        Check(c->RunningTrainingLoss == 9.5f && c->Alpha == 0.25f && c->NextRandom == 8);
        Check(c->Syn0 == m.Syn0 && c->Syn1Neg == m.Syn1Neg && c->Work == work && c->Neu1 == neu1);
        Check(c->WordsLockf == m.WordsLockf && c->WordsLockfLen == 1);
        Check(c->CumTable == m.CumTable && c->CumTableLen == 2);
        Check(IsBlank(c->Codelens, (int)((int*)&c->Syn1Neg - c->Codelens)));
    }

    static void Refusal()
    {
        W2vModel m = SmallModel();
        ulong state = 1;
        double loss = 0;
        Check(-1 == Call(w2v_train_batch_sg)(
            m, Place(0, 1, 2), Place<ulong>(0, 3), 1, null, 0.25f, &state, &loss));
        CheckRefused(InvalidArgument, "`tokens[2]`");
        int floats = (int)m.VocabLen * m.Size;
        Check(state == 1 && loss == 0 && IsBlank(m.Syn0, floats) && IsBlank(m.Syn1Neg, floats));
    }
}
