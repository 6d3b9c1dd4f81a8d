//! Turns a command's system calls into entries of its trace. It watches for accidents, and is no defence against a
//! program that means to deceive it.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::net::IpAddr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use libc::seccomp_notif as Call;
use rocpack_core::Fingerprint;

use super::calls::{CALLS, Effect};
use super::seccomp::{Listener, process_group, read_memory};
use super::trace::{Access, Recorder};

/// Every dynamically linked program opens it as it starts.
const LOADER_CACHE: &[u8] = b"/etc/ld.so.cache";

pub struct Tracer {
    recorder: Arc<Recorder>,
    seen: HashSet<Fingerprint>,
    /// Where Ninja runs, if it does.
    build_folder: Option<PathBuf>,
    /// Ninja gives each command a process group. These are those of CMake's compile and link rules.
    rule_groups: HashSet<u32>,
}

impl Tracer {
    pub fn new(recorder: Arc<Recorder>, build_folder: Option<PathBuf>) -> Self {
        Self { recorder, seen: HashSet::new(), build_folder, rule_groups: HashSet::new() }
    }

    pub fn serve(mut self, listener: &Listener) -> ! {
        loop {
            let Some(call) = listener.receive() else { continue };
            let number = libc::c_long::from(call.data.nr);
            for &(_, position, is_relative, effect) in CALLS.iter().filter(|row| row.0 == number) {
                self.inspect(&call, position, is_relative, effect);
            }
            let is_refused =
                number == libc::SYS_connect && peer(&call).is_some_and(|peer| !peer.is_loopback());
            listener.answer(&call, is_refused.then_some(libc::ENETUNREACH));
        }
    }

    fn inspect(&mut self, call: &Call, position: usize, is_relative: bool, effect: Effect) -> Option<()> {
        let arguments = call.data.args;
        let name = self.text_at(call.pid, arguments[position]).filter(|name| !name.is_empty())?;
        if name == LOADER_CACHE {
            self.note_start(call.pid);
        }
        let mut path = PathBuf::from(OsStr::from_bytes(&name));
        if path.is_relative() {
            let folder = match is_relative.then(|| arguments[position - 1] as i32) {
                None | Some(libc::AT_FDCWD) => format!("/proc/{}/cwd", call.pid),
                Some(descriptor) => format!("/proc/{}/fd/{descriptor}", call.pid),
            };
            path = std::fs::read_link(folder).ok()?.join(path);
        }
        let flags = arguments[position + 1] as i32;
        let effect = match effect {
            Effect::Open if flags & libc::O_PATH != 0 || flags & libc::O_TMPFILE == libc::O_TMPFILE => {
                Effect::LookUp
            }
            Effect::Open if flags & (libc::O_ACCMODE | libc::O_CREAT | libc::O_TRUNC) != 0 => Effect::Write,
            Effect::Open => Effect::Read,
            effect => effect,
        };
        let is_by_rule = effect != Effect::LookUp
            && !self.rule_groups.is_empty()
            && process_group(call.pid).is_some_and(|group| self.rule_groups.contains(&group));
        self.record(&path, effect, is_by_rule);
        Some(())
    }

    fn record(&mut self, path: &Path, effect: Effect, is_by_rule: bool) {
        let is_new = self.seen.insert(Fingerprint::of(&(path.as_os_str(), effect, is_by_rule)));
        if !is_new || ["/proc", "/sys", "/dev"].iter().any(|kernel| path.starts_with(kernel)) {
            return;
        }
        let access = match effect {
            Effect::LookUp => Access::LookedUp,
            Effect::MakeFolder if path.symlink_metadata().is_ok() => Access::LookedUp,
            Effect::Remove if path.symlink_metadata().is_err() => Access::LookedUp,
            Effect::Execute => Access::Executed,
            // Ninja knows the headers that a compiler found, but not those that it only looked for.
            Effect::Read | Effect::Open if is_by_rule && !path.exists() => Access::LookedUp,
            Effect::Read | Effect::Open if is_by_rule => Access::Compiled,
            Effect::Read | Effect::Open => Access::Read,
            Effect::Write => return self.recorder.write(&real(path), is_by_rule),
            Effect::MakeFolder | Effect::Remove | Effect::Replace => {
                let in_real_folder =
                    path.parent().zip(path.file_name()).map(|(folder, name)| real(folder).join(name));
                return self.recorder.write(&in_real_folder.unwrap_or_else(|| real(path)), is_by_rule);
            }
        };
        // The path as it was asked for shows a link that is redirected, and the real one shows whose file it is.
        let asked = without_dots(path);
        self.recorder.access(access, &asked);
        if access != Access::LookedUp
            && let Some(real) = path.canonicalize().ok().filter(|real| *real != asked)
        {
            self.recorder.access(access, &real);
        }
    }

    /// Records a script's interpreter, which the kernel opens unseen, and sorts Ninja's commands. CMake's custom
    /// commands all begin with `cd`, and those of a nested build run in another folder.
    fn note_start(&mut self, pid: u32) -> Option<()> {
        let link = |name| std::fs::read_link(format!("/proc/{pid}/{name}")).ok();
        self.record(&link("exe")?, Effect::Execute, false);
        let folder = self.build_folder.as_ref()?;
        let leader = process_group(pid).filter(|&group| group == pid)?;
        let words = std::fs::read(format!("/proc/{pid}/cmdline")).ok()?;
        match !words.strip_prefix(b"/bin/sh\0-c\0")?.starts_with(b"cd ") && link("cwd")? == *folder {
            true => self.rule_groups.insert(leader),
            false => self.rule_groups.remove(&leader),
        };
        Some(())
    }

    fn text_at(&self, pid: u32, address: u64) -> Option<Vec<u8>> {
        // Nearly every path is short.
        for size in [256, libc::PATH_MAX as usize] {
            let mut buffer = vec![0; size];
            match read_memory(pid, address, &mut buffer) {
                Ok(count) => buffer.truncate(count),
                // The process has gone, or its call is going to fail.
                Err(error) if matches!(error.raw_os_error(), Some(libc::ESRCH | libc::EFAULT)) => {
                    return None;
                }
                Err(_) => {
                    self.recorder.gap();
                    return None;
                }
            }
            if let Some(end) = buffer.iter().position(|&byte| byte == 0) {
                buffer.truncate(end);
                return Some(buffer);
            }
        }
        None
    }
}

/// The Internet address that `connect` is given.
fn peer(call: &Call) -> Option<IpAddr> {
    let mut address = [0; 24];
    read_memory(call.pid, call.data.args[1], &mut address).ok()?;
    match i32::from(u16::from_ne_bytes(*address.first_chunk()?)) {
        libc::AF_INET => Some(IpAddr::from(*address[4..].first_chunk::<4>()?)),
        libc::AF_INET6 => Some(IpAddr::from(*address[8..].first_chunk::<16>()?).to_canonical()),
        _ => None,
    }
}

/// Resolves the part of `path` that exists.
pub(super) fn real(path: &Path) -> PathBuf {
    let resolve = |head: &Path| Some(head.canonicalize().ok()?.join(path.strip_prefix(head).ok()?));
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.to_owned()).components().collect()
}

/// Resolves `path` up to its last `..`.
fn without_dots(path: &Path) -> PathBuf {
    let head = path.ancestors().find(|head| head.components().next_back() == Some(Component::ParentDir));
    let resolved = head.and_then(|head| Some(head.canonicalize().ok()?.join(path.strip_prefix(head).ok()?)));
    resolved.as_deref().unwrap_or(path).components().collect()
}
