namespace Lanekit.Harness.Families;

/// <summary>simd.h: conversions between f32 and the two 16-bit floats.</summary>
static unsafe class SimdConversions
{
    public static void Test()
    {
        BFloat16Edges();
        Float16Edges();
    }

    /// <summary>
    /// Two ties, a signed zero, an overflow, and a NaN whose payload lies in the bits that go.
    /// </summary>
    static void BFloat16Edges()
    {
        var src = (float*)Place<uint>(0x3F808000, 0x3F818000, 0x80000000, 0x7F7FFFFF, 0x7F800001);
        ushort* narrow = Blank<ushort>(5);
        float* wide = Blank<float>(5);
        Call(SimdFloat32ToBFloat16)(src, 5, narrow);
        Check(Holds<ushort>(narrow, 0x3F80, 0x3F82, 0x8000, 0x7F80));
        Call(SimdBFloat16ToFloat32)(narrow, 5, wide);
        Check(Holds(wide, 1, 1.015625f, -0f, float.PositiveInfinity) && float.IsNaN(wide[4]));
    }

    /// <summary>An array shorter than a vector is rounded as .NET rounds to Half.</summary>
    static void Float16Edges()
    {
        float[] values = [1.0009f, 65510, 65520, -0f, 6e-8f];
        Half[] halves = Array.ConvertAll(values, value => (Half)value);
        ushort* narrow = Blank<ushort>(6);
        float* wide = Blank<float>(6);
        Call(SimdFloat32ToFloat16)(Place<float>([.. values, float.NaN]), 6, narrow);
        Check(Holds((Half*)narrow, halves));
        Call(SimdFloat16ToFloat32)(narrow, 6, wide);
        Check(Holds(wide, Array.ConvertAll(halves, half => (float)half)) && float.IsNaN(wide[5]));
    }
}
