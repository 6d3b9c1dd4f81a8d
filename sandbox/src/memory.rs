//! How much a sandbox may write to memory, which is several times faster than writing to disk.

const ALWAYS_FITS: u64 = 256 << 20;
const CGROUP_LIMITS: [&str; 2] = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"];

/// Whether every job at once could install `bytes`, twice over as a reinstall does, in half of the free memory.
pub fn fits_in_memory(bytes: u64) -> bool {
    let jobs = rayon::current_num_threads() as u64;
    bytes <= ALWAYS_FITS || available().is_some_and(|available| bytes <= available / (4 * jobs))
}

fn available() -> Option<u64> {
    let info = std::fs::read_to_string("/proc/meminfo").ok()?;
    let kibibytes = info.lines().find_map(|line| line.strip_prefix("MemAvailable:")?.strip_suffix("kB"))?;
    let limits =
        CGROUP_LIMITS.iter().filter_map(|file| std::fs::read_to_string(file).ok()?.trim().parse().ok());
    limits.chain([kibibytes.trim().parse::<u64>().ok()? << 10]).min()
}
