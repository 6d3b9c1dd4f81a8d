//! The job limit, which the steps of all projects share. It is a GNU make jobserver: a named pipe that holds one
//! byte for each job that may start. A build tool that joins it gains the cores that other projects free.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use anyhow::Result;
use rocpack_core::interrupt;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{CWD, Mode, OFlags};

/// The least that a pipe holds.
const MOST_JOBS: usize = 4096;
const POLL: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };

pub struct Jobserver {
    path: PathBuf,
    pipe: File,
    total: usize,
    running_steps: AtomicUsize,
    /// Held while waiting, so that small steps cannot starve a large one.
    queue: Mutex<()>,
}

/// Jobs that one step may run. They go back when it is dropped.
pub struct Tokens<'a> {
    server: &'a Jobserver,
    pub count: usize,
}

impl Jobserver {
    pub fn new(path: PathBuf, total: usize) -> Result<Self> {
        let _ = std::fs::remove_file(&path);
        rustix::fs::mkfifoat(CWD, &path, Mode::RUSR | Mode::WUSR)?;
        let flags = OFlags::RDWR | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let mut pipe = File::from(rustix::fs::open(&path, flags, Mode::empty())?);
        let total = total.min(MOST_JOBS);
        pipe.write_all(&vec![b'+'; total])?;
        Ok(Self { path, pipe, total, running_steps: AtomicUsize::new(0), queue: Mutex::new(()) })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Waits for nearly all that is `wanted`. A tool that cannot join the jobserver cannot be given more once it
    /// runs, so a long compilation that started on a small share would end later than one that waited.
    pub fn take(&self, wanted: usize) -> Result<Tokens<'_>> {
        let wanted = wanted.clamp(1, self.total);
        let _turn = self.queue.lock().expect("nothing panics under this lock");
        let mut count = 0;
        loop {
            let is_alone = self.running_steps.load(SeqCst) == 0;
            count += (&self.pipe).read(&mut vec![0; wanted - count]).unwrap_or(0);
            // With no step running, any token that is missing was lost by a tool that crashed.
            if is_alone || count >= wanted - wanted / 8 {
                self.running_steps.fetch_add(1, SeqCst);
                return Ok(Tokens { server: self, count: if is_alone { wanted } else { count } });
            }
            interrupt::check()?;
            let _ = poll(&mut [PollFd::new(&self.pipe, PollFlags::IN)], Some(&POLL));
        }
    }
}

impl Drop for Tokens<'_> {
    fn drop(&mut self) {
        // The pipe has room for them, since they came out of it.
        let _ = (&self.server.pipe).write_all(&vec![b'+'; self.count]);
        self.server.running_steps.fetch_sub(1, SeqCst);
    }
}

impl Drop for Jobserver {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}
