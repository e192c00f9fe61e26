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
    // Someone who types "Lemma 7" is shown the claims that come from it.
    let unlike = |entry: &Entry| {
        let like = |name: &str| strsim::jaro_winkler(&wanted, &name.to_lowercase());
        -like(entry.about.id).max(like(entry.about.source))
    };
    let mut entries = registry();
    entries.sort_by(|a, b| unlike(a).total_cmp(&unlike(b)));
    let nearest = entries.iter().take(3).map(|entry| entry.about.id).collect();
    let found = entries.into_iter().find(|entry| entry.about.id == wanted);
    found.ok_or_else(|| UnknownClaim { id: id.into(), nearest })
}
