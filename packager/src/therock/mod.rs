//! TheRock's artifacts, tarballs and native packages.
