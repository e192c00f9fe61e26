//! Least-norm solvers.
