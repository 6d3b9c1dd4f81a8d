//! The split, run paths, dependencies and the life cycle of packages.
