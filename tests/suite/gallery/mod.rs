//! Projects that nobody here wrote, from Debian's sources to verified packages. docs/gallery.md has the table.
//!
//! `make test` runs those named `quick_*`. The others need more packages and more time, and run in `make gallery`.

mod differences;
mod facts;
mod false_alarms;
mod misses;
mod others;
mod release;
mod rocm;
mod sample;
