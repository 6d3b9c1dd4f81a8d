//! Describes and compares packages and releases.
