namespace Lanekit;

/// <summary>
/// The upper half of a <see cref="float"/>: the same range, with 8 bits of precision.
/// </summary>
/// <remarks>
/// It only stores a number. Operators and comparisons work on the float that it widens to, whereas
/// <see cref="object.Equals(object)"/> compares bits. <c>MemoryMarshal.Cast</c> views a span of
/// <see cref="ushort"/>, or of another library's bfloat16, as this type.
/// </remarks>
public readonly struct BFloat16 : IFormattable
{
    private BFloat16(uint bits) => Bits = (ushort)bits;

    /// <summary>The sign, 8 bits of exponent and 7 of fraction.</summary>
    public ushort Bits { get; }

    /// <summary>Widens exactly.</summary>
    /// <param name="value">The number.</param>
    public static implicit operator float(BFloat16 value) =>
        BitConverter.Int32BitsToSingle(value.Bits << 16);

    /// <summary>Rounds to nearest, with ties to even. A NaN stays one.</summary>
    /// <param name="value">The number.</param>
    public static explicit operator BFloat16(float value)
    {
        const uint Quiet = 0x40;
        uint bits = BitConverter.SingleToUInt32Bits(value), upper = bits >> 16;
        return new(float.IsNaN(value) ? upper | Quiet : (bits + 0x7FFF + (upper & 1)) >> 16);
    }

    /// <inheritdoc/>
    public override string ToString() => ToString(null, null);

    /// <inheritdoc/>
    public string ToString(string? format, IFormatProvider? formatProvider) =>
        ((float)this).ToString(format, formatProvider);
}
