//! Runs tasks on as many threads as the number of jobs and the memory limit allow.

use std::sync::{Barrier, Mutex};

use anyhow::Result;
use bytesize::ByteSize;
use rocpack_core::error::Refusal;
use rocpack_core::event::{Observer, Progress};
use rocpack_core::{Diagnostic, codes, interrupt};

use super::store::Store;
use super::task::{Done, Task};

/// What the program takes before it has planned a file.
const BASE_MEMORY: u64 = 32 << 20;
/// What the plan, the digests, the package headers and the bill of materials take for each file.
const MEMORY_PER_FILE: u64 = 3 << 10;

/// Gives the results in the order of the tasks.
pub fn run(
    tasks: Vec<Task>,
    store: &Store,
    max_memory: Option<u64>,
    observer: &dyn Observer,
) -> Result<Vec<Done>> {
    let progress = Progress::new(tasks.iter().map(Task::size).sum(), observer);
    let affordable = max_memory.map(|limit| threads_within(limit, &tasks)).transpose()?;
    let threads = rayon::current_num_threads().min(affordable.unwrap_or(usize::MAX));
    // The work needs every thread of its pool, and one of the caller's may be waiting for this very call.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    pool.install(|| work(tasks, store, &progress))
}

fn threads_within(limit: u64, tasks: &[Task]) -> Result<usize> {
    let Some(each) = tasks.iter().map(Task::memory).max() else { return Ok(1) };
    let shared =
        BASE_MEMORY + tasks.iter().map(|task| task.blocks.len() as u64).sum::<u64>() * MEMORY_PER_FILE;
    if limit < shared + each {
        let needed = (shared + each).div_ceil(bytesize::MB);
        let cause = format!(
            "writing these packages takes {needed} MB of memory, and the limit is {}",
            ByteSize(limit).display().si()
        );
        return Err(Refusal::usage(Diagnostic::new(codes::MEMORY_LIMIT, cause)));
    }
    Ok(((limit - shared) / each) as usize)
}

/// Each worker takes the next task in order, so one that waits for its turn waits for a running task.
/// That also bounds memory: a worker holds one chunk. When the queue is empty, it helps the others.
fn work(tasks: Vec<Task>, store: &Store, progress: &Progress) -> Result<Vec<Done>> {
    let queue = Mutex::new(tasks.into_iter().enumerate());
    let queue = || queue.lock().expect("nothing panics under this lock");
    let next = || queue().next();
    // A thread that helped before it began would begin amid that job, and could wait there for the job's own task.
    let all_have_begun = Barrier::new(rayon::current_num_threads());
    let workers = rayon::broadcast(|_| {
        all_have_begun.wait();
        let (mut buffer, mut all_done) = (Vec::new(), Vec::new());
        while let Some((number, task)) = next() {
            let size = task.size();
            let done = interrupt::check().and_then(|()| task.run(&mut buffer, store));
            all_done.push((number, done.inspect_err(|_| queue().by_ref().for_each(drop))?));
            progress.advance(size);
        }
        Ok(all_done)
    });
    let mut done: Vec<_> = workers.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    done.sort_by_key(|(number, _)| *number);
    Ok(done.into_iter().map(|(_, done)| done).collect())
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::time::Duration;

    use super::*;

    #[test]
    fn it_ends_while_another_thread_of_the_caller_waits_for_it() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(None, folder.path()).unwrap();
        let (sender, receiver) = mpsc::channel();
        let receiver = Mutex::new(receiver);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        let succeeded = pool.broadcast(|thread| match thread.index() {
            0 => run(vec![], &store, None, &()).is_ok() && sender.send(()).is_ok(),
            _ => receiver.lock().unwrap().recv_timeout(Duration::from_secs(30)).is_ok(),
        });
        assert_eq!(succeeded, [true, true]);
    }
}
