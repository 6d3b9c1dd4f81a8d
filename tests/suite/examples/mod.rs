//! The examples and the embedded manifests.
