//! Manifests, CMake builds, bases, variants and ctest.
