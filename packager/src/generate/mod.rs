//! CMake, pkg-config and environment files for projects that ship none.
