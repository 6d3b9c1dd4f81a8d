//! seccomp's user notifications, which stop a process at chosen system calls until its supervisor has seen them.
//! Unlike ptrace they leave debuggers and LeakSanitizer working, and cost nothing for the other calls.

#![allow(unsafe_code, reason = "no safe crate offers these calls without libseccomp")]

use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_JSET, BPF_K, BPF_LD, BPF_RET, BPF_W, sock_filter};

use super::calls::CALLS;

/// Offsets in the kernel's `seccomp_data`.
const NUMBER: u32 = 0;
const ARCHITECTURE: u32 = 4;
const FOURTH_ARGUMENT: u32 = if cfg!(target_endian = "little") { 40 } else { 44 };
/// A 32-bit program numbers its calls differently, and is left alone.
const AUDIT_ARCH_64BIT: u32 = 0x8000_0000;
/// From Linux 5.19: once a call is received, only a fatal signal interrupts it.
const WAIT_KILLABLE_RECV: libc::c_ulong = 1 << 5;
/// From Linux 6.6: both sides take turns on one core, which is several times faster.
const SET_FLAGS: libc::Ioctl = libc::_IOW::<u64>(b'!' as u32, 4);
const SYNC_WAKE_UP: libc::c_ulong = 1;

pub struct Listener(OwnedFd);

/// A process can have only one listener above it, and some container runtimes have taken that place.
pub fn is_available() -> bool {
    let system = rustix::system::uname();
    let release = system.release().to_string_lossy();
    let version: Vec<u32> = release.split(['.', '-']).take(2).flat_map(str::parse).collect();
    // Earlier kernels cannot let a call go on.
    let probe = || Listener::with(&[instruction(BPF_RET | BPF_K, libc::SECCOMP_RET_ALLOW, 0, 0)]).is_ok();
    version >= vec![5, 5] && std::thread::spawn(probe).join().unwrap_or(false)
}

impl Listener {
    /// Watches this thread and all that it starts.
    pub fn install(watches_connections: bool) -> io::Result<Self> {
        let connect = watches_connections.then_some(libc::SYS_connect);
        let calls: Vec<_> = CALLS.iter().map(|(number, ..)| *number).chain(connect).collect();
        let count = calls.len() as u8;
        let mut program = vec![
            instruction(BPF_LD | BPF_W | BPF_ABS, ARCHITECTURE, 0, 0),
            instruction(BPF_JMP | BPF_JSET | BPF_K, AUDIT_ARCH_64BIT, 0, count + 4),
            instruction(BPF_LD | BPF_W | BPF_ABS, NUMBER, 0, 0),
            // Some versions of glibc spell `fstat` as this call with an empty path.
            instruction(BPF_JMP | BPF_JEQ | BPF_K, libc::SYS_newfstatat as u32, 0, 2),
            instruction(BPF_LD | BPF_W | BPF_ABS, FOURTH_ARGUMENT, 0, 0),
            instruction(BPF_JMP | BPF_JSET | BPF_K, libc::AT_EMPTY_PATH as u32, count, count + 1),
        ];
        for (call, to_last) in calls.iter().zip((1..=count).rev()) {
            program.push(instruction(BPF_JMP | BPF_JEQ | BPF_K, *call as u32, to_last, 0));
        }
        program.push(instruction(BPF_RET | BPF_K, libc::SECCOMP_RET_ALLOW, 0, 0));
        program.push(instruction(BPF_RET | BPF_K, libc::SECCOMP_RET_USER_NOTIF, 0, 0));
        Self::with(&program)
    }

    fn with(program: &[sock_filter]) -> io::Result<Self> {
        rustix::thread::set_no_new_privs(true)?;
        let filter = libc::sock_fprog { len: program.len() as u16, filter: program.as_ptr().cast_mut() };
        // Without SPEC_ALLOW, kernels before 5.16 slow every filtered process down with Spectre mitigations.
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
        // SAFETY: `filter` describes `program`, and the kernel only reads both.
        let install = |flags: libc::c_ulong| unsafe {
            libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &filter)
        };
        let descriptor = [flags | WAIT_KILLABLE_RECV, flags]
            .into_iter()
            .map(install)
            .find(|result: &libc::c_long| *result >= 0);
        let descriptor = descriptor.ok_or_else(io::Error::last_os_error)? as i32;
        // SAFETY: the descriptor is new and ours, and this request takes a number. It may fail without harm.
        unsafe {
            libc::ioctl(descriptor, SET_FLAGS, SYNC_WAKE_UP);
            Ok(Self(OwnedFd::from_raw_fd(descriptor)))
        }
    }

    /// Waits for a call. There is none if its process has gone meanwhile, or if a signal has come.
    pub fn receive(&self) -> Option<libc::seccomp_notif> {
        // SAFETY: the structure is plain numbers, which the kernel wants zeroed and then fills in.
        unsafe {
            let mut call: libc::seccomp_notif = std::mem::zeroed();
            (libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) == 0).then_some(call)
        }
    }

    /// Lets the call go on, or has it fail with `error`.
    pub fn answer(&self, call: &libc::seccomp_notif, error: Option<i32>) {
        let flags = if error.is_none() { libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32 } else { 0 };
        let answer = libc::seccomp_notif_resp { id: call.id, val: 0, error: -error.unwrap_or(0), flags };
        // SAFETY: the kernel only reads `answer`. It fails only if the process no longer waits.
        unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &answer) };
    }
}

/// Reads another process's memory, as far as it is mapped.
pub fn read_memory(pid: u32, address: u64, buffer: &mut [u8]) -> io::Result<usize> {
    let local = libc::iovec { iov_base: buffer.as_mut_ptr().cast(), iov_len: buffer.len() };
    let remote = libc::iovec { iov_base: address as *mut _, iov_len: buffer.len() };
    // SAFETY: `local` describes `buffer`, and `remote` is never dereferenced in this process.
    let count = unsafe { libc::process_vm_readv(pid as i32, &local, 1, &remote, 1, 0) };
    usize::try_from(count).map_err(|_| io::Error::last_os_error())
}

/// It is zero for a group that was made outside the namespace, which rustix does not allow for.
pub fn process_group(pid: u32) -> Option<u32> {
    // SAFETY: the call takes and gives only numbers.
    unsafe { libc::getpgid(pid as i32) }.try_into().ok()
}

fn instruction(code: u32, operand: u32, skip_if_true: u8, skip_if_false: u8) -> sock_filter {
    sock_filter { code: code as u16, jt: skip_if_true, jf: skip_if_false, k: operand }
}
