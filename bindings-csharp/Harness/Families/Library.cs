namespace Lanekit.Harness.Families;

/// <summary>lanekit.h: the library's own calls.</summary>
static unsafe class Library
{
    public static void Test()
    {
        Report("isa", Text(Call(lk_isa)()));
        Report("version", Text(Call(lk_version)()));
        Threads();
    }

    static void Threads()
    {
        Check(Call(lk_get_num_threads)() == 1);
        Check(Call(lk_set_num_threads)(0) == Ok);
        int all = Call(lk_get_num_threads)();
        Check(all >= 1);

        Check(Call(lk_set_num_threads)(-1) == InvalidArgument);
        CheckRefused(InvalidArgument, "`threads`");
        Check(Call(lk_take_status)() == Ok);
        Check(Call(lk_get_num_threads)() == all);
        Check(Call(lk_set_num_threads)(1) == Ok);
    }
}
