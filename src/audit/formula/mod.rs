//! Bounds written as text.

mod grammar;
mod tree;

use std::str::FromStr;

use super::{Bound, Inputs};

/// A formula in `norm`, `d`, `n` and `delta`.
///
/// It has `+ - * / ^` (or `**`), comparisons, `sqrt`, `ln`, `log` (natural), `exp`, `abs`, `floor`,
/// `min`, `max` and `if(condition, a, b)`. Spaces and letter case do not matter.
///
/// ```
/// use leastnorm::audit::{Bound, Formula, Inputs};
///
/// let at = Inputs { norm: 1.0, d: 81.0, n: 3.0, delta: 0.05 };
/// assert_eq!("2^3^2 + -n^2".parse::<Formula>()?.value(at), 503.0);
/// assert_eq!("2n".parse::<Formula>().unwrap_err().column, 2);
/// # Ok::<(), leastnorm::audit::FormulaError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Formula(tree::Tree);

impl Formula {
    /// The most characters that a formula may have.
    pub const MAX_LENGTH: usize = 1000;
    /// How deeply brackets, signs and powers may nest.
    pub const MAX_DEPTH: usize = 64;
}

/// What is wrong with a formula, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problem} (at character {column})")]
pub struct FormulaError {
    /// What is wrong.
    pub problem: String,
    /// The character at which it is, counted from 1.
    pub column: usize,
}

impl FromStr for Formula {
    type Err = FormulaError;

    fn from_str(text: &str) -> Result<Self, FormulaError> {
        if text.chars().nth(Self::MAX_LENGTH).is_some() {
            let problem = format!("a formula may have at most {} characters", Self::MAX_LENGTH);
            return Err(FormulaError { problem, column: Self::MAX_LENGTH + 1 });
        }
        grammar::parse(text).map(Self)
    }
}

impl Bound for Formula {
    fn value(&self, inputs: Inputs) -> f64 {
        self.0.value(&inputs)
    }
}
