//! The roots that scenarios start from.
//!
//! A root begins at an [`origin`], and grows by cached stages: the base, then any tools, then exactly what
//! the resolver takes from the distribution for the packages at hand. Downloading and installing are separate
//! sessions, so no package's script ever has the network, and a scenario only installs what is under test.

mod base;
mod manager;
mod needs;
mod origin;
mod repos;
mod site;
mod stage;
mod stand_in;
mod supply;

pub use base::{Base, LaidBase};
pub use manager::Manager;
pub use needs::{Install, Needs};
pub use origin::{Origin, Source, host_distro};
pub use repos::{Repo, Shelf};
pub use site::{Site, Surroundings};
pub use stage::Unsupplied;
