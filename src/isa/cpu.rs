//! Facts about the machine. They are read on request from Linux's `/proc` and `/sys`; where those
//! are missing, each has a stated default.

use std::collections::HashSet;
use std::fmt::Write;
use std::fs::{File, read_to_string};
use std::io::Read;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use arrayvec::ArrayString;

/// The bytes of each level of data cache, or 0 until they are read.
static CACHE_BYTES: [AtomicUsize; 3] = [const { AtomicUsize::new(0) }; 3];

/// The bytes of data cache at `level` 1, 2 or 3: 32 KiB, 256 KiB or 2 MiB if unknown.
pub fn cache_bytes(level: usize) -> usize {
    const DEFAULTS: [usize; 3] = [32 << 10, 256 << 10, 2 << 20];
    let known = &CACHE_BYTES[level - 1];
    if known.load(Relaxed) == 0 {
        known.store(read_cache_bytes(level).unwrap_or(DEFAULTS[level - 1]), Relaxed);
    }
    known.load(Relaxed)
}

/// Makes these the results of [`cache_bytes`]. 0 stands for the machine's own.
#[cfg(feature = "internals")]
pub fn force_cache_bytes(bytes: [usize; 3]) {
    CACHE_BYTES.iter().zip(bytes).for_each(|(known, bytes)| known.store(bytes, Relaxed));
}

/// A kernel's first call comes here, perhaps with the heap exhausted, so this allocates nothing.
#[cold]
fn read_cache_bytes(level: usize) -> Option<usize> {
    let read = |index: usize, name: &str| {
        let (mut path, mut bytes) = (ArrayString::<80>::new(), [0; 32]);
        write!(path, "/sys/devices/system/cpu/cpu0/cache/index{index}/{name}").ok()?;
        let len = File::open(&*path).and_then(|mut file| file.read(&mut bytes)).ok()?;
        ArrayString::<32>::from(str::from_utf8(&bytes[..len]).ok()?.trim()).ok()
    };
    for index in 0.. {
        if read(index, "level")?.parse() == Ok(level) && &read(index, "type")? != "Instruction" {
            let kib: usize = read(index, "size")?.strip_suffix('K')?.parse().ok()?;
            return (kib > 0).then_some(kib << 10);
        }
    }
    None
}

/// The CPUs that this process may use, counting affinity and quotas. At least 1.
pub fn usable_cpus() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The machine's logical CPUs. At least 1.
pub fn logical_cpus() -> usize {
    #[cfg(unix)]
    // SAFETY: `sysconf` has no precondition.
    return unsafe { libc::sysconf(libc::_SC_NPROCESSORS_ONLN) }.max(1) as usize;
    #[cfg(not(unix))]
    usable_cpus()
}

/// The machine's physical cores. At least 1.
pub fn cores() -> usize {
    distinct_in_topology("thread_siblings_list")
}

/// The machine's sockets. At least 1.
pub fn sockets() -> usize {
    distinct_in_topology("physical_package_id")
}

fn distinct_in_topology(name: &str) -> usize {
    let read = |cpu| read_to_string(format!("/sys/devices/system/cpu/cpu{cpu}/topology/{name}"));
    (0..logical_cpus()).flat_map(read).collect::<HashSet<_>>().len().max(1)
}

/// The bytes of physical memory, or 1 if unknown.
pub fn memory_bytes() -> u64 {
    let total = proc_entry("/proc/meminfo", "MemTotal", 0);
    total.and_then(|text| text.strip_suffix(" kB")?.parse().ok()).map_or(1, |kib: u64| kib << 10)
}

/// The CPU's model name, or an empty string.
pub fn model_name() -> String {
    proc_entry("/proc/cpuinfo", "model name", 0).unwrap_or_default()
}

/// The calling core's frequency in hertz, or 0 if unknown.
pub fn frequency() -> u64 {
    #[cfg(target_os = "linux")]
    // SAFETY: `sched_getcpu` has no precondition.
    let core = unsafe { libc::sched_getcpu() }.max(0) as usize;
    #[cfg(not(target_os = "linux"))]
    let core = 0;
    let megahertz = proc_entry("/proc/cpuinfo", "cpu MHz", core).and_then(|text| text.parse().ok());
    megahertz.map_or(0, |megahertz: f64| (megahertz * 1e6) as u64)
}

/// The value of the `nth` line of the form `key : value`.
fn proc_entry(path: &str, key: &str, nth: usize) -> Option<String> {
    let text = read_to_string(path).ok()?;
    let entries = text.lines().filter_map(|line| line.split_once(':'));
    let (_, value) = entries.filter(|(name, _)| name.trim() == key).nth(nth)?;
    Some(value.trim().to_owned())
}

/// Instruction sets that the CPU has, whichever back end is in use.
#[derive(Default)]
pub struct Extensions {
    pub sse41: bool,
    pub avx2: bool,
    pub avx512bw: bool,
    pub avx512vnni: bool,
    pub amx_bf16: bool,
    pub neon: bool,
}

impl Extensions {
    #[cfg(target_arch = "x86_64")]
    pub fn detect() -> Self {
        cpufeatures::new!(sse41, "sse4.1");
        cpufeatures::new!(avx2, "avx2");
        cpufeatures::new!(avx512bw, "avx512bw");
        cpufeatures::new!(avx512vnni, "avx512vnni");
        // `cpufeatures` does not know AMX. Every CPU with AVX-512 has leaf 7.
        let amx_bf16 = avx512bw::get() && std::arch::x86_64::__cpuid_count(7, 0).edx & 1 << 22 != 0;
        Self {
            sse41: sse41::get(),
            avx2: avx2::get(),
            avx512bw: avx512bw::get(),
            avx512vnni: avx512vnni::get(),
            amx_bf16,
            neon: false,
        }
    }

    #[cfg(not(target_arch = "x86_64"))]
    pub fn detect() -> Self {
        Self { neon: cfg!(target_feature = "neon"), ..Self::default() }
    }
}
