//! The four writers and the output folder.
