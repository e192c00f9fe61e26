//! Audits a bound that is written in Rust: `cargo run --release --example audit_bound`.

use leastnorm::audit::{Audit, AuditError, Inputs, Validity};
use leastnorm::model::Parameters;
use leastnorm::seed::Seed;

fn main() -> Result<(), AuditError> {
    // An illustration: a bound that trusts the norm per dimension.
    let bound = |at: Inputs| (at.norm / at.d).sqrt() + ((1.0 / at.delta).ln() / at.n).sqrt();
    let audit = Audit::run(&bound, &Parameters::default(), 0.05, Seed::fresh(), &|| ())?;

    println!("on Q_n: {}; on the mixture: {}", audit.validity.q, audit.validity.mixture);
    if let Some(first) = audit.rungs.iter().find(|rung| rung.q[0].verdict == Validity::Refuted) {
        let rate = first.q[0].violations.rate();
        println!("first refuted at n = {}, failing in {:.0}% of trials", first.n, 100.0 * rate);
    }
    println!("loose: {}; worst rise: {:.2}", audit.loose, audit.antimonotonic_ratio);
    Ok(())
}
