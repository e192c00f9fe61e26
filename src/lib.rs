//! Least-norm interpolation.

pub mod solve;
