//! The planner's decisions, as apt, dpkg, dnf, rpm, gdb and the loader see them.

mod base;
mod beside_rocm;
mod changelogs;
mod copies;
mod debug;
mod dependencies;
mod distros;
mod files;
mod lab;
mod lifecycle;
mod linters;
mod metadata;
mod previous;
mod python;
mod random_upgrades;
mod real_systems;
mod rocm_version;
mod run_paths;
mod same_libraries;
mod splitting;
mod upgrades;
