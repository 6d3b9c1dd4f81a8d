//! Decides which file goes in which package, with what edits and relations. What can be refused is refused here.

mod distro;
mod input;
mod keys;

pub use distro::{Distro, DistroFacts, Flavor};
pub use input::{Base, Input, Project, Stage};
pub use keys::*;
