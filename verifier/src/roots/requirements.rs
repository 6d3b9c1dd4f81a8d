//! What a scenario needs of its root.

use super::LocalRepo;
use crate::packages::Packages;

#[derive(Clone, Default)]
pub struct Requirements {
    /// Compilers, CMake, pkg-config and environment modules. They bring libraries that would hide a
    /// forgotten dependency, so nothing that looks for one asks for them.
    pub tools: bool,
    /// Of the distribution.
    pub packages: Vec<String>,
    pub pip: Vec<String>,
    pub installs: Vec<Install>,
}

/// Packages that will be installed, whose own needs the root must meet.
#[derive(Clone)]
pub struct Install {
    pub repo: LocalRepo,
    pub wanted: Packages,
    pub closure: Packages,
}
