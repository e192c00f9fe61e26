//! Finds a claim by its id.

use super::registry;
use crate::harness::Entry;

/// An id that no claim has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no claim `{id}`; the nearest are {}", nearest.join(", "))]
pub struct UnknownClaim {
    /// The id that was asked for.
    pub id: String,
    /// The three ids most like it.
    pub nearest: Vec<&'static str>,
}

/// The claim with this id, in any letter case, and with `_` or `-`.
///
/// # Errors
/// If there is none.
pub fn find(id: &str) -> Result<Entry, UnknownClaim> {
    let wanted = id.trim().to_lowercase().replace('_', "-");
    let unlike = |entry: &Entry| 1.0 - strsim::jaro_winkler(&wanted, entry.about.id);
    let mut entries = registry();
    entries.sort_by(|a, b| unlike(a).total_cmp(&unlike(b)));
    let nearest = entries.iter().take(3).map(|entry| entry.about.id).collect();
    let found = entries.into_iter().find(|entry| entry.about.id == wanted);
    found.ok_or_else(|| UnknownClaim { id: id.into(), nearest })
}
