//! Findings and repairs.
