//! What takes a fresh process: the environment variables, threads, limits, and `fork`.
//!
//! Each test starts this program again, and the copy runs the test's closure.

#![cfg(target_os = "linux")]
#![allow(clippy::undocumented_unsafe_blocks, reason = "each block calls C on local arrays")]

use std::ffi::{CStr, c_char, c_void};
use std::fs;
use std::io::Write;
use std::mem::MaybeUninit;
use std::process::Command;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use lanekit::ffi::ffm::*;
use lanekit::ffi::lanekit::*;
use lanekit::ffi::simd::SimdGemm32fNN;
use lanekit::ffi::word2vec::*;
use lanekit::internals::{Level, force_num_threads};

const ROLE: &str = "LANEKIT_TEST_CHILD";
/// The child's exit code. A copy that found no test to run would exit with 0.
const FINISHED: i32 = 42;

/// Runs `child` in a new process with only these variables, and returns its stderr, where it
/// reports. In that process the first call ends the test, so all calls of a test share one `child`.
fn in_child(variables: &[(&str, &str)], child: impl FnOnce()) -> String {
    if std::env::var_os(ROLE).is_some() {
        child();
        std::process::exit(FINISHED);
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    // A sanitizer would hold on to freed memory and old frames, and one test measures the peak.
    command.env_clear().env("ASAN_OPTIONS", "quarantine_size_mb=0:detect_stack_use_after_return=0");
    command.args(["--exact", std::thread::current().name().unwrap(), "--nocapture"]);
    let output = command.env(ROLE, "1").envs(variables.iter().copied()).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(FINISHED), "{}: {stderr}", output.status);
    stderr
}

/// A product with the work of three tasks, which must come out right.
fn multiply() {
    let (ones, mut c) = (vec![1.0; 256 * 256], vec![0.0; 256 * 256]);
    unsafe {
        SimdGemm32fNN(
            256,
            256,
            256,
            &1.0,
            ones.as_ptr(),
            256,
            ones.as_ptr(),
            256,
            &0.0,
            c.as_mut_ptr(),
            256,
        )
    };
    assert!(c.iter().all(|&sum| sum == 256.0));
}

fn threads_in_process() -> usize {
    fs::read_dir("/proc/self/task").unwrap().count()
}

fn use_threads(threads: usize) {
    force_num_threads(threads.try_into().unwrap());
}

#[test]
fn lanekit_isa_is_a_ceiling() {
    let name = |level: Level| format!("{}\n", level.min(Level::best()).name().to_str().unwrap());
    let report = |value| {
        in_child(&[("LANEKIT_ISA", value)], || {
            multiply();
            eprintln!("{}", unsafe { CStr::from_ptr(lk_isa()) }.to_str().unwrap());
        })
    };
    for (value, level) in [
        ("", Level::Avx512),
        ("avx512", Level::Avx512),
        ("AVX2", Level::Avx2),
        ("sse2", Level::Baseline),
        ("portable", Level::Baseline),
    ] {
        assert_eq!(report(value), name(level));
    }
    let warning =
        "lanekit: ignoring LANEKIT_ISA=\"mmx\"; it must be avx512, avx2, sse2, neon or portable\n";
    assert_eq!(report("mmx"), warning.to_owned() + &name(Level::Avx512));
}

#[test]
fn lanekit_num_threads_is_the_first_setting() {
    let report =
        |variables: &[(&str, &str)]| in_child(variables, || eprint!("{}", lk_get_num_threads()));
    let cpus = std::thread::available_parallelism().unwrap().get();
    assert_eq!(report(&[]), "1");
    assert_eq!(report(&[("LANEKIT_NUM_THREADS", "0")]), cpus.to_string());
    assert_eq!(report(&[("LANEKIT_NUM_THREADS", &cpus.to_string())]), cpus.to_string());
    let warned = "lanekit: ignoring LANEKIT_NUM_THREADS=\"-1\"; it must be 0 or more\n1";
    assert_eq!(report(&[("LANEKIT_NUM_THREADS", "-1")]), warned);
}

#[test]
fn lanekit_verbose_prints_a_line_per_call() {
    let report =
        |value| in_child(&[("LANEKIT_VERBOSE", value)], || (0..2).for_each(|_| multiply()));
    assert_eq!(report("0"), "");
    let start = format!(
        "lanekit: SimdGemm32fNN {} M=256 N=256 K=256 ",
        Level::best().name().to_str().unwrap()
    );
    let lines = report("1");
    assert_eq!(lines.lines().count(), 2);
    for line in lines.lines() {
        let time = line.strip_prefix(&start).and_then(|rest| rest.strip_suffix(" us"));
        assert!(time.is_some_and(|time| time.parse::<f64>().is_ok()), "{line}");
    }
}

#[test]
fn threads_start_when_needed_and_only_once() {
    let report = in_child(&[], || {
        let before = threads_in_process();
        for threads in [1, 3, 1, 2, 3] {
            use_threads(threads);
            multiply();
            eprint!("{} ", threads_in_process() - before);
        }
    });
    assert_eq!(report, "0 2 2 2 2 ");
}

#[test]
fn a_child_and_a_grandchild_compute_on_threads_after_fork() {
    fn compute_and_fork(generations: u32) {
        let before = threads_in_process();
        multiply();
        eprint!("{} ", threads_in_process() - before);
        if generations == 0 {
            return;
        }
        unsafe {
            let child = libc::fork();
            if child == 0 {
                // A pool without its threads would hang.
                libc::alarm(60);
                compute_and_fork(generations - 1);
                libc::_exit(0);
            }
            let mut status = -1;
            assert_eq!((libc::waitpid(child, &mut status, 0), status), (child, 0));
        }
    }
    let report = in_child(&[], || {
        use_threads(2);
        compute_and_fork(2);
    });
    assert_eq!(report, "1 1 1 ");
}

/// Runs `child` as [`in_child`] does, in an empty directory.
fn in_child_with_directory(child: impl FnOnce()) -> String {
    in_child(&[], || {
        let directory = tempfile::tempdir().unwrap();
        std::env::set_current_dir(&directory).unwrap();
        child();
    })
}

/// Writes the file `corpus`: one line of `thousands` times the same 1000 words.
fn write_corpus(thousands: usize) {
    let words = String::from_iter((0..1000).map(|word| format!("w{word} ")));
    let mut file = fs::File::create("corpus").unwrap();
    (0..thousands).for_each(|_| file.write_all(words.as_bytes()).unwrap());
}

/// A model of the file `corpus`.
fn new_word2vec(change: impl FnOnce(&mut LkWord2VecOptions)) -> *mut LkWord2Vec {
    let (mut options, mut model) = (MaybeUninit::uninit(), null_mut());
    unsafe {
        lk_word2vec_options_init(options.as_mut_ptr(), size_of::<LkWord2VecOptions>());
        let mut options = LkWord2VecOptions { vector_size: 8, epochs: 1, ..options.assume_init() };
        change(&mut options);
        assert_eq!(lk_word2vec_new(&options, c"corpus".as_ptr(), &mut model), LK_OK);
    }
    model
}

fn train_and_free(model: *mut LkWord2Vec) {
    assert_eq!(unsafe { lk_word2vec_train(model, c"corpus".as_ptr()) }, LK_OK);
    unsafe { lk_word2vec_free(model) };
}

/// Writes the file `examples`, and fits a model to it.
fn fit_ffm(workers: u32, progress: LkFfmProgressFn, context: *mut c_void) -> *mut LkFfm {
    let line = |i| format!("{} 0:{}:1 9:{}:1\n", i % 2, i % 100, 100 + i % 7);
    fs::write("examples", String::from_iter((0..5000).map(line))).unwrap();
    let (mut options, mut model) = (MaybeUninit::uninit(), null_mut());
    unsafe {
        lk_ffm_options_init(options.as_mut_ptr(), size_of::<LkFfmOptions>());
        let options = LkFfmOptions { workers, epochs: 1, ..options.assume_init() };
        assert_eq!(lk_ffm_new(&options, &mut model), LK_OK);
        assert_eq!(lk_ffm_fit_file(model, c"examples".as_ptr(), null(), progress, context), LK_OK);
    }
    model
}

/// A progress function that keeps the most threads that it has seen.
unsafe extern "C" fn count_threads<Report>(most: *mut c_void, _: *const Report) -> i32 {
    let most = unsafe { &mut *most.cast::<usize>() };
    *most = threads_in_process().max(*most);
    0
}

/// `run` trains with some `workers`, and with [`count_threads`] on the context that it is given.
fn check_workers(run: impl Fn(u32, *mut c_void)) {
    let report = in_child_with_directory(|| {
        let before = threads_in_process();
        for (workers, threads) in [(0, 1), (0, 3), (1, 3), (4, 2)] {
            let mut most = 0usize;
            use_threads(threads);
            run(workers, (&raw mut most).cast());
            eprint!("{} ", most - before);
            // The system lists a thread for a moment after its end.
            let start = Instant::now();
            while threads_in_process() > before {
                assert!(start.elapsed() < Duration::from_secs(10), "a worker lives on");
                std::thread::yield_now();
            }
        }
    });
    // Four workers get no more threads than there are CPUs, or than the library may use.
    let cpus = std::thread::available_parallelism().unwrap().get();
    assert_eq!(report, format!("0 2 0 {} ", cpus.clamp(2, 4) - 1));
}

#[test]
fn word2vec_workers_follow_the_thread_count_and_end_with_the_call() {
    check_workers(|workers, context| {
        write_corpus(500);
        train_and_free(new_word2vec(|options| {
            options.workers = workers;
            options.progress = Some(count_threads);
            options.progress_context = context;
        }));
    });
}

#[test]
fn ffm_workers_follow_the_thread_count_and_end_with_the_call() {
    check_workers(|workers, context| unsafe {
        lk_ffm_free(fit_ffm(workers, Some(count_threads), context))
    });
}

#[test]
fn workers_take_no_more_memory_for_a_longer_line() {
    in_child_with_directory(|| {
        // The buffers reach their full size at about ten million words.
        let [short, long] = [11_000, 22_000].map(|thousands| {
            write_corpus(thousands);
            train_and_free(new_word2vec(|options| options.workers = 3));
            let status = fs::read_to_string("/proc/self/status").unwrap();
            let mut fields = status.split_whitespace().skip_while(|&field| field != "VmHWM:");
            fields.nth(1).unwrap().parse::<usize>().unwrap()
        });
        assert!(long < short + 4096, "a peak of {short} kB, then of {long} kB");
    });
}

/// Has `save` run out of room, in a directory that holds one file of examples.
fn check_failed_saves(save: impl Fn(*const c_char) -> LkStatus) {
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    let limit_files = |rlim_cur| {
        let limit = libc::rlimit { rlim_cur, rlim_max: 1 << 30 };
        assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_FSIZE, &limit) }, 0);
    };
    limit_files(1 << 30);
    assert_eq!(save(c"old".as_ptr()), LK_OK);
    let old = fs::read("old").unwrap();
    // The first write fails, or one in the middle, or the last.
    for bytes in [0, old.len() / 2, old.len() - 1] {
        limit_files(bytes as libc::rlim_t);
        for path in [c"old", c"new"] {
            assert_eq!(save(path.as_ptr()), LK_IO_FAILED);
            let message = unsafe { CStr::from_ptr(lk_last_error()) }.to_str().unwrap();
            assert!(message.contains("File too large"), "{message}");
        }
        assert!(fs::read("old").unwrap() == old);
        assert_eq!(fs::read_dir(".").unwrap().count(), 2);
    }
}

#[test]
fn a_failed_save_of_vectors_leaves_the_old_file_and_no_other() {
    in_child_with_directory(|| {
        write_corpus(5);
        let model = new_word2vec(|options| options.vector_size = 100);
        for format in [LK_WORD2VEC_TEXT, LK_WORD2VEC_BINARY, LK_WORD2VEC_HEADERLESS] {
            check_failed_saves(|path| unsafe { lk_word2vec_save(model, path, format) });
        }
        unsafe { lk_word2vec_free(model) };
    });
}

#[test]
fn a_failed_save_of_an_ffm_leaves_the_old_file_and_no_other() {
    in_child_with_directory(|| {
        let model = fit_ffm(1, None, null_mut());
        check_failed_saves(|path| unsafe { lk_ffm_save(model, path) });
        unsafe { lk_ffm_free(model) };
    });
}

/// Writes the file `examples`, which exceeds the least buffer.
fn write_examples_to_cache(last_line: &str) {
    fs::write("examples", "0 0:1:1\n1 0:2:1\n".repeat(30_000) + last_line).unwrap();
}

/// Fits to that file and validates on it. A report of fitting gets the `answer`. It returns the
/// status, and the most caches that were seen open.
fn fit_through_cache(answer: i32) -> (LkStatus, usize) {
    unsafe extern "C" fn watch(context: *mut c_void, report: *const LkFfmProgress) -> i32 {
        let (most, answer) = unsafe { &mut *context.cast::<(usize, i32)>() };
        *most = open_caches().max(*most);
        if unsafe { (*report).examples_total } > 0 { *answer } else { 0 }
    }
    let (mut options, mut model, mut seen) = (MaybeUninit::uninit(), null_mut(), (0usize, answer));
    unsafe {
        lk_ffm_options_init(options.as_mut_ptr(), size_of::<LkFfmOptions>());
        let options = LkFfmOptions { buffer_size: 1 << 16, epochs: 1, ..options.assume_init() };
        assert_eq!(lk_ffm_new(&options, &mut model), LK_OK);
        let (path, context) = (c"examples".as_ptr(), (&raw mut seen).cast());
        let status = lk_ffm_fit_file(model, path, path, Some(watch), context);
        assert_eq!(open_caches(), 0);
        lk_ffm_free(model);
        (status, seen.0)
    }
}

/// The open files that lie in the folder `cache`, with or without a name.
fn open_caches() -> usize {
    let folder = std::env::current_dir().unwrap().join("cache");
    let targets = fs::read_dir("/proc/self/fd").unwrap().flat_map(|it| it?.path().read_link());
    targets.filter(|target| target.starts_with(&folder)).count()
}

/// Runs `child` as [`in_child`] does, in an empty directory, with `TMPDIR` set to `cache` there.
fn in_child_with_tmpdir(child: impl FnOnce()) {
    in_child(&[("TMPDIR", "cache")], || {
        let directory = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        std::env::set_current_dir(&directory).unwrap();
        child();
    });
}

#[test]
fn the_cache_of_an_ffm_lies_in_tmpdir_and_is_gone_however_the_fit_ends() {
    in_child_with_tmpdir(|| {
        fs::create_dir("cache").unwrap();
        write_examples_to_cache("");
        assert_eq!(fit_through_cache(0), (LK_OK, 2));
        assert_eq!(fit_through_cache(1), (LK_CANCELLED, 2));
        write_examples_to_cache("bad");
        assert_eq!(fit_through_cache(0), (LK_MALFORMED_FILE, 1));
        assert_eq!(fs::read_dir("cache").unwrap().count(), 0);
    });
}

#[test]
fn a_tmpdir_that_is_missing_or_full_is_named_with_the_cause() {
    let assert_refused = |cause| {
        assert_eq!(fit_through_cache(0).0, LK_IO_FAILED);
        let message = unsafe { CStr::from_ptr(lk_last_error()) }.to_str().unwrap();
        let words = ["cache/", cause, "TMPDIR", "`buffer_size`"];
        assert!(words.iter().all(|word| message.contains(word)), "{message}");
    };
    in_child_with_tmpdir(|| {
        // A file that fits the buffer needs no cache.
        unsafe { lk_ffm_free(fit_ffm(1, None, null_mut())) };
        write_examples_to_cache("");
        assert_refused("No such file");

        fs::create_dir("cache").unwrap();
        unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
        let limit = libc::rlimit { rlim_cur: 10_000, rlim_max: 10_000 };
        assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_FSIZE, &limit) }, 0);
        assert_refused("File too large");
    });
}

#[test]
fn a_child_that_returns_from_a_sentence_callback_does_not_wait_for_the_workers() {
    /// It forks in the middle of the pass, and leaves what `fork` returned in its context.
    unsafe extern "C" fn next(
        context: *mut c_void,
        index: u64,
        words: *mut *const *const c_char,
        count: *mut usize,
    ) -> i32 {
        unsafe {
            let (sentence, child) = &mut *context.cast::<([*const c_char; 100], libc::pid_t)>();
            (*words, *count) = (sentence.as_ptr(), sentence.len());
            if index == 2000 {
                *child = libc::fork();
                libc::alarm(30);
            }
        }
        (index < 4000).into()
    }
    in_child(&[], || unsafe {
        use_threads(2);
        let (mut state, mut model) = (([c"word".as_ptr(); 100], -1 as libc::pid_t), null_mut());
        let context = (&raw mut state).cast();
        let status = lk_word2vec_new_from_sentences(null(), Some(next), context, &mut model);
        if state.1 == 0 {
            libc::_exit(i32::from(status != LK_INVALID_ARGUMENT));
        }
        let mut ending = -1;
        assert_eq!((libc::waitpid(state.1, &mut ending, 0), ending, status), (state.1, 0, LK_OK));
        lk_word2vec_free(model);
    });
}
