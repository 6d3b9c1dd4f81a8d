//! The roots that scenarios start from.
//!
//! A root begins at an [`origin`], and grows by cached stages: the base, then any tools, then exactly what
//! the resolver takes from the distribution for the packages at hand. Downloading and installing are separate
//! sessions, so no package's script ever has the network, and a scenario only installs what is under test.

mod base;
mod needs;
mod repos;
mod site;
mod stand_in;
mod supply;

pub use base::{Base, LaidBase};
pub use needs::{Install, Needs};
pub use repos::{Repo, Shelf};
pub use site::{Site, Surroundings};
