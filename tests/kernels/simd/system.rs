//! The support functions, with the library's own where they share a setting.

use std::ffi::CStr;
use std::hint::black_box;

use lanekit::ffi::lanekit::*;
use lanekit::ffi::simd::*;

use crate::support::*;

#[test]
fn versions_and_descriptions() {
    let text = |pointer| unsafe { CStr::from_ptr(pointer) }.to_str().unwrap();
    assert_eq!(text(lk_version()), env!("CARGO_PKG_VERSION"));
    assert!(text(SimdVersion()).starts_with("6.2.159"));
    let cpuinfo = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = text(SimdCpuDesc(SimdCpuDescModel));
    assert!(cpuinfo.contains(model) && model.is_empty() != cpuinfo.contains("model name"));
    assert!(SimdCpuDesc(SimdCpuDescType(1)).is_null());
    assert_refused(LK_INVALID_ARGUMENT, "`type` is 1");
}

#[test]
fn facts_about_the_machine_are_consistent() {
    let [sockets, cores, threads, l1, l2, l3, ram] =
        std::array::from_fn(|item| SimdCpuInfo(SimdCpuInfoType(item as i32)));
    assert!(1 <= sockets && sockets <= cores && cores <= threads);
    assert!(4096 <= l1 && l1 <= l2 && l3 >= 4096 && ram > l3);
    #[cfg(target_arch = "x86_64")]
    for (item, present) in [
        (SimdCpuInfoSse41, is_x86_feature_detected!("sse4.1")),
        (SimdCpuInfoAvx2, is_x86_feature_detected!("avx2")),
        (SimdCpuInfoAvx512bw, is_x86_feature_detected!("avx512bw")),
        (SimdCpuInfoAvx512vnni, is_x86_feature_detected!("avx512vnni")),
        (SimdCpuInfoNeon, false),
    ] {
        assert_eq!(SimdCpuInfo(item), u64::from(present), "{item:?}");
    }
    assert_eq!([14, 15, 16, 17].map(|item| SimdCpuInfo(SimdCpuInfoType(item))), [0; 4]);
    assert_accepted();
    for item in [-1, 18] {
        assert_eq!(SimdCpuInfo(SimdCpuInfoType(item)), 0);
        assert_refused(LK_INVALID_ARGUMENT, "`type`");
    }
    each_backend(|name| {
        let bytes = [
            ("avx512", 64),
            ("avx2", 32),
            ("sse2", 16),
            ("neon", 16),
            ("portable", size_of::<usize>()),
        ];
        assert!(bytes.contains(&(name, SimdAlignment())));
    });
}

#[test]
fn allocations_are_aligned_and_have_spare_bytes() {
    for align in (0..=16).map(|power| 1 << power) {
        for size in [0, 1, 1000] {
            let memory = SimdAllocate(size, align).cast::<u8>();
            assert!(!memory.is_null() && memory.addr().is_multiple_of(align));
            unsafe {
                memory.sub(64).write_bytes(0xAB, size + 128);
                SimdFree(memory.cast());
            }
        }
    }
    unsafe { SimdFree(std::ptr::null_mut()) };
    for size in [usize::MAX, usize::MAX - 100, 1 << 60] {
        assert!(SimdAllocate(size, 64).is_null());
        assert_refused(LK_OUT_OF_MEMORY, "cannot allocate");
    }
    assert!(SimdAllocate(1, 24).is_null());
    assert_refused(LK_INVALID_ARGUMENT, "`align` is 24; it must be a power of two");
}

#[test]
fn sizes_round_up() {
    assert_eq!([0, 1, 32, 33].map(|size| SimdAlign(size, 32)), [0, 32, 32, 64]);
    assert_eq!(SimdAlign(5, 0), 0);
    assert_refused(LK_INVALID_ARGUMENT, "`align` is 0");
    assert_eq!(SimdAlign(usize::MAX, 2), 0);
    assert_refused(LK_INVALID_ARGUMENT, "`size`");
}

#[test]
fn both_thread_counts_are_one_clamped_setting() {
    let _settings = lock_settings();
    let cpus = SimdCpuInfo(SimdCpuInfoThreads) as usize;
    let counts = || [SimdGetThreadNumber(), lk_get_num_threads() as usize];
    SimdSetThreadNumber(usize::MAX);
    assert_eq!(counts(), [cpus; 2]);
    SimdSetThreadNumber(0);
    assert_eq!(counts(), [1; 2]);
    assert_eq!(lk_set_num_threads(-2), LK_INVALID_ARGUMENT);
    assert_refused(LK_INVALID_ARGUMENT, "`threads` is -2");
    assert_eq!(counts(), [1; 2]);
    assert_eq!(lk_set_num_threads(0), LK_OK);
    assert_eq!(counts(), [std::thread::available_parallelism().unwrap().get(); 2]);
}

#[test]
fn fast_mode_belongs_to_the_calling_thread() {
    let flushes = || black_box(black_box(f32::MIN_POSITIVE) * black_box(0.5)).to_bits() == 0;
    let other_thread = std::thread::spawn(move || {
        SimdSetFastMode(SimdTrue);
        let fast = (SimdGetFastMode(), flushes());
        SimdSetFastMode(SimdFalse);
        let slow = (SimdGetFastMode(), flushes());
        SimdSetFastMode(SimdBool(7));
        [fast, slow, (SimdGetFastMode(), flushes())]
    });
    assert_eq!(
        other_thread.join().unwrap(),
        [(SimdTrue, true), (SimdFalse, false), (SimdTrue, true)]
    );
    assert_eq!((SimdGetFastMode(), flushes()), (SimdFalse, false));
}

#[test]
fn a_refusal_belongs_to_its_thread_and_outlasts_a_success() {
    SimdAlign(1, 3);
    let other_thread = std::thread::spawn(|| (last_error(), lk_take_status()));
    assert_eq!(other_thread.join().unwrap(), (String::new(), LK_OK));
    SimdAlign(1, 4);
    assert_refused(LK_INVALID_ARGUMENT, "SimdAlign: `align` is 3");
    assert_accepted();
}
