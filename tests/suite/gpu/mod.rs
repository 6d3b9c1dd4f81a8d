//! GPU targets, judged by clang's own tools.
