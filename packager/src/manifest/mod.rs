//! The manifest as written, and resolved into concrete values.
