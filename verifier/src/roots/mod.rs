//! The roots that scenarios start from.
//!
//! A root begins at an [`origin`], and grows by cached stages: the base, then any tools, then exactly what
//! the resolver takes from the distribution for the packages at hand. Downloading and installing are separate
//! sessions, so no package's script ever has the network, and a scenario only installs what is under test.

mod base;
mod environment;
mod provision;
mod repos;
mod requirements;
mod stand_in;

pub use base::{Base, UnpackedBase};
pub use environment::{Environment, Externals};
pub use repos::{LocalRepo, Repo};
pub use requirements::{Install, Requirements};
