//! The readers, on packages that dpkg-deb, rpmbuild, tar and CPack have written, and on damaged ones.

mod damaged;
mod foreign;
pub mod samples;
mod unpacking;
