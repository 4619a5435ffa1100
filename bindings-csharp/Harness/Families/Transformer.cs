using static Lanekit.Harness.Tensor;

namespace Lanekit.Harness.Families;

/// <summary>attention.h.</summary>
static unsafe class Transformer
{
    public static void Test()
    {
        Attend();
        Normalise();
        Turn();
        FillTables();
        Gate();
    }

    /// <summary>One head of two tokens, each of size 1.</summary>
    static LkTensor Head(float* data) => Floats(data, 1, 2, 1);

    /// <summary>The scores are 0 and 1 times the scale, and the values 2 and 6.</summary>
    static void Attend()
    {
        LkTensor q = Head(Place(1f, 1)), k = Head(Place(0f, 1)), v = Head(Place(2f, 6));
        LkTensor mask = Floats(Place(float.NegativeInfinity, 0, 1, 0), 2, 2);
        float* y = Blank<float>(2);
        Check(Call(lk_attention)(q, k, v, &mask, null, Head(y)) == Ok && Holds(y, 6, 4));

        var size = (nuint)sizeof(LkAttentionOptions);
        LkAttentionOptions options;
        Check(Call(lk_attention_options_init)(&options, size) == Ok);
        Check(options.StructSize == size && options is { Causal: 0, Scale: 0 });
        options = options with { Causal = 1, Scale = 1000 };
        Check(Call(lk_attention)(q, k, v, null, &options, Head(y)) == Ok && Holds(y, 2, 6));

        Check(Call(lk_attention)(q, k, mask, null, null, Head(y)) == InvalidArgument);
        CheckRefused(InvalidArgument, "`v->shape`");
    }

    static void Normalise()
    {
        float* values = Place(1f, -5);
        LkTensor x = Vector(values, 2), weight = Vector(Place(8f, 4), 2);
        Check(Call(lk_rms_norm)(x, &weight, 3, x) == Ok && Holds(values, 2, -5));
        Check(Call(lk_rms_norm)(x, null, 1.5f, x) == Ok && Holds(values, 0.5f, -1.25f));
    }

    /// <summary>The first pair makes a quarter turn, and the second a half turn.</summary>
    static void Turn()
    {
        float* y = Blank<float>(5);
        LkTensor x = Vector(Place(1f, 2, 3, 4, 5), 5);
        LkTensor cos = Vector(Place(0f, -1), 2), sin = Vector(Place(1f, 0), 2);
        Check(Call(lk_rotary)(x, cos, sin, RotaryLayout.Halves, Vector(y, 5)) == Ok);
        Check(Holds(y, -3, -2, 1, -4, 5));
        Check(Call(lk_rotary)(x, cos, sin, RotaryLayout.Interleaved, Vector(y, 5)) == Ok);
        Check(Holds(y, -2, 1, -3, -4, 5));
    }

    static void FillTables()
    {
        float* cos = Blank<float>(2), sin = Blank<float>(2);
        Check(Call(lk_rotary_tables)(100, 3, Floats(cos, 1, 2), Floats(sin, 1, 2)) == Ok);
        Check(Holds(cos, (float)Math.Cos(3), (float)Math.Cos(0.3)));
        Check(Holds(sin, (float)Math.Sin(3), (float)Math.Sin(0.3)));
    }

    static void Gate()
    {
        float* y = Place(5f, 7);
        LkTensor gate = Vector(Place(3f, -4), 2), up = Vector(y, 2);
        Check(Call(lk_gated_activation)(gate, up, Activation.LeakyRelu, Place(0.5f), up) == Ok);
        Check(Holds(y, 15, -14));
    }
}
