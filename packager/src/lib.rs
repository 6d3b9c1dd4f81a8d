//! Turns CMake source trees, or install trees, into ROCm packages that are proven to install.
//!
//! Data flows one way: [`manifest`] → [`build`] → [`plan`] → [`pack`] → [`verify`]. The plan is a value in
//! the terms of [`model`], and only [`cli`] prints. `docs/architecture.md` has the reasons.

pub mod build;
pub mod check;
pub mod cli;
pub mod error;
pub mod event;
pub mod formats;
pub mod generate;
pub mod gpus;
pub mod index;
pub mod init;
mod install_tree;
pub mod interrupt;
mod json;
pub mod lock;
pub mod manifest;
pub mod model;
pub mod pack;
pub mod payload;
pub mod plan;
pub mod process;
pub mod repo;
pub mod report;
pub mod save;
mod text_file;
pub mod therock;
pub mod verify;
