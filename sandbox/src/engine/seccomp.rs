//! A seccomp filter under which some system calls do nothing, and succeed.
//!
//! A sandbox without root has one user, so a change of owner would fail, and with it many a
//! distribution's own package. Flushing to disk only costs time in a root that is thrown away.
//!
//! It is assembled here because the filters of `seccompiler` kill a program of another architecture.

use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W, SECCOMP_RET_ALLOW, SECCOMP_RET_ERRNO};

const IGNORED: &[libc::c_long] = &[
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chown,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_lchown,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_sync_file_range,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_setgroups,
    libc::SYS_fsync,
    libc::SYS_fdatasync,
    libc::SYS_sync,
    libc::SYS_syncfs,
];

/// Offsets in the kernel's `seccomp_data`.
const NUMBER: u32 = 0;
const ARCHITECTURE: u32 = 4;
/// A 32-bit program numbers its calls differently, and is left alone.
const AUDIT_ARCH_64BIT: u32 = 0x8000_0000;

/// The filter as classic BPF, which is what `bwrap --seccomp` reads.
pub fn filter() -> Vec<u8> {
    let count = IGNORED.len() as u8;
    let mut program = vec![
        instruction(BPF_LD | BPF_W | BPF_ABS, ARCHITECTURE, 0, 0),
        instruction(BPF_JMP | libc::BPF_JSET | BPF_K, AUDIT_ARCH_64BIT, 0, count + 1),
        instruction(BPF_LD | BPF_W | BPF_ABS, NUMBER, 0, 0),
    ];
    for (call, to_last) in IGNORED.iter().zip((1..=count).rev()) {
        program.push(instruction(BPF_JMP | BPF_JEQ | BPF_K, *call as u32, to_last, 0));
    }
    program.push(instruction(BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0, 0));
    // The error number zero is success.
    program.push(instruction(BPF_RET | BPF_K, SECCOMP_RET_ERRNO, 0, 0));
    program.concat()
}

fn instruction(code: u32, operand: u32, skip_if_true: u8, skip_if_false: u8) -> Vec<u8> {
    [&(code as u16).to_ne_bytes()[..], &[skip_if_true, skip_if_false], &operand.to_ne_bytes()].concat()
}
