//! Reads anybody's packages and archives.
