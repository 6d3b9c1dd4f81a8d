//! The system calls that take a path, and what each does with it.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    LookUp,
    Read,
    Execute,
    /// Reads or writes, by the flags in the next argument.
    Open,
    /// Changes a file, or what a link leads to.
    Write,
    /// Changes nothing if the path exists.
    MakeFolder,
    /// Changes nothing unless the path exists.
    Remove,
    /// Puts another file or link at the path.
    Replace,
}

/// A call, the position of its path among its arguments, and whether a folder's descriptor comes just before that.
/// A call with two paths has two rows.
pub const CALLS: &[(libc::c_long, usize, bool, Effect)] = &[
    (libc::SYS_openat, 1, true, Effect::Open),
    // Its flags are in a structure. The few programs that use it do so to read.
    (libc::SYS_openat2, 1, true, Effect::Read),
    (libc::SYS_newfstatat, 1, true, Effect::LookUp),
    (libc::SYS_statx, 1, true, Effect::LookUp),
    (libc::SYS_faccessat, 1, true, Effect::LookUp),
    (libc::SYS_faccessat2, 1, true, Effect::LookUp),
    (libc::SYS_execve, 0, false, Effect::Execute),
    (libc::SYS_execveat, 1, true, Effect::Execute),
    (libc::SYS_mkdirat, 1, true, Effect::MakeFolder),
    (libc::SYS_unlinkat, 1, true, Effect::Remove),
    (libc::SYS_renameat, 1, true, Effect::Remove),
    (libc::SYS_renameat, 3, true, Effect::Replace),
    (libc::SYS_renameat2, 1, true, Effect::Remove),
    (libc::SYS_renameat2, 3, true, Effect::Replace),
    (libc::SYS_linkat, 1, true, Effect::Read),
    (libc::SYS_linkat, 3, true, Effect::Replace),
    (libc::SYS_symlinkat, 2, true, Effect::Replace),
    (libc::SYS_fchmodat, 1, true, Effect::Write),
    (libc::SYS_truncate, 0, false, Effect::Write),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, 0, false, Effect::Open),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_creat, 0, false, Effect::Write),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_stat, 0, false, Effect::LookUp),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_lstat, 0, false, Effect::LookUp),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_access, 0, false, Effect::LookUp),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_mkdir, 0, false, Effect::MakeFolder),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_rmdir, 0, false, Effect::Remove),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_unlink, 0, false, Effect::Remove),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_rename, 0, false, Effect::Remove),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_rename, 1, false, Effect::Replace),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_link, 0, false, Effect::Read),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_link, 1, false, Effect::Replace),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_symlink, 1, false, Effect::Replace),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chmod, 0, false, Effect::Write),
];
