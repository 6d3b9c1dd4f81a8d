//! Configures, compiles, tests and stages CMake projects.
