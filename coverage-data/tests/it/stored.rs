//! Files of every format version must keep opening, whole. Never regenerate a sample: add a folder.

use mergelens_coverage_data::{Effect, MutantOutcome, MutationRun, Outcome, Run, Stored};
use std::path::Path;

fn sample<T: Stored>(version: &str) -> T {
    T::load(
        &Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/stored")
            .join(version),
    )
    .unwrap()
}

#[test]
fn a_run_of_version_1() {
    let run: Run = sample("1");
    let tests: Vec<_> = run
        .tests
        .iter()
        .map(|test| (test.name.as_str(), test.outcome))
        .collect();
    assert_eq!(
        tests,
        [("child", Outcome::Passed), ("eighteen", Outcome::Failed)]
    );
    let mut ran = run
        .spectrum
        .elements(run.tests[1].row)
        .filter_map(|id| run.elements[id.index()].place.as_ref());
    assert!(ran.any(|place| place.to_string() == "src/lib.rs:2"));
    assert!(
        run.source("src/lib.rs")
            .unwrap()
            .contains(&run.decisions[0].text)
    );
    assert_eq!(run.decisions[0].text, "age > 18 && age < 200");
    let fix = run
        .evidence
        .mutants
        .iter()
        .find(|trial| trial.edit.description() == "replace > with >= in is_adult")
        .unwrap();
    assert_eq!(
        fix.effects
            .iter()
            .map(|(_, effect)| *effect)
            .collect::<Vec<_>>(),
        [Effect::Fixed, Effect::Same]
    );
    assert_eq!(run.origin.unwrap().arguments, ["--no-history"]);
}

#[test]
fn a_mutation_result_of_version_1() {
    let run: MutationRun = sample("1");
    assert_eq!(
        (&run.tests[..], &run.left_out[..]),
        (&["child".to_owned()][..], &["eighteen".to_owned()][..])
    );
    let first = &run.mutants[0];
    assert_eq!(
        (first.edit.description(), first.outcome),
        ("replace is_adult -> bool with true", MutantOutcome::Caught)
    );
    assert!(
        first
            .edit
            .apply(run.source("src/lib.rs").unwrap())
            .unwrap()
            .contains("{\n    true\n}")
    );
}
