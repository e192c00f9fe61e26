//! The methods, each named after its mathematics. `fit` puts them in order.

mod basis;
pub mod cholesky;
mod cut;
pub mod exact;
pub mod lu;
mod product;
mod revealed;
mod span;

pub use {basis::Basis, cut::Cut, product::Product, revealed::Revealed, span::pivots};
