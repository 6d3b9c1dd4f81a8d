//! The job limit, which the steps of all projects share.

use std::sync::{Condvar, Mutex};

const POISON: &str = "nothing panics under this lock";

/// A step holds as many slots as it can keep busy.
pub struct Slots {
    total: usize,
    free: Mutex<usize>,
    freed: Condvar,
    /// Held while waiting, so that small steps cannot starve a large one.
    queue: Mutex<()>,
}

pub struct Held<'a> {
    slots: &'a Slots,
    pub count: usize,
}

impl Slots {
    pub fn new(total: usize) -> Self {
        Self { total, free: Mutex::new(total), freed: Condvar::new(), queue: Mutex::new(()) }
    }

    /// Waits for nearly all that is `wanted`: a build tool cannot be given more once it runs, so a long
    /// compilation that started on a small share would end later than one that waited.
    pub fn take(&self, wanted: usize) -> Held<'_> {
        let wanted = wanted.clamp(1, self.total);
        let _turn = self.queue.lock().expect(POISON);
        let free = self.free.lock().expect(POISON);
        let mut free = self.freed.wait_while(free, |free| *free < wanted - wanted / 8).expect(POISON);
        let count = wanted.min(*free);
        *free -= count;
        Held { slots: self, count }
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        *self.slots.free.lock().expect(POISON) += self.count;
        self.slots.freed.notify_all();
    }
}
