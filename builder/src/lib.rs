//! From source trees to staged install trees: a [`manifest`] says what to [`build`] with CMake, on this machine or
//! in a [`clean_room`], and [`init`] writes a first manifest for a project.

pub mod build;
pub mod clean_room;
pub mod init;
pub mod manifest;
