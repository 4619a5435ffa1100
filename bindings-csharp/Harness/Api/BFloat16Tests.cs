namespace Lanekit.Harness.Api;

static class BFloat16Tests
{
    public static void Test()
    {
        BFloat16[] all = [.. MemoryMarshal.Cast<ushort, BFloat16>(
            [.. Enumerable.Range(0, 1 << 16).Select(bits => (ushort)bits)])];
        Check(all.All(x => float.IsNaN(x) || ((BFloat16)(float)x).Bits == x.Bits));
        Check(all[0x3F80] == 1 && all[0xC040] == -3 && all[0] == all[0x8000]);

        // Ties go to the even neighbour, and anything past a tie goes up.
        Check(Rounded(0x3F80_8000) == 0x3F80 && Rounded(0x3F81_8000) == 0x3F82);
        Check(Rounded(0x3F80_8001) == 0x3F81 && Rounded(0xBF81_7FFF) == 0xBF81);
        Check((BFloat16)float.MaxValue == float.PositiveInfinity);
        Check(float.IsNaN(all[Rounded(0x7F80_0001)]) && float.IsNaN(all[Rounded(0xFFFF_FFFF)]));
        Check($"{(BFloat16)1.5f:F2} {((BFloat16)257).ToString()}" == "1.50 256");
    }

    static ushort Rounded(uint bits) => ((BFloat16)BitConverter.UInt32BitsToSingle(bits)).Bits;
}
