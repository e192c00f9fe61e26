//! Switches off a comparison inside a running check, to show that each is needed.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::run_seed;
use crate::claims::registry;

thread_local! {
    static SWITCHED_OFF: RefCell<String> = const { RefCell::new(String::new()) };
}

pub(super) fn is_switched_off(name: &str) -> bool {
    SWITCHED_OFF.with_borrow(|off| !off.is_empty() && off == name)
}

#[test]
#[ignore = "takes as long as several runs; .ci/run runs it"]
fn switching_off_any_comparison_turns_the_run_red() {
    println!(
        "replay: PROPTEST_RNG_SEED={} cargo test --lib -- --ignored switching_off",
        run_seed()
    );
    let mut total = 0;
    for entry in registry() {
        SWITCHED_OFF.take();
        let outcome = entry.run(run_seed(), &|| ());
        assert!(outcome.passed(), "{outcome:#?}");
        for name in BTreeSet::from_iter(outcome.evidence.iter().map(|it| &it.comparison)) {
            let twin = outcome.twins.iter().position(|twin| twin.rejected_by.contains(name));
            SWITCHED_OFF.set(name.clone());
            let rerun = entry.run_twin(twin.expect(name), run_seed());
            assert!(!rerun.caught, "{} stays green without \"{name}\"", entry.about.id);
            total += 1;
        }
    }
    println!("each of {total} comparisons is needed");
}
