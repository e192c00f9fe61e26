//! Five bounds that show the ways in which a bound can fail.

/// A bound with a name.
#[derive(Clone, Copy, Debug)]
pub struct NamedBound {
    /// Its name on the command line.
    pub name: &'static str,
    /// Its text, which parses as a [`Formula`](super::Formula).
    pub formula: &'static str,
    /// Whether it is proved valid. The others are illustrations, and nobody's published bound.
    pub proved: bool,
    /// What it shows.
    pub note: &'static str,
}

macro_rules! tight {
    () => {
        "((1 + 2*sqrt(ln(1/delta)) + 2*ln(1/delta))/n + 2*n/d)/81"
    };
}

/// The named bounds. Their constants are those of the default model.
pub const CATALOGUE: [NamedBound; 5] = [
    NamedBound {
        name: "safe",
        formula: "1 + norm^2",
        proved: true,
        note: "valid for every mean-zero unit-scale law, and loose",
    },
    NamedBound {
        name: "tight",
        formula: tight!(),
        proved: false,
        note: "follows the true risk on P_n, so it fails on Q_n",
    },
    NamedBound {
        name: "root-n",
        formula: "sqrt(ln(1/delta)/n)",
        proved: false,
        note: "the classical rate; Q_n refutes it only at large n",
    },
    NamedBound {
        name: "inverse-log",
        formula: "1/ln(n)",
        proved: false,
        note: "falls too slowly for Q_n to refute by n = 1e9, and is loose",
    },
    NamedBound {
        name: "switch",
        // 0.834461035798/81 is σ²m₁.
        formula: concat!("if(norm^2 > 0.85*0.834461035798/81*n*d, ", tight!(), ", 1 + norm^2)"),
        proved: false,
        note: "reads the number of distinct points off the norm, so it is not antimonotonic",
    },
];

impl NamedBound {
    /// The bound of the catalogue with this name, in any letter case.
    pub fn find(name: &str) -> Option<Self> {
        CATALOGUE.into_iter().find(|bound| bound.name.eq_ignore_ascii_case(name.trim()))
    }
}
