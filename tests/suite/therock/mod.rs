//! TheRock's formats.
