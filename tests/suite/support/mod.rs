//! What every test needs: a scratch folder, and commands whose failure explains itself.

mod command;
pub mod generated;
pub mod kill;
mod root;
mod scratch;

pub use command::{Outcome, Run};
pub use root::Root;
pub use scratch::Scratch;

/// A path in the checkout.
pub fn checkout(path: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}
