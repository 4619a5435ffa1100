namespace Lanekit.Harness.Api;

/// <summary>The generic forms of ElementWise, on numbers that are exact in every type.</summary>
sealed class ArithmeticTests<T>(Precision<T> type) where T : unmanaged
{
    readonly T[] _x = type.Of(8, 16, 24, 32), _y = type.Of(1, 2, 4, 8), _pair = type.Of(2, 4);
    readonly T[] _got = new T[4], _dc = type.Of(1, 2, 4, -8);

    TensorView<T> X => new(_x, [2, 2]);

    ReadOnlyTensorView<T> Y => new(_y, [2, 2]);

    ReadOnlyTensorView<T> Row => new(_pair, [2]);

    ReadOnlyTensorView<T> Column => new(_pair, [2, 1]);

    ReadOnlyTensorView<T> Dc => new(_dc, [2, 2]);

    TensorView<T> Got => new(_got, [2, 2]);

    public void Test()
    {
        Spans();
        Views();
        Cyclic();
        Gradients();
        GradientsAlongAnAxis();
    }

    /// <summary>The call turns a destination of 2, 4, 6 and 8 into these values.</summary>
    void Expect(double[] want, Action call)
    {
        T[] old = type.Of(2, 4, 6, 8);
        CheckAllocatesNothing(() =>
        {
            old.CopyTo(_got);
            call();
        });
        Check(type.Holds(_got, want),
            $"{typeof(T)}: [{string.Join(", ", _got)}] is not [{string.Join(", ", want)}]");
    }

    void Spans()
    {
        T two = type.Round(2);
        Expect([9, 18, 28, 40], () => ElementWise.Add(_x, _y, _got));
        Expect([7, 14, 20, 24], () => ElementWise.Subtract(_x, _y, _got));
        Expect([2, 8, 24, 64], () => ElementWise.Multiply(_got, _y, _got));
        Expect([8, 8, 6, 4], () => ElementWise.Divide(_x, _y, _got));
        Expect([9, 18, 27, 36], () => ElementWise.AddScaled(_x, _got, 0.5f, _got));
        Expect([10, 18, 26, 34], () => ElementWise.Add(_x, two, _got));
        Expect([6, 14, 22, 30], () => ElementWise.Subtract(_x, two, _got));
        Expect([16, 32, 48, 64], () => ElementWise.Multiply(_x, two, _got));
        Expect([4, 8, 12, 16], () => ElementWise.Divide(_x, two, _got));
        ElementWise.Add([], two, []);

        CheckRejects("y", () => ElementWise.Add(_x, _pair, _got), "has 2", "have 4");
        CheckRejects("destination", () => ElementWise.Add(_x, two, _pair), "has 2", "have 4");
        CheckRejects("destination",
            () => ElementWise.Multiply(_got.AsSpan(1), two, _got.AsSpan(..3)), "overlap x");
    }

    void Views()
    {
        Expect([10, 20, 26, 36], () => ElementWise.Add(X, Row, Got));
        Expect([0, -2, 2, 0], () => ElementWise.Subtract(Column, Row, Got));
        Expect([9, 17, 26, 34], () => ElementWise.AddScaled(X, Column, 0.5f, Got));
        Expect([16, 64, 48, 128], () => ElementWise.Multiply(X, Row, Got));
        Expect([5, 18, 7, 20], () => ElementWise.Multiply(Row, Row, Got, destinationScale: 0.5f));
        Expect([4, 8, 6, 8], () => ElementWise.Divide(X, Column, Got));
        Expect([6, 4, 0, -4], () => ElementWise.Divide(X, Y, Got, destinationScale: -1));

        CheckRejects("y", () => ElementWise.Add(X, new(_y, [4]), Got), "[4]", "[2, 2]");
        CheckRejects("x", () => ElementWise.Divide(new(_x, [1, 2, 2]), Y, Got), "[1, 2, 2]");
    }

    void Cyclic()
    {
        Expect([2, 8, 8, 4], () => ElementWise.MultiplyCyclic(
            new(_y.AsSpan(..3), [3]), Row, 0, new TensorView<T>(_got, [4])));
        Expect([4, 8, 22, 40], () => ElementWise.MultiplyCyclic(Y, Column, -1, Got, 1));
        Expect([6, 8, 18, 10], () => ElementWise.DivideCyclic(
            new(_x.AsSpan(..3), [3]), Row, 0, new TensorView<T>(_got, [4]), 1));
        CheckThrows(InvalidArgument, () => ElementWise.DivideCyclic(X, Column, 0, Got), "[2, 1]");
    }

    void Gradients()
    {
        double[] da = [3, 5, 7, 7], db = [-6, -4, 0, 12], both = [-5, -3, 1, 11];
        Expect(da, () => ElementWise.DivideBackward(_x, _y, _dc, _got));
        Expect(db, () => ElementWise.DivideBackward(_x, _y, _dc, yGradient: _got));
        Expect(both, () => ElementWise.DivideBackward(_x, _y, _dc, _got, _got));
        Expect(da, () => ElementWise.DivideBackward(X, Y, Dc, Got));
        Expect(db, () => ElementWise.DivideBackward(X, Y, Dc, yGradient: Got));
        Expect(both, () => ElementWise.DivideBackward(X, Y, Dc, Got, Got));

        CheckRejects("y", () => ElementWise.DivideBackward(_x, _pair, _dc, _got));
        CheckRejects("gradient", () => ElementWise.DivideBackward(_x, _y, _pair, _got));
        CheckRejects("xGradient", () => ElementWise.DivideBackward(_x, _y, _dc, _pair));
        CheckRejects("yGradient", () => ElementWise.DivideBackward(_x, _y, _dc, _got, _pair));
        CheckRejects("yGradient", () => ElementWise.DivideBackward(
            _pair, _pair, _pair, _got.AsSpan(0, 2), _got.AsSpan(1, 2)), "overlap xGradient");
        // An empty view is not one that was left out.
        CheckThrows(InvalidArgument,
            () => ElementWise.DivideBackward(X, Y, Dc, Got, new([], [0])), "`db->shape`");
    }

    void GradientsAlongAnAxis()
    {
        Expect([2.5, 5, 7, 6], () => ElementWise.DivideBackward(X, Row, 0, Dc, Got));
        Expect([-24, 4, 20, 8], () => ElementWise.DivideBackward(
            X, Row, -1, Dc, yGradient: new TensorView<T>(_got, [2], [2])));
        CheckOutOfRange("axis", () => ElementWise.DivideBackward(X, Row, 2, Dc, Got));
        CheckOutOfRange("axis", () => ElementWise.DivideBackward(X, Row, -3, Dc, Got));
    }
}
