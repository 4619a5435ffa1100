//! Facts about the machine. They are read on request, most from Linux's `/proc` and `/sys`; where
//! those are missing, each has a stated default.

use std::collections::HashSet;
use std::fs::read_to_string;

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

/// The CPU that runs the calling thread, if the system tells. This takes a few nanoseconds.
pub fn current_cpu() -> Option<usize> {
    #[cfg(target_os = "linux")]
    // SAFETY: `sched_getcpu` has no precondition.
    return unsafe { libc::sched_getcpu() }.try_into().ok();
    #[cfg(not(target_os = "linux"))]
    None
}

/// The calling core's frequency in hertz, or 0 if unknown.
pub fn frequency() -> u64 {
    let core = current_cpu().unwrap_or(0);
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
