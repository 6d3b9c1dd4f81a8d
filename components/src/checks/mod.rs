//! A table of small named checks on a set of packages.
