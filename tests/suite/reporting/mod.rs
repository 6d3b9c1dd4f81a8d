//! Describing and comparing packages.
