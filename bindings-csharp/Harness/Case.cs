namespace Lanekit.Harness;

/// <summary>The arguments of one call, and what it must leave in them.</summary>
sealed unsafe class Case(string name, string function, Dictionary<string, Field> fields)
{
    public string Name => name;

    public string Function => function;

    /// <summary>The buffer of a field, or null if the case lacks it.</summary>
    public T* Array<T>(string key) where T : unmanaged =>
        fields.TryGetValue(key, out Field? field) ? (T*)field.Buffer : null;

    public float* Floats(string key) => Array<float>(key);

    /// <summary>The elements in a field, or 0 if the case lacks it.</summary>
    public int Length(string key) => fields.GetValueOrDefault(key)?.Count ?? 0;

    public LkDataType DataType(string key) => fields[key].DataType;

    public long Long(string key) => BitConverter.ToInt64(fields[key].Recorded);

    public int Int(string key) => checked((int)Long(key));

    public bool Flag(string key) => Long(key) != 0;

    public nuint Size(string key) => checked((nuint)Long(key));

    public double Double(string key) =>
        fields[key] is { IsFloat: true } field ? field.FloatAt(field.Recorded, 0) : Long(key);

    public float Float(string key) => (float)Double(key);

    public SimdConvolutionActivationType Activation =>
        (SimdConvolutionActivationType)Int("activation");

    /// <summary>Stores a result in a field of one integer.</summary>
    public void SetInteger(string key, long value) =>
        MemoryMarshal.Write(fields[key].Content, value);

    /// <summary>Stores a result in a field of one float, as that field's type.</summary>
    public void SetReal(string key, double value)
    {
        Field field = fields[key];
        if (field.ElementSize == sizeof(float))
        {
            MemoryMarshal.Write(field.Content, (float)value);
        }
        else
        {
            MemoryMarshal.Write(field.Content, value);
        }
    }

    public void PlaceFields()
    {
        foreach (Field field in fields.Values)
        {
            field.Place();
        }
    }

    public void CheckFields()
    {
        foreach (Field field in fields.Values)
        {
            Field? after = fields.GetValueOrDefault($"{field.Key}_out");
            if (after is { IsFloat: true })
            {
                CheckFloats(field, after);
            }
            else if (!field.Content.SequenceEqual((after ?? field).Recorded))
            {
                string fault = after is null ? "has changed" : "is not as recorded";
                throw new CheckException($"{name}: {field.Key} {fault}");
            }
        }
    }

    void CheckFloats(Field field, Field after)
    {
        double atol = Double("atol"), rtol = Double("rtol");
        for (int i = 0; i < field.Count; i++)
        {
            double got = field.FloatAt(field.Content, i), want = after.FloatAt(after.Recorded, i);
            // Unlike ==, Equals matches NaN with NaN.
            bool close = double.IsFinite(want)
                ? Math.Abs(got - want) <= atol + rtol * Math.Abs(want)
                : got.Equals(want);
            if (!close)
            {
                throw new CheckException($"{name}: {field.Key}[{i}] is {got}, not {want}");
            }
        }
    }
}
