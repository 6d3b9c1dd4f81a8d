//! Decides which file goes in which package, with what edits and relations. What can be refused is refused here.

mod input;

pub use input::{Base, Input, PackageSpec, Project, ProjectSpec, Settings, Stage};
