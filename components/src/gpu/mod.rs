//! GPU targets, and the GPU code that files hold.
