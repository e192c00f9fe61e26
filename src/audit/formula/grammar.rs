//! The grammar of formulas.
//!
//! ```text
//! formula = sum (comparison sum)*
//! sum     = product (("+" | "-") product)*
//! product = signed (("*" | "/") signed)*
//! signed  = ("+" | "-") signed | atom (("^" | "**") signed)?
//! atom    = number | variable | function "(" formula ("," formula)* ")" | "(" formula ")"
//! ```

use std::ops::{Add, Div, Mul, Neg, Sub};

use winnow::ascii::digit1;
use winnow::combinator::{alt, eof, opt};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{one_of, take_while};

use super::tree::{Operator, Tree};
use super::{Formula, FormulaError};

type Parsed<T = Tree> = Result<T, FormulaError>;
/// Each operator with its spellings, those pasted from a paper included. Longer ones come first.
type Operators = &'static [(&'static [&'static str], Operator)];

const MINUS: &[&str] = &["-", "−"];
const SUMS: Operators = &[(&["+"], f64::add), (MINUS, f64::sub)];
const PRODUCTS: Operators = &[(&["*", "×", "·"], f64::mul), (&["/"], f64::div)];
const COMPARISONS: Operators = &[
    (&["<=", "≤"], |a, b| (a <= b).into()),
    (&[">=", "≥"], |a, b| (a >= b).into()),
    (&["==", "="], |a, b| (a == b).into()),
    (&["!=", "≠"], |a, b| (a != b).into()),
    (&["<"], |a, b| (a < b).into()),
    (&[">"], |a, b| (a > b).into()),
];

pub(super) fn parse(text: &str) -> Parsed {
    let mut reader = Reader { text, rest: text.trim_start(), depth: 0 };
    let tree = reader.formula()?;
    reader.take(eof).map(|_| tree).ok_or_else(|| reader.after_operand("an operator"))
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    text: &'a str,
    /// What is left, from the start of the next token.
    rest: &'a str,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn formula(&mut self) -> Parsed {
        self.chain(COMPARISONS, Self::sum, Tree::Comparisons)
    }

    fn sum(&mut self) -> Parsed {
        self.chain(SUMS, Self::product, Tree::Fold)
    }

    fn product(&mut self) -> Parsed {
        self.chain(PRODUCTS, Self::signed, Tree::Fold)
    }

    /// Every recursion passes through here, so this is where depth is counted.
    fn signed(&mut self) -> Parsed {
        if self.depth > Formula::MAX_DEPTH {
            return Err(
                self.error(format!("a formula may nest at most {} deep", Formula::MAX_DEPTH))
            );
        }
        self.depth += 1;
        let tree = if self.symbol(MINUS) {
            Tree::Function(f64::neg, Box::new(self.signed()?))
        } else if self.symbol(&["+"]) {
            self.signed()?
        } else {
            match (self.atom()?, self.symbol(&["^", "**"])) {
                (base, true) => Tree::Fold(Box::new(base), vec![(f64::powf, self.signed()?)]),
                (base, false) => base,
            }
        };
        self.depth -= 1;
        Ok(tree)
    }

    fn atom(&mut self) -> Parsed {
        let start = *self;
        if let Some(number) = self.take(number) {
            Ok(Tree::Number(number))
        } else if self.symbol(&["("]) {
            let inner = self.formula()?;
            self.close("an operator or `)`").map(|()| inner)
        } else if let Some(name) = self.take(name) {
            self.named(name, start)
        } else {
            Err(self.error("expected a number, a name or `(`"))
        }
    }

    fn named(&mut self, name: &str, start: Self) -> Parsed {
        let function: fn(f64) -> f64 = match name.to_lowercase().as_str() {
            "norm" => return Ok(Tree::Variable(|at| at.norm)),
            "d" => return Ok(Tree::Variable(|at| at.d)),
            "n" => return Ok(Tree::Variable(|at| at.n)),
            "delta" | "δ" => return Ok(Tree::Variable(|at| at.delta)),
            "min" => return self.extremum(f64::min, name, start),
            "max" => return self.extremum(f64::max, name, start),
            "if" => {
                let parts = self.arguments(name)?.try_into().map(Tree::If);
                return parts
                    .map_err(|_| start.error("`if` takes 3 arguments: if(condition, a, b)"));
            }
            "sqrt" => f64::sqrt,
            "ln" | "log" => f64::ln,
            "exp" => f64::exp,
            "abs" => f64::abs,
            "floor" => f64::floor,
            _ => {
                return Err(start.error(format!(
                    "unknown name `{name}`; the variables are norm, d, n and delta, and the \
                     functions are sqrt, ln, log, exp, abs, floor, min, max and if"
                )));
            }
        };
        let [argument] = (self.arguments(name)?.try_into())
            .map_err(|_| start.error(format!("`{name}` takes 1 argument")))?;
        Ok(Tree::Function(function, Box::new(argument)))
    }

    fn extremum(&mut self, operator: Operator, name: &str, start: Self) -> Parsed {
        let mut arguments = self.arguments(name)?;
        let first = Box::new(arguments.remove(0));
        if arguments.is_empty() {
            return Err(start.error(format!("`{name}` takes 2 or more arguments")));
        }
        Ok(Tree::Fold(first, arguments.into_iter().map(|tree| (operator, tree)).collect()))
    }

    /// At least one argument, in brackets.
    fn arguments(&mut self, function: &str) -> Parsed<Vec<Tree>> {
        if !self.symbol(&["("]) {
            return Err(self.error(format!("expected `(` after `{function}`")));
        }
        let mut arguments = vec![self.formula()?];
        while self.symbol(&[","]) {
            arguments.push(self.formula()?);
        }
        self.close("an operator, `,` or `)`").map(|()| arguments)
    }

    fn chain(
        &mut self,
        operators: Operators,
        operand: fn(&mut Self) -> Parsed,
        node: fn(Box<Tree>, Vec<(Operator, Tree)>) -> Tree,
    ) -> Parsed {
        let (first, mut rest) = (operand(self)?, Vec::new());
        while let Some((_, operator)) = operators.iter().find(|(names, _)| self.symbol(names)) {
            rest.push((*operator, operand(self)?));
        }
        Ok(if rest.is_empty() { first } else { node(Box::new(first), rest) })
    }

    fn close(&mut self, expected: &str) -> Parsed<()> {
        if self.symbol(&[")"]) { Ok(()) } else { Err(self.after_operand(expected)) }
    }

    fn symbol(&mut self, spellings: &[&'static str]) -> bool {
        spellings.iter().any(|&spelling| self.take(spelling).is_some())
    }

    /// The next token if `token` matches it, and then the spaces after it.
    fn take<T>(&mut self, token: impl Parser<&'a str, T, EmptyError>) -> Option<T> {
        let found = opt(token).parse_next(&mut self.rest).ok()?;
        self.rest = self.rest.trim_start();
        found
    }

    fn after_operand(&self, expected: &str) -> FormulaError {
        let product = self.rest.starts_with(|next: char| next.is_alphanumeric() || next == '(');
        let hint = match self.rest.chars().next() {
            Some('²' | '³') => "; a power needs `^`, as in n^2",
            _ if product => "; a product needs `*`, as in 2*n",
            _ => "",
        };
        self.error(format!("expected {expected}{hint}"))
    }

    fn error(&self, problem: impl Into<String>) -> FormulaError {
        let read = &self.text[..self.text.len() - self.rest.len()];
        FormulaError { problem: problem.into(), column: read.chars().count() + 1 }
    }
}

fn name<'a>(input: &mut &'a str) -> Result<&'a str, EmptyError> {
    let rest = take_while(0.., |c: char| c.is_alphabetic() || c.is_ascii_digit() || c == '_');
    (one_of(char::is_alphabetic), rest).take().parse_next(input)
}

fn number(input: &mut &str) -> Result<f64, EmptyError> {
    let digits = || (digit1, take_while(0.., ('0'..='9', '_')));
    let mantissa = alt(((digits(), opt(('.', opt(digits())))).void(), ('.', digits()).void()));
    let exponent = opt((one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1));
    let value = |text: &str| text.replace('_', "").parse().ok();
    (mantissa, exponent).take().verify_map(value).parse_next(input)
}
