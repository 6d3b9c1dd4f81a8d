//! Signed apt and dnf repositories, and the records of a release.
