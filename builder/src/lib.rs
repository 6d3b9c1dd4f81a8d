//! From source trees to staged install trees: a [`manifest`] says what to [`build`] with CMake, and [`init`]
//! writes a first manifest for a project.

pub mod build;
pub mod init;
pub mod manifest;
