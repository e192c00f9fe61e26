//! A parsed formula and its value.

use crate::audit::Inputs;

pub(super) type Operator = fn(f64, f64) -> f64;

#[derive(Clone, Debug)]
pub(super) enum Tree {
    Number(f64),
    Variable(fn(&Inputs) -> f64),
    Function(fn(f64) -> f64, Box<Tree>),
    /// Operators applied from left to right. A list, so that a long sum is not a deep tree.
    Fold(Box<Tree>, Vec<(Operator, Tree)>),
    /// `a < b < c` is 1 if both comparisons are, and otherwise 0.
    Comparisons(Box<Tree>, Vec<(Operator, Tree)>),
    If(Box<[Tree; 3]>),
}

impl Tree {
    pub fn value(&self, inputs: &Inputs) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Variable(read) => read(inputs),
            Self::Function(function, argument) => function(argument.value(inputs)),
            Self::Fold(first, rest) => (rest.iter())
                .fold(first.value(inputs), |left, (op, right)| {
                    apply(*op, left, right.value(inputs))
                }),
            Self::Comparisons(first, rest) => {
                let mut left = first.value(inputs);
                let holds = rest.iter().map(|(op, right)| {
                    let right = right.value(inputs);
                    apply(*op, std::mem::replace(&mut left, right), right)
                });
                holds.product()
            }
            Self::If(parts) => match parts[0].value(inputs) {
                undefined if undefined.is_nan() => undefined,
                0.0 => parts[2].value(inputs),
                _ => parts[1].value(inputs),
            },
        }
    }
}

/// `min`, `max`, `^` and comparisons would each hide an undefined operand.
fn apply(operator: Operator, left: f64, right: f64) -> f64 {
    if left.is_nan() || right.is_nan() { f64::NAN } else { operator(left, right) }
}
