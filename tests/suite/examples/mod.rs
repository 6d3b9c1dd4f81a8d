//! Whole releases: the example projects, the embedded ROCm manifests, and projects with generated files.

mod generated;
mod googletest;
mod monorepo;
mod on_a_base;
mod profiler_stack;
mod rocm;
mod splitting;
