//! Strategies and reference computations that several claims share.

pub mod bounds;
pub mod fits;
pub mod integer_sample;
pub mod models;
pub mod ways_out;
