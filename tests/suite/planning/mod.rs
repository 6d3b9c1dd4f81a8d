//! The planner's decisions, as apt, dpkg, dnf, rpm, gdb and the loader see them.

mod base;
mod copies;
mod debug;
mod dependencies;
mod distros;
mod files;
mod lab;
mod lifecycle;
mod linters;
mod metadata;
mod python;
mod real_systems;
mod rocm_version;
mod run_paths;
mod same_libraries;
mod splitting;
mod upgrades;
