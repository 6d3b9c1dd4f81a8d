//! Compressed payloads.
