//! What an audit found, as a table and in plain sentences.

use leastnorm::audit::{Attack, Audit, Formula, Looseness, NamedBound, Rung, Validity};
use serde::Serialize;

use super::{Table, count, rounded};

pub const KEY: &str = "The columns for Q_n, one for each c, and for the mixture give the fraction \
    of trials in which the bound failed: * refutes it, and ? is inconclusive. The floor is \
    σ² ln 2 / 8, the quantile is the (1−δ)-quantile of the true excess risk on P_n, and the rise is \
    the worst ratio of ε at two sizes up to a doubling apart.";

/// An audit, with the bound as the user gave it and the commands that replay it.
#[derive(Serialize)]
pub struct Audited {
    pub formula: String,
    #[serde(skip)]
    pub bound: Formula,
    #[serde(skip)]
    pub named: Option<NamedBound>,
    pub replay: String,
    /// Prints the trials of the strongest refutation on Q_n.
    pub witness: Option<String>,
    #[serde(flatten)]
    pub audit: Audit,
}

pub fn standing(bound: &NamedBound) -> String {
    format!("{}: {}", if bound.proved { "proved" } else { "an illustration" }, bound.note)
}

pub fn table(audit: &Audit) -> Table {
    let mut header = vec!["n".to_owned()];
    header.extend(audit.rungs[0].q.iter().map(|attack| format!("c={}", rounded(attack.c))));
    header.extend(["mixture", "Pr[ε>floor]", "ε/quantile", "rise"].map(String::from));
    let cell = |attack: &Attack| {
        let mark = match attack.verdict {
            Validity::Refuted => "*",
            Validity::Inconclusive => "?",
            Validity::NotRefuted => "",
        };
        format!("{:.3}{mark}", attack.violations.rate())
    };
    let row = |rung: &Rung| {
        let mut row = vec![count(rung.n)];
        row.extend(rung.q.iter().chain([&rung.mixture]).map(cell));
        let Looseness { above_floor, interval: [low, high], .. } = rung.looseness;
        row.push(format!("{above_floor:.3}±{:.3}", (above_floor - low).max(high - above_floor)));
        row.extend([overshoot(rung).unwrap_or("-".into()), rounded(rung.ratio.value)]);
        row
    };
    Table::new(&header, audit.rungs.iter().map(row))
}

pub fn sentences(audit: &Audit) -> Vec<String> {
    let top = &audit.rungs[audit.rungs.len() - 1];
    let mut range = format!("The range tried is n = {}", runs(audit, |_| true));
    if audit.rungs.len() < Audit::ladder().count() {
        range += " (the model has too few flat dimensions for any other)";
    }
    vec![
        on_q(audit),
        on_mixture(audit),
        looseness(audit, top),
        antimonotonicity(audit, top),
        format!(
            "{range}, with {} trials of each law at each n, and δ = {:?}. With confidence \
             1 − {:e}, every refutation and interval above is right.",
            Audit::TRIALS,
            audit.delta,
            audit.error_rate
        ),
    ]
}

/// Each replay command, after what it does.
pub fn commands(audited: &Audited) -> impl Iterator<Item = (&'static str, &str)> {
    let witness = audited.witness.as_deref().map(|command| ("Replay the witness on Q_n:", command));
    [("Replay this audit:", audited.replay.as_str())].into_iter().chain(witness)
}

pub fn text(audited: &Audited, width: Option<usize>) -> String {
    // Only a terminal gets line breaks, so that a sentence in a file can be searched for.
    let fill = |text: &str| width.map_or(text.into(), |it| textwrap::fill(text, it));
    let mut title = format!("ε = {}", audited.formula);
    title.extend(audited.named.map(|named| format!("\n{} is {}", named.name, standing(&named))));
    let mut parts = vec![title, table(&audited.audit).text(width), fill(KEY)];
    parts.extend(sentences(&audited.audit).iter().map(|sentence| fill(sentence)));
    let commands = commands(audited).map(|(purpose, command)| format!("{purpose}\n  {command}"));
    parts.push(Vec::from_iter(commands).join("\n"));
    parts.join("\n\n")
}

fn on_q(audit: &Audit) -> String {
    let subject = "On Q_n, the paper's adversary, the bound is";
    let with = |index: usize, verdict| runs(audit, |rung| rung.q[index].verdict == verdict);
    let reason = "Q_n cannot be shown to be unit scale, because Σ, θ* or σ² is too large, so a \
                  correct bound may fail on it";
    let undecided = |rung: &Rung| rung.q.iter().all(|it| it.verdict == Validity::Inconclusive);
    let found = match audit.validity.q {
        Validity::Inconclusive => return format!("On Q_n the audit is inconclusive: {reason}."),
        Validity::NotRefuted => {
            format!(
                "{subject} not refuted on this range: n = {}.",
                runs(audit, |it| !undecided(it))
            )
        }
        Validity::Refuted => {
            let by_c = audit.rungs[0].q.iter().enumerate().map(|(index, attack)| {
                match (rounded(attack.c), with(index, Validity::Refuted)) {
                    (c, sizes) if sizes.is_empty() => format!("with c = {c}, at no n"),
                    (c, sizes) => format!("with c = {c}, at n = {sizes}"),
                }
            });
            format!("{subject} refuted: {}.", Vec::from_iter(by_c).join("; "))
        }
    };
    match runs(audit, undecided) {
        sizes if sizes.is_empty() => found,
        sizes => format!("{found} At n = {sizes} the audit is inconclusive: {reason}."),
    }
}

fn on_mixture(audit: &Audit) -> String {
    let subject = "On the mixture, an adversary that is not in the paper,";
    let sizes = runs(audit, |rung| rung.mixture.verdict == audit.validity.mixture);
    match audit.validity.mixture {
        Validity::Refuted => format!("{subject} it is refuted at n = {sizes}."),
        Validity::NotRefuted => format!("{subject} it is not refuted on this range: n = {sizes}."),
        Validity::Inconclusive if audit.delta >= 0.5 => {
            format!("{subject} the audit is inconclusive: it needs δ below ½.")
        }
        Validity::Inconclusive => format!(
            "{subject} the audit is inconclusive: the model is not unit scale, because (x, y) has \
             a variance of 1 or more in some direction."
        ),
    }
}

fn looseness(audit: &Audit, top: &Rung) -> String {
    if top.looseness.floor == 0.0 {
        return "With no noise the floor is 0, so looseness says nothing here.".into();
    }
    let risky = top.looseness.risk_quantile.is_some_and(|risk| risk > top.looseness.floor);
    let caveat = " The true risk is above the floor too, so this model is not benign at that n.";
    let overshoot = overshoot(top).map(|times| format!(", and is {times} times the true quantile"));
    format!(
        "On P_n it is {}: at n = {} it exceeds the floor in {:.0}% of the trials{}.{}",
        if audit.loose { "loose" } else { "not loose" },
        count(top.n),
        100.0 * top.looseness.above_floor,
        overshoot.unwrap_or_default(),
        if audit.loose && risky { caveat } else { "" }
    )
}

fn antimonotonicity(audit: &Audit, top: &Rung) -> String {
    let (worst, first) = (audit.antimonotonic_witness, &audit.rungs[0]);
    if worst.value == 1.0 {
        return "With the model held fixed, it never rose with n: the worst ratio is 1.".into();
    }
    let growing = top.ratio.value > 10.0 * first.ratio.value;
    format!(
        "With the model held fixed (norm = {}, d = {}), it rises by a factor of {} from n = {} to \
         n = {}, so it is not B-antimonotonic for any smaller B. At the ends of the range the worst \
         ratio is {} (n = {}) and {} (n = {}){}.",
        rounded(worst.from.norm),
        rounded(worst.from.d),
        rounded(worst.value),
        worst.from.n,
        worst.to,
        rounded(first.ratio.value),
        count(first.n),
        rounded(top.ratio.value),
        count(top.n),
        if growing { ": it grows with n, so no B seems to do" } else { "" }
    )
}

fn overshoot(rung: &Rung) -> Option<String> {
    rung.looseness.risk_quantile.map(|quantile| rounded(rung.looseness.median_bound / quantile))
}

/// The runs of neighbouring rungs that pass `test`, as in "10 to 300, 1e9".
fn runs(audit: &Audit, test: impl Fn(&Rung) -> bool) -> String {
    let passing = audit.rungs.chunk_by(|a, b| test(a) == test(b)).filter(|run| test(&run[0]));
    let spans = passing.map(|run| match run {
        [first, .., last] => format!("{} to {}", count(first.n), count(last.n)),
        _ => count(run[0].n),
    });
    Vec::from_iter(spans).join(", ")
}
