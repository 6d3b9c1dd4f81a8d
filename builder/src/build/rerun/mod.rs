//! Decides what a rerun may skip. It must give what a clean run gives.
//!
//! Nothing is guessed about what CMake, a compiler or a test reads. Each step is traced, and it is done again when
//! its command, its environment, or any path that it has read or looked for differs.

mod inputs;
mod state;

pub use inputs::Inputs;
pub use state::{Staged, State, StepRecord};
