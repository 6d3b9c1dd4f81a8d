//! Projects that nobody here wrote, from Debian's sources to verified packages. docs/gallery.md has the table.
//!
//! `make test` runs those named `quick_*`, and `make gallery` all of them.

mod differences;
mod facts;
mod others;
mod release;
mod rocm;
