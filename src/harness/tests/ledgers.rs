//! What each claim computes on one seed, and the models that it admits.
//!
//! A check that computes less, or something else, mostly still passes, and may still catch its twins.
//! But its numbers move. So these snapshots only show a change; whether it is right is for review.

use crate::claims::{find, on_model, registry, takes_model};
use crate::harness::comparison::Gap;
use crate::harness::ledger::{self, rounded};
use crate::harness::{Entry, Outcome};
use crate::model::{Model, Parameters};
use crate::seed::Seed;

const SEED: Seed = Seed(0);
/// A ledger needs the same arithmetic as a real run, but not its power.
const COARSE: Gap = Gap::AtLeast(0.3);
/// Enough for a claim that samples to take each branch of its check.
const FEWEST_CASES: u32 = 24;
/// Which samples these solvers decline is up to their last bits.
const MAY_DECLINE: [&str; 5] = ["(cholesky)", "(qr)", "(lsqr)", "(gradient-descent)", "(nalgebra)"];

/// The ledger of one thread sees every draw only if there is no other.
fn on_one_thread(lines: impl FnOnce() -> Vec<String> + Send) -> String {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(lines).join("\n")
}

fn snapshot(name: &str, text: String) {
    insta::with_settings!(
        { snapshot_path => "../../../snapshots/ledgers", prepend_module_to_snapshot => false, omit_expression => true },
        { insta::assert_snapshot!(name, text) }
    );
}

fn indented(lines: Vec<String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("  {line}"))
}

/// A digest of every field of many cases, with their numbers to six digits.
fn digest_of_cases(entry: &Entry) -> String {
    let cases = String::from_iter((0..8).flat_map(|seed| entry.listed(Seed(seed), 25)));
    let words = cases.split(|it: char| !it.is_alphanumeric() && !"-.".contains(it));
    let digest = words.fold(SEED, |digest, word| match word.parse() {
        Ok(number) if word.contains(['.', 'e']) => digest.label(&rounded(number, 5)),
        _ => digest.label(word),
    });
    ledger::close();
    format!(
        "{} cases, {} fixed, digest {:08x}",
        entry.default_cases, entry.fixed_cases, digest.0 as u32
    )
}

fn ledger_of_cases(entry: &Entry, cases: u32) -> Vec<String> {
    let mut entry = entry.clone();
    entry.cases = cases;
    let outcome = Outcome::of(&entry, entry.run_cases(SEED, cases, COARSE, &|| ()), Vec::new());
    assert!(outcome.case.is_none(), "{outcome:?}");
    let mut lines = ledger::close();
    lines.retain(|line| !MAY_DECLINE.iter().any(|solver| line.contains(solver)));
    [outcome.finding].into_iter().chain(indented(lines)).collect()
}

fn snapshot_ledger(entry: &Entry) {
    let text = on_one_thread(|| {
        // Some cases of all-bounds take millions of trials at any gap.
        let is_cheap = !entry.plan.is_empty() && entry.about.id != "all-bounds";
        let fewest = if is_cheap { FEWEST_CASES } else { 0 };
        let mut lines = vec![digest_of_cases(entry)];
        lines.extend(ledger_of_cases(entry, entry.default_cases.max(fewest)));
        for twin in 0..entry.twins.len() {
            lines.push(entry.run_twin(twin, SEED).name.into());
            lines.extend(indented(ledger::close()));
        }
        lines
    });
    snapshot(entry.about.id, text);
}

#[test]
fn what_the_even_claims_compute_is_on_record() {
    registry().iter().step_by(2).for_each(snapshot_ledger);
}

#[test]
fn what_the_odd_claims_compute_is_on_record() {
    registry().iter().skip(1).step_by(2).for_each(snapshot_ledger);
}

/// Every claim admits one of these. None of their numbers is a default by chance.
fn users_models() -> [(&'static str, Parameters, u64); 3] {
    let flat = Parameters { noise_variance: 0.3, b: 3, c: 0.4, ..Parameters::isotropic(0.002, 16) };
    let wide = Parameters { noise_variance: 0.3, ..Parameters::isotropic(1e-5, 5000) };
    let spiked = Parameters { head: vec![0.02], theta: Some(vec![0.6, 0.8]), ..wide };
    [
        ("flat", Parameters { theta: Some(vec![1.0]), ..flat }, 2),
        ("spiked", spiked, 420),
        ("the paper's", Parameters { theta: Some(vec![0.6, 0.8]), ..Parameters::default() }, 156),
    ]
}

/// Each way to move a model, by a factor.
type Move = fn(&mut Parameters, &mut u64, f64);
const MOVES: [(&str, Move); 8] = [
    ("n", |_, n, by| *n = (*n as f64 * by).ceil() as u64),
    ("d", |it, _, by| it.dim = it.dim.map(|dim| (dim as f64 * by).ceil() as u64)),
    ("head", |it, _, by| it.head.iter_mut().for_each(|value| *value *= by)),
    ("tail", |it, _, by| it.tail = it.tail.map(|tail| tail * by)),
    ("θ*", |it, _, by| it.theta.iter_mut().flatten().for_each(|entry| *entry *= by)),
    ("σ²", |it, _, by| it.noise_variance *= by),
    ("b", |it, _, by| it.b = (it.b as f64 * by).ceil() as u64),
    ("c", |it, _, by| it.c *= by),
];

/// The factors at which the reason to refuse a model changes as it moves to one side, with the reason.
fn edges(reason: impl Fn(f64) -> Option<String>, sign: f64) -> Vec<String> {
    let (mut edges, mut near) = (Vec::new(), 0.0);
    for far in [0.1, 1.1, 3.1, 6.1, 12.1, 24.1, 48.1].map(|log| sign * log) {
        let (before, Some(after)) = (reason(near), reason(far)) else { break };
        if before.as_ref() != Some(&after) {
            let mut past = far;
            for _ in 0..28 {
                let middle = f64::midpoint(near, past);
                *(if reason(middle) == before { &mut near } else { &mut past }) = middle;
            }
            edges.push(format!("×{}: {}", rounded(past.exp(), 5), reason(past).unwrap_or(after)));
        }
        near = far;
    }
    edges
}

fn admitted(entry: &Entry, model: &Model) -> Option<Entry> {
    on_model(entry, model).ok().flatten()
}

#[test]
fn where_each_claim_stops_admitting_a_model_is_on_record() {
    let mut lines = Vec::new();
    for entry in registry().iter().filter(|entry| takes_model(entry)) {
        let before = lines.len();
        for (name, parameters, n) in users_models() {
            let Some(own) = admitted(entry, &parameters.at(n).unwrap()) else { continue };
            lines.push(format!("{} on {name}: {}", entry.about.id, digest_of_cases(&own)));
            for (what, change) in MOVES {
                let reason = |log: f64| {
                    let (mut parameters, mut n) = (parameters.clone(), n);
                    change(&mut parameters, &mut n, log.exp());
                    let refusal = on_model(entry, &parameters.at(n).ok()?).err();
                    Some(refusal.map_or("admitted".into(), |it| it.hypothesis))
                };
                let edges = [-1.0, 1.0].map(|sign| edges(reason, sign)).concat();
                lines.extend((!edges.is_empty()).then(|| format!("  {what} {}", edges.join("; "))));
            }
        }
        assert!(lines.len() > before, "{} admits none of the models", entry.about.id);
    }
    snapshot("admission", lines.join("\n"));
}

/// These have a branch that their own cases do not take.
#[test]
fn what_is_computed_at_the_edge_of_a_branch_is_on_record() {
    let flat = |value, dim, n| Parameters::isotropic(value, dim).at(n).unwrap();
    let models = [
        ("isotropic-laws", flat(0.5, 16, 3)),
        ("isotropic-laws", flat(0.5, 17, 3)),
        ("no-small-bound", flat(1e-3, 50, 5)),
        ("no-small-bound", flat(1e-3, 51, 5)),
        ("benign-rate", Parameters::default().at(399_999_999).unwrap()),
        ("benign-rate", Parameters::default().at(400_000_000).unwrap()),
        ("theorem-2", Parameters::default().at(182).unwrap()),
        ("theorem-2", Parameters::default().at(210).unwrap()),
    ];
    let ledger = |(id, model): &(&str, Model)| {
        let entry = admitted(&find(id).unwrap(), model).expect(id);
        let title = format!("{id} at n = {}, d = {}", model.n(), model.spectrum().dim());
        [title].into_iter().chain(indented(ledger_of_cases(&entry, entry.default_cases)))
    };
    snapshot("branches", on_one_thread(|| models.iter().flat_map(ledger).collect()));
}
