//! The roots that scenarios start from.
//!
//! A root begins as a system, and grows by cached layers: any tools, the base, and then exactly what the resolver
//! takes from the distribution for the packages at hand. So a scenario installs only what is under test.

mod base;
mod environment;
mod provision;
mod repos;
mod requirements;
pub mod stand_in;
mod venv;

pub use base::{Base, UnpackedBase};
pub use environment::{Environment, Externals};
pub use repos::{LocalRepo, Location, Repo};
pub use requirements::{Install, Requirements};
pub use venv::VENV;
