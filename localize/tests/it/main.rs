//! Ranking and gathering on made-up runs, with no project behind them.

use mergelens_coverage_data::{
    Edit, Effect, Element, ElementId, Failure, Outcome, Place, Run, Test, TestId,
};
use mergelens_localize::{
    Candidate, Change, Focus, Formula, Group, Lab, Level, Method, Query, Seen, analyze, gather,
};

/// A test is a name and a row such as `"110"`, with a digit for each line. One whose name starts with
/// `!` failed, and what follows a colon in it is its signature. Lines 1 and 2 are in `f`, the rest in `g`.
fn run(tests: &[(&str, &str)]) -> Run {
    let element = |line| Element {
        function: Some(if line <= 2 { "f" } else { "g" }.to_owned()),
        ..Element::at("a.rs", line)
    };
    let mut run = Run {
        elements: (1..=tests[0].1.len() as u32).map(element).collect(),
        ..Run::default()
    };
    for (name, row) in tests {
        let row = run.spectrum.intern(
            (0..)
                .map(ElementId)
                .zip(row.chars())
                .filter(|(_, ran)| *ran == '1')
                .map(|(id, _)| id),
        );
        let signature = name
            .split_once(':')
            .map(|(_, signature)| signature.to_owned());
        let failure = name.starts_with('!').then(|| Failure {
            gravity: u8::from(name.ends_with("mild")),
            signature,
            ..Failure::default()
        });
        let outcome = if failure.is_some() {
            Outcome::Failed
        } else {
            Outcome::Passed
        };
        run.tests.push(Test {
            failure,
            ..Test::new(*name, outcome, row)
        });
    }
    run
}

fn by(method: Method) -> Query {
    Query {
        method,
        ..Query::default()
    }
}

fn ranks(group: &Group) -> String {
    group
        .ranking
        .iter()
        .map(|entry| format!("{}={}", entry.rank, entry.name.trim_start_matches("a.rs:")))
        .collect::<Vec<_>>()
        .join(" ")
}

fn line(line: u32) -> Place {
    Place {
        file: "a.rs".to_owned(),
        line,
    }
}

#[test]
fn ties_share_their_best_rank_and_unrun_lines_are_left_out() {
    let run = run(&[("!red", "11100"), ("green", "10010")]);
    assert_eq!(
        ranks(&analyze(&run, &by(Method::Spectrum(Formula::Ochiai)))[0]),
        "1=2 1=3 3=1 4=4"
    );
    assert_eq!(
        ranks(
            &analyze(
                &run,
                &Query {
                    level: Level::Function,
                    ..Query::default()
                }
            )[0]
        ),
        "1=f 1=g"
    );
    assert_eq!(
        ranks(
            &analyze(
                &run,
                &Query {
                    level: Level::File,
                    ..Query::default()
                }
            )[0]
        ),
        "1=a.rs"
    );
    assert!(
        analyze(&run, &Query::default())[0]
            .advice
            .as_ref()
            .unwrap()
            .contains("2 entries tie")
    );
}

#[test]
fn each_group_is_ranked_without_the_others_and_the_gravest_comes_first() {
    let run = run(&[
        ("!a:mild", "101"),
        ("!b:mild", "101"),
        ("!c:grave", "110"),
        ("green", "100"),
    ]);
    let groups = analyze(&run, &Query::default());
    let tops: Vec<_> = groups
        .iter()
        .map(|group| {
            (
                group.signature.as_str(),
                group.ranking[0].name.as_str(),
                group.ranking[0].score,
            )
        })
        .collect();
    assert_eq!(tops, [("grave", "a.rs:2", 1.0), ("mild", "a.rs:3", 1.0)]);
    let only = analyze(
        &run,
        &Query {
            failing: vec!["!b".to_owned()],
            ..Query::default()
        },
    );
    assert_eq!((only.len(), &only[0].tests[..]), (1, &[TestId(1)][..]));
}

#[test]
fn failures_split_only_when_they_share_nothing_but_common_code() {
    let groups = |passing: &str| {
        let mut run = run(&[
            ("!a", "1101"),
            ("!b", "1011"),
            ("p", "1001"),
            ("q", passing),
            ("r", passing),
            ("s", passing),
        ]);
        run.evidence.gathered = true;
        analyze(&run, &Query::default()).len()
    };
    assert_eq!((groups("1001"), groups("1000")), (2, 1));
}

#[test]
fn stack_and_history_rank_by_themselves() {
    let mut run = run(&[("!red", "111")]);
    run.tests[0].failure.as_mut().unwrap().frames = vec![line(3), line(1)];
    run.evidence.changed = Some(vec![line(2)]);
    assert_eq!(ranks(&analyze(&run, &by(Method::Stack))[0]), "1=3 2=1 3=2");
    assert_eq!(
        ranks(&analyze(&run, &by(Method::History))[0]),
        "1=2 2=1 2=3"
    );
}

/// Line 1's mutant mends the failure but breaks the rest, line 2's changes nothing, and line 3's is a
/// fix. The condition on line 2 is critical at the second of its three evaluations.
struct Script;

impl Lab for Script {
    type Error = ();

    fn seen(&self, _: TestId, _: usize) -> Option<Seen> {
        Some(Seen { count: 3, ago: 0 })
    }

    fn cost(&self, _: TestId) -> Option<f64> {
        Some(1.0)
    }

    fn run(
        &self,
        change: Change,
        tests: &[TestId],
        each: &mut dyn FnMut(TestId, Effect) -> bool,
    ) -> Result<(), ()> {
        let effect = |test: TestId| match (change.candidate, change.instance, test.0) {
            (0 | 2, _, 0) | (3, 2, 0) => Effect::Fixed,
            (0, ..) => Effect::Broken,
            _ => Effect::Same,
        };
        tests.iter().all(|&test| each(test, effect(test)));
        Ok(())
    }
}

#[test]
fn experiments_tell_apart_lines_that_every_test_runs() {
    let mut run = run(&[
        ("!red", "111"),
        ("p", "111"),
        ("q", "111"),
        ("r", "111"),
        ("s", "111"),
        ("t", "111"),
    ]);
    let mutant = |at| {
        let [id, function, operator, replacement] = Default::default();
        Candidate::Mutant(Edit {
            id,
            name: format!("a.rs:{at}:1: swap"),
            place: line(at),
            function,
            operator,
            range: 0..0,
            replacement,
        })
    };
    let candidates = [
        mutant(1),
        mutant(2),
        mutant(3),
        Candidate::Condition {
            place: line(2),
            text: "x".to_owned(),
        },
    ];
    (run.evidence.mutants, run.evidence.switched) =
        gather(&run, &Focus::new(&run, &[], &[]), &candidates, &Script).unwrap();
    run.evidence.gathered = true;

    let tried: Vec<_> = run
        .evidence
        .mutants
        .iter()
        .map(|trial| trial.effects.len())
        .collect();
    assert_eq!(
        tried,
        [4, 1, 6],
        "passing tests run only after a change, and only until three have broken"
    );
    assert_eq!(
        run.evidence
            .switched
            .iter()
            .map(|switched| switched.instance)
            .collect::<Vec<_>>(),
        [2]
    );
    assert_eq!(
        ranks(&analyze(&run, &by(Method::Metallaxis))[0]),
        "1=3 2=1 3=2"
    );
    assert_eq!(ranks(&analyze(&run, &by(Method::Muse))[0]), "1=3 2=2 3=1");
    assert_eq!(
        ranks(&analyze(&run, &by(Method::Switching))[0]),
        "1=2 2=1 2=3"
    );

    let group = &analyze(&run, &Query::default())[0];
    let reason = "run by 1 of 1 failing and 5 of 5 passing tests; the mutant \"swap\" fixes the failing test and breaks none";
    assert_eq!(
        (
            group.ranking[0].name.as_str(),
            group.ranking[0].reason.as_deref()
        ),
        ("a.rs:3", Some(reason))
    );
    assert_eq!(
        group
            .fixes
            .iter()
            .map(|fix| (fix.edit.place.line, fix.passing_tried))
            .collect::<Vec<_>>(),
        [(3, 5)]
    );
}
