//! The CPU's caches and instruction sets.

use std::fmt::Write;
use std::fs::File;
use std::io::Read;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use arrayvec::ArrayString;

/// The bytes of each level of data cache, or 0 until they are read.
static CACHE_BYTES: [AtomicUsize; 3] = [const { AtomicUsize::new(0) }; 3];

/// The size of a cache that Linux's `/sys` does not describe.
const UNKNOWN: usize = usize::MAX;

/// The bytes of data cache at `level` 1, 2 or 3: 32 KiB, 256 KiB or 2 MiB if unknown.
pub fn cache_bytes(level: usize) -> usize {
    match reported_cache_bytes(level) {
        UNKNOWN => [32 << 10, 256 << 10, 2 << 20][level - 1],
        bytes => bytes,
    }
}

/// Whether that many bytes are known to exceed the last-level cache.
pub fn exceeds_caches(bytes: usize) -> bool {
    bytes > reported_cache_bytes(3)
}

fn reported_cache_bytes(level: usize) -> usize {
    let known = &CACHE_BYTES[level - 1];
    if known.load(Relaxed) == 0 {
        known.store(read_cache_bytes(level).unwrap_or(UNKNOWN), Relaxed);
    }
    known.load(Relaxed)
}

/// Overrides the results of [`cache_bytes`]. A 0 restores the machine's own size.
#[cfg(feature = "internals")]
pub fn force_cache_bytes(bytes: [usize; 3]) {
    CACHE_BYTES.iter().zip(bytes).for_each(|(known, bytes)| known.store(bytes, Relaxed));
}

/// Reads a cache's size from `/sys`. It allocates nothing, as a kernel's first call may come here
/// with the heap exhausted.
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
