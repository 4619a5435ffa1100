//! The machine, threads and the floating-point mode.

use std::ffi::{CString, c_char, c_int};
use std::ptr;

use super::abi::{self, IS_SIMD_7};
use super::{SimdBool, SimdFalse};
use crate::ffi::support::or_neutral;
use crate::isa::cpu::{self, Extensions};
use crate::isa::float_mode::FloatMode;
use crate::runtime::{self, Leaked, Result, require, require_headroom};
use crate::system::machine;

/// What `SimdCpuDesc` describes.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SimdCpuDescType(pub c_int);

/// The CPU's model name.
pub const SimdCpuDescModel: SimdCpuDescType = SimdCpuDescType(0);

/// What `SimdCpuInfo` reports.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SimdCpuInfoType(pub c_int);

/// The sockets; at least 1.
pub const SimdCpuInfoSockets: SimdCpuInfoType = SimdCpuInfoType(0);
/// The physical cores; at least 1.
pub const SimdCpuInfoCores: SimdCpuInfoType = SimdCpuInfoType(1);
/// The logical CPUs; at least 1.
pub const SimdCpuInfoThreads: SimdCpuInfoType = SimdCpuInfoType(2);
/// The bytes of L1 data cache; 32 KiB if unknown.
pub const SimdCpuInfoCacheL1: SimdCpuInfoType = SimdCpuInfoType(3);
/// The bytes of L2 cache; 256 KiB if unknown.
pub const SimdCpuInfoCacheL2: SimdCpuInfoType = SimdCpuInfoType(4);
/// The bytes of L3 cache; 2 MiB if unknown.
pub const SimdCpuInfoCacheL3: SimdCpuInfoType = SimdCpuInfoType(5);
/// The bytes of memory; 1 if unknown.
pub const SimdCpuInfoRam: SimdCpuInfoType = SimdCpuInfoType(6);
/// 1 if the CPU has SSE4.1, and else 0.
pub const SimdCpuInfoSse41: SimdCpuInfoType = SimdCpuInfoType(7);
/// Likewise for AVX2.
pub const SimdCpuInfoAvx2: SimdCpuInfoType = SimdCpuInfoType(8);
/// Likewise for AVX-512 BW.
pub const SimdCpuInfoAvx512bw: SimdCpuInfoType = SimdCpuInfoType(9);
/// Likewise for AVX-512 VNNI.
pub const SimdCpuInfoAvx512vnni: SimdCpuInfoType = SimdCpuInfoType(10);
/// Likewise for AMX-BF16.
pub const SimdCpuInfoAmxBf16: SimdCpuInfoType = SimdCpuInfoType(11);
/// Likewise for NEON.
pub const SimdCpuInfoNeon: SimdCpuInfoType = SimdCpuInfoType(12);
/// The calling core's frequency in hertz; 0 if unknown.
pub const SimdCpuInfoCurrentFrequency: SimdCpuInfoType = SimdCpuInfoType(13);
/// Named by Simd 7; it reads 0.
pub const SimdCpuInfoSve: SimdCpuInfoType = SimdCpuInfoType(14);
/// Likewise.
pub const SimdCpuInfoSveSize: SimdCpuInfoType = SimdCpuInfoType(15);
/// Likewise.
pub const SimdCpuInfoSve2: SimdCpuInfoType = SimdCpuInfoType(16);
/// Likewise.
pub const SimdCpuInfoHvx: SimdCpuInfoType = SimdCpuInfoType(17);

/// The version of Simd Library whose ABI this is, then lanekit's own, as a static string.
#[unsafe(no_mangle)]
pub extern "C" fn SimdVersion() -> *const c_char {
    abi::VERSION.as_ptr().cast()
}

/// The CPU's model name as a static string, empty if unknown. Any other `type` is refused, and gives
/// NULL.
#[unsafe(no_mangle)]
pub extern "C" fn SimdCpuDesc(r#type: SimdCpuDescType) -> *const c_char {
    static MODEL: Leaked<CString> = Leaked::none();
    or_neutral("SimdCpuDesc", ptr::null(), || {
        require!(r#type == SimdCpuDescModel, "type", r#type.0, "be 0 (Model)");
        let read =
            || require_headroom().map(|()| CString::new(machine::model_name()).unwrap_or_default());
        Ok(MODEL.get_or_try(read)?.as_ptr())
    })
}

/// A fact about the machine, whichever back end is in use. An unknown `type` is refused, and gives
/// 0. Sockets, cores, memory and frequency are read from files, and so also give 0 if memory has
/// run out.
#[unsafe(no_mangle)]
pub extern "C" fn SimdCpuInfo(r#type: SimdCpuInfoType) -> u64 {
    or_neutral("SimdCpuInfo", 0, || {
        let from_files = |read: fn() -> u64| require_headroom().map(|()| read());
        Ok(match cpu_info_item(r#type)? {
            SimdCpuInfoSockets => from_files(|| machine::sockets() as u64)?,
            SimdCpuInfoCores => from_files(|| machine::cores() as u64)?,
            SimdCpuInfoThreads => machine::logical_cpus() as u64,
            SimdCpuInfoCacheL1 => cpu::cache_bytes(1) as u64,
            SimdCpuInfoCacheL2 => cpu::cache_bytes(2) as u64,
            SimdCpuInfoCacheL3 => cpu::cache_bytes(3) as u64,
            SimdCpuInfoRam => from_files(machine::memory_bytes)?,
            SimdCpuInfoSse41 => Extensions::detect().sse41.into(),
            SimdCpuInfoAvx2 => Extensions::detect().avx2.into(),
            SimdCpuInfoAvx512bw => Extensions::detect().avx512bw.into(),
            SimdCpuInfoAvx512vnni => Extensions::detect().avx512vnni.into(),
            SimdCpuInfoAmxBf16 => Extensions::detect().amx_bf16.into(),
            SimdCpuInfoNeon => Extensions::detect().neon.into(),
            SimdCpuInfoCurrentFrequency => from_files(machine::frequency)?,
            _ => 0,
        })
    })
}

/// The item of `simd.h` that the caller of `SimdCpuInfo` means by a number.
fn cpu_info_item(number: SimdCpuInfoType) -> Result<SimdCpuInfoType> {
    const LAST: c_int = if IS_SIMD_7 { 16 } else { SimdCpuInfoHvx.0 };
    require!((0..=LAST).contains(&number.0), "type", number.0, "lie in 0 to {LAST}");
    Ok(match number.0 {
        13 if IS_SIMD_7 => SimdCpuInfoSve,
        14 if IS_SIMD_7 => SimdCpuInfoSveSize,
        15 if IS_SIMD_7 => SimdCpuInfoHvx,
        16 if IS_SIMD_7 => SimdCpuInfoCurrentFrequency,
        _ => number,
    })
}

/// The same setting as `lk_get_num_threads`.
#[unsafe(no_mangle)]
pub extern "C" fn SimdGetThreadNumber() -> usize {
    or_neutral("SimdGetThreadNumber", 1, || Ok(runtime::num_threads()))
}

/// Sets the process-wide thread count, clamped to between 1 and the logical CPUs.
#[unsafe(no_mangle)]
pub extern "C" fn SimdSetThreadNumber(threadNumber: usize) {
    runtime::set_num_threads(threadNumber.max(1));
}

/// Whether the calling thread flushes subnormal floats to zero.
#[unsafe(no_mangle)]
pub extern "C" fn SimdGetFastMode() -> SimdBool {
    SimdBool(FloatMode::current().flushes_subnormals().into())
}

/// Has the calling thread flush subnormal floats to zero, or not. This affects its own arithmetic
/// too.
#[unsafe(no_mangle)]
pub extern "C" fn SimdSetFastMode(value: SimdBool) {
    // SAFETY: the host asks for this mode on its own thread, and only flushing changes.
    unsafe { FloatMode::current().with_flushing(value != SimdFalse).install() };
}
