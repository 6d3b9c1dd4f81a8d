//! Manifests and builds, on small C projects with the real CMake, compilers and sanitizers.

mod bad_manifests;
mod base;
mod clean_room;
mod confinement;
mod dashboard;
mod doctor;
mod features;
mod fixture;
mod jobs;
mod logs;
mod manifests;
mod matrix;
mod packing;
mod random_edits;
mod reproducing;
mod reruns;
mod staging;
mod testing;
mod tools;
