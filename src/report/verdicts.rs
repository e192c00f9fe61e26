//! What a run of the claims found.

use leastnorm::harness::{Outcome, Run, Verdict};

use super::Table;

pub fn table(run: &Run) -> Table {
    let row = |outcome: &Outcome| {
        let caught = outcome.twins.iter().filter(|twin| twin.caught).count();
        let (verdict, established) = match outcome.verdict {
            Verdict::Holds => ("holds", outcome.finding.as_str()),
            Verdict::Violated => ("VIOLATED", "nothing; see below"),
            Verdict::Error => ("ERROR", "nothing; see below"),
        };
        let twins = format!("{caught}/{}", outcome.twins.len());
        [outcome.about.id, outcome.about.source, verdict, &twins, established]
            .map(String::from)
            .into()
    };
    Table::new(&["claim", "paper", "verdict", "twins", "established"], run.claims.iter().map(row))
}

/// One paragraph for each claim that did not pass.
pub fn failures(run: &Run) -> Vec<String> {
    let describe = |outcome: &Outcome| {
        let id = outcome.about.id;
        let mut lines = Vec::new();
        if outcome.verdict != Verdict::Holds {
            lines.push(format!("{id}: {}", outcome.finding));
            lines.extend(outcome.case.iter().map(|case| format!("  shrunk case: {case}")));
        }
        let missed = outcome.twins.iter().filter(|twin| !twin.caught);
        lines.extend(
            missed.map(|it| format!("{id}: missed the twin \"{}\": {}", it.name, it.reason)),
        );
        lines.push(format!("  replay: leastnorm verify {id} --seed {}", run.seed));
        lines.join("\n")
    };
    run.claims.iter().filter(|outcome| !outcome.passed()).map(describe).collect()
}

pub fn summary(run: &Run) -> [String; 3] {
    let holding = run.claims.iter().filter(|outcome| outcome.verdict == Verdict::Holds).count();
    let twins = run.claims.iter().flat_map(|outcome| &outcome.twins);
    let (claims, caught) = (run.claims.len(), twins.clone().filter(|twin| twin.caught).count());
    [
        format!(
            "{holding} of {claims} claims hold, and {caught} of {} twins (wrong variants) are \
             caught.",
            twins.count()
        ),
        "This is evidence, not proof.".into(),
        format!("Seed {}. False-alarm bound of this run: {:.2e}.", run.seed, run.false_alarm_bound),
    ]
}

pub fn text(run: &Run, width: Option<usize>) -> String {
    let parts = [vec![table(run).text(width)], failures(run), vec![summary(run).join("\n")]];
    parts.concat().join("\n\n")
}

pub fn markdown(run: &Run) -> String {
    let failures =
        String::from_iter(failures(run).iter().map(|it| format!("```text\n{it}\n```\n\n")));
    let (table, summary) = (table(run).markdown(), summary(run).join("\n"));
    format!("## leastnorm verify\n\n{table}\n{failures}{summary}")
}
