namespace Lanekit.Harness.Families;

/// <summary>lanekit.h: the library's own calls and the tensor descriptor.</summary>
static unsafe class Library
{
    [DllImport(Dll)] public static extern byte* lk_version();
    [DllImport(Dll)] public static extern byte* lk_isa();
    [DllImport(Dll)] public static extern byte* lk_last_error();
    [DllImport(Dll)] public static extern Status lk_take_status();
    [DllImport(Dll)] public static extern int lk_get_num_threads();
    [DllImport(Dll)] static extern Status lk_set_num_threads(int threads);

    public static void Test()
    {
        Report("isa", Text(Call(lk_isa)()));
        Report("version", Text(Call(lk_version)()));
        Threads();
        CheckLayout<Tensor>(48, ("Data", 0), ("DeviceType", 8), ("Ndim", 16), ("Code", 20),
            ("Shape", 24), ("Strides", 32), ("ByteOffset", 40));
    }

    static void Threads()
    {
        Check(Call(lk_get_num_threads)() == 1);
        Check(Call(lk_set_num_threads)(0) == Status.Ok);
        int all = Call(lk_get_num_threads)();
        Check(all >= 1);

        Check(Call(lk_set_num_threads)(-1) == Status.InvalidArgument);
        CheckRefused(Status.InvalidArgument, "`threads`");
        Check(Call(lk_take_status)() == Status.Ok);
        Check(Call(lk_get_num_threads)() == all);
        Check(Call(lk_set_num_threads)(1) == Status.Ok);
    }
}
