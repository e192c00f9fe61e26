//! What every route computes with: matrices in memory, SIMD loops, factorisations and threads.

mod elimination;
mod householder;
mod matrix;
pub mod memory;
mod qr;
pub mod scan;
pub mod simd;
pub mod svd;
mod sweep;
pub mod threads;
mod triangle;
mod vector;

pub use {householder::*, matrix::*, qr::*, sweep::*, triangle::*, vector::*};
