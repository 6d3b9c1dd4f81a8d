//! Manifests and builds, on small C projects with the real CMake, compilers and sanitizers.

mod bad_manifests;
mod base;
mod dashboard;
mod doctor;
mod features;
mod fixture;
mod jobs;
mod logs;
mod manifests;
mod matrix;
mod packing;
mod reruns;
mod staging;
mod testing;
mod tools;
