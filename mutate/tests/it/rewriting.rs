//! The rewritten corpus against the same code as it was written, both compiled by rustc.

use crate::rig::{Case, Program, cases};
use mergelens_instrument::{Mutation, Source, Switch};
use mergelens_mutate::{Mutant, find_mutants};

const PROBES: &str = include_str!("corpus/probes.rs");
const MUTANTS: &str = include_str!("corpus/mutants.rs");

fn mutants(case: &Case, operators: &str) -> Vec<Mutant> {
    find_mutants(
        &Source::parse(case.text).unwrap(),
        case.name,
        "",
        &operators.parse().unwrap(),
    )
}

fn edits(mutants: &[Vec<Mutant>]) -> Vec<Vec<Mutation>> {
    mutants
        .iter()
        .map(|list| list.iter().map(|mutant| mutant.mutation.clone()).collect())
        .collect()
}

fn unswitched(count: usize) -> impl Iterator<Item = (usize, Option<u32>)> {
    (0..count).map(|module| (module, None))
}

/// With no switch on, the program does what it did, and the probes tell which lines ran.
fn check_probes(edition: &'static str, operators: Option<&str>) {
    let (cases, program) = (cases(PROBES, edition), Program::new(edition));
    let errors = program.compile(
        &cases
            .iter()
            .map(|case| case.text.to_owned())
            .collect::<Vec<_>>(),
    );
    assert!(errors.iter().all(Vec::is_empty), "{errors:?}");
    let (expected, _) = program.run(unswitched(cases.len()));
    assert!(
        expected.iter().all(|log| log.starts_with("true")),
        "{expected:?}"
    );

    let mutants: Vec<Vec<Mutant>> = cases
        .iter()
        .map(|case| operators.map_or(Vec::new(), |operators| mutants(case, operators)))
        .collect();
    let plans = program.rewrite(&cases, &edits(&mutants));
    let (logs, counts) = program.run(unswitched(cases.len()));
    assert_eq!(logs, expected);
    let mut wrong = Vec::new();
    for (case, (plan, first)) in cases.iter().zip(&plans) {
        let withdrawn = plan
            .skipped()
            .into_iter()
            .filter(|skipped| skipped.reason.contains("compile"));
        wrong.extend(withdrawn.map(|skipped| format!("{}: {skipped:?}", case.name)));
        let elements = plan.elements();
        for (line, text) in (1..).zip(case.text.lines()) {
            let on_line = elements.iter().filter(|element| element.line == line);
            let ran = on_line
                .map(|element| counts[(first + element.slot) as usize] > 0)
                .max();
            if text.ends_with("// ran") && ran != Some(true)
                || text.ends_with("// idle") && ran != Some(false)
            {
                wrong.push(format!("{}: {text}: {ran:?}", case.name));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn edition_2015_is_unchanged() {
    check_probes("2015", Some("basic"));
}

#[test]
fn edition_2018_is_unchanged() {
    check_probes("2018", None);
}

#[test]
fn edition_2021_is_unchanged() {
    check_probes("2021", Some("all"));
}

#[test]
fn edition_2024_is_unchanged() {
    check_probes("2024", Some("all"));
}

#[test]
fn switched_mutants_behave_as_their_plain_edits() {
    let (cases, switched, plain) = (
        cases(MUTANTS, "2024"),
        Program::new("2024"),
        Program::new("2024"),
    );
    let mutants: Vec<Vec<Mutant>> = cases.iter().map(|case| mutants(case, "all")).collect();
    let plans = switched.rewrite(&cases, &edits(&mutants));

    let (mut viable, mut unviable, mut own_builds) = (Vec::new(), Vec::new(), Vec::new());
    for (module, (plan, first)) in plans.iter().enumerate() {
        for (index, mutant) in mutants[module].iter().enumerate() {
            let text = mutant.mutation.apply(cases[module].text);
            match plan.switch(index) {
                Switch::Slot(slot) => viable.push((mutant, text, (module, Some(first + slot)))),
                Switch::Unviable => unviable.push((mutant, text)),
                Switch::OwnBuild { .. } => own_builds.push(&mutant.name),
            }
        }
    }
    assert!(own_builds.is_empty(), "{own_builds:#?}");
    let operators: std::collections::BTreeSet<&str> =
        viable.iter().map(|(mutant, ..)| mutant.operator).collect();
    assert_eq!(
        operators.len(),
        23,
        "every operator is tried: {operators:?}"
    );

    let errors = plain.compile(
        &viable
            .iter()
            .map(|(_, text, _)| text.clone())
            .collect::<Vec<_>>(),
    );
    let broken: Vec<_> = viable
        .iter()
        .zip(errors)
        .filter(|(_, errors)| !errors.is_empty())
        .map(|(trial, errors)| (&trial.0.name, errors))
        .collect();
    assert!(broken.is_empty(), "{broken:#?}");
    let (expected, _) = plain.run(unswitched(viable.len()));
    let (logs, _) = switched.run(viable.iter().map(|trial| trial.2));
    let outcomes = viable.iter().zip(logs.iter().zip(&expected));
    let different: Vec<_> = outcomes
        .filter(|(_, (log, expected))| log != expected)
        .map(|(trial, logs)| (&trial.0.name, logs))
        .collect();
    assert!(different.is_empty(), "{different:#?}");

    let with_steps = viable.iter().map(|(mutant, _, (module, _))| {
        let (plan, first) = &plans[*module];
        plan.render_edited(*first, Some(&mutant.mutation))
    });
    let errors = plain.compile(&Vec::from_iter(with_steps));
    assert!(errors.iter().all(Vec::is_empty), "{errors:#?}");
    assert_eq!(plain.run(unswitched(viable.len())).0, expected);

    // A syntax error keeps the compiler from reporting the others, so it may take several rounds.
    assert!(unviable.len() > 10);
    while !unviable.is_empty() {
        let errors = plain.compile(
            &unviable
                .iter()
                .map(|(_, text)| text.clone())
                .collect::<Vec<_>>(),
        );
        assert!(
            errors.iter().any(|errors| !errors.is_empty()),
            "these compile: {unviable:#?}"
        );
        unviable = unviable
            .into_iter()
            .zip(errors)
            .filter(|(_, errors)| errors.is_empty())
            .map(|(left, _)| left)
            .collect();
    }
}

#[test]
fn a_long_match_is_cut_into_parts_that_choose_the_same_arm() {
    let arms: String = (0..600).map(|n| format!("{n}=>log({}),", n * 7)).collect();
    let text = format!(
        "fn place(n: &u32) {{ match *n {{{arms} 250..=300=>log(1),_=>log(2)}} }}
        fn next(n: u32) -> u32 {{ log(n); n }}
        fn value(n: u32) {{ match next(n) {{{arms} _=>log(3)}} }}
        fn run() {{ for n in [256, 599, 600] {{ place(&n); value(n) }} }}"
    );
    let case = Case {
        name: "long",
        text: text.leak(),
    };
    let mut deleted = mutants(&case, "match-arm");
    deleted.retain(|mutant| mutant.original.starts_with("256="));
    let mut texts = vec![case.text.to_owned()];
    texts.extend(deleted.iter().map(|it| it.mutation.apply(case.text)));
    let plain = Program::new("2021");
    assert!(plain.compile(&texts).iter().all(Vec::is_empty));

    let switched = Program::new("2021");
    let (plan, _) = switched.rewrite(&[case], &edits(&[deleted])).remove(0);
    assert_eq!(plan.render(0).matches("_=>match ").count(), 4);
    let slots = [0, 1].map(|index| match plan.switch(index) {
        Switch::Slot(slot) => (0, Some(slot)),
        other => panic!("{other:?}"),
    });
    let (logs, _) = switched.run(unswitched(1).chain(slots));
    assert_eq!(logs, plain.run(unswitched(3)).0);
}

/// The condition values that `a`, `b` and `c` have not been shown to matter with, after these calls.
#[test]
fn masking_mcdc_finds_the_missing_values() {
    let text = "
        fn mixed(a: bool, b: bool, c: bool) { if (a || !b) && c {} }
        fn negated(a: bool, b: bool, c: bool) { while !(a && b || c) { break } }
        fn chained(a: Option<bool>) { if let Some(b) = a && b {} }
        fn single(mut a: Option<bool>) { while let Some(true) = a.take() { if let None = a {} } }
        fn run() {
            mixed(true, true, false); mixed(false, false, true);
            negated(true, false, false); negated(false, true, true);
            chained(Some(false)); chained(Some(false)); chained(Some(true));
            single(Some(true));
        }";
    let program = Program::new("2024");
    let (plan, _) = program
        .rewrite(
            &[Case {
                name: "decisions",
                text,
            }],
            &[Vec::new()],
        )
        .remove(0);
    let (_, counts) = program.run(unswitched(1));
    let count = |slot: u32| counts[slot as usize];
    let summary = |decision: &mergelens_instrument::Decision| {
        let times =
            |way: &mergelens_instrument::Evaluation| count(way.slot) - way.minus.map_or(0, count);
        let ways = || decision.evaluations.iter();
        let outcomes = |outcome| {
            ways()
                .filter(|way| way.outcome == outcome)
                .map(times)
                .sum::<u64>()
        };
        let missing = (0..decision.conditions.len())
            .flat_map(|index| [(index, true), (index, false)])
            .filter(|value| !ways().any(|way| times(way) > 0 && way.shows.contains(value)))
            .map(|(index, value)| format!("{} {value}", decision.conditions[index].text));
        format!(
            "{}/{}: {}",
            outcomes(true),
            outcomes(false),
            missing.collect::<Vec<_>>().join(", ")
        )
    };
    let expected = [
        "1/1: a true, a false, b true",
        "1/1: a true, a false, b true",
        "1/2: let Some(b) = a false",
        "1/0: let None = a false",
        "1/1: ",
    ];
    assert_eq!(
        plan.decisions().iter().map(summary).collect::<Vec<_>>(),
        expected
    );
}
