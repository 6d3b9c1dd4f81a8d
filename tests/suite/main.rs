//! End-to-end tests: the `rocpack` binary is run as a user runs it, and the real tools judge its output.
//!
//! They are one program, which links once. Tests named `slow_*` run only in `make test-slow`.

mod building;
mod checking;
mod examples;
mod gallery;
mod gpu;
mod manual;
mod planning;
mod reading;
mod reporting;
mod signing;
mod support;
mod therock;
mod verifying;
mod wheels;
mod writing;
