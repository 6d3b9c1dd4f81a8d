//! Signatures, repositories and release records.
