//! Mutation results, their summary, and joining shards.

use mergelens_coverage_data::MutantOutcome::*;
use mergelens_coverage_data::*;

fn mutant(line: u32, outcome: MutantOutcome, killed_by: &[u32]) -> MutantResult {
    let [id, name, function, operator, replacement] = Default::default();
    let place = Place {
        file: "a.rs".to_owned(),
        line,
    };
    MutantResult {
        edit: Edit {
            id,
            name,
            place,
            function,
            operator,
            range: 0..0,
            replacement,
        },
        outcome,
        killed_by: killed_by.iter().copied().map(TestId).collect(),
        reached_by: 0,
    }
}

#[test]
fn the_score_counts_the_killed_among_the_killed_and_surviving() {
    let mut run = MutationRun::default();
    assert_eq!(run.summary().score(), None);
    for (outcome, count, name, killed, survived) in [
        (Caught, 4, "caught", true, false),
        (Timeout, 11, "timeout", true, false),
        (Missed, 2, "missed", false, true),
        (Uncovered, 3, "uncovered", false, true),
        (Unviable, 5, "unviable", false, false),
        (NotBuilt, 6, "not_built", false, false),
        (NotRun, 7, "not_run", false, false),
    ] {
        assert_eq!(
            (outcome.name(), outcome.killed(), outcome.survived()),
            (name, killed, survived)
        );
        run.mutants.extend(vec![mutant(1, outcome, &[]); count]);
        assert_eq!(run.summary().count(outcome), count);
    }
    let summary = run.summary();
    assert_eq!(
        (
            summary.total(),
            summary.killed(),
            summary.survived(),
            summary.score()
        ),
        (38, 15, 5, Some(0.75))
    );
}

/// Of one of two shards, which was interrupted if it is the second.
fn origin(index: u32) -> Origin {
    Origin {
        arguments: vec![format!("--shard={index}/2"), "--lib".to_owned()],
        shard: Some((index, 2)),
        interrupted: index == 1,
        ..Origin::default()
    }
}

fn whole_origin() -> Origin {
    Origin {
        arguments: vec!["--lib".to_owned()],
        interrupted: true,
        ..Origin::default()
    }
}

fn source(path: &str) -> SourceText {
    SourceText {
        path: path.to_owned(),
        text: String::new(),
    }
}

#[test]
fn joined_mutants_return_to_their_order_and_keep_their_killers() {
    let shard =
        |index, tests: [&str; 2], left_out: &[&str], sources: &[&str], mutants| MutationRun {
            mutants,
            tests: tests.map(String::from).into(),
            left_out: left_out.iter().map(ToString::to_string).collect(),
            matrix: true,
            sources: sources.iter().copied().map(source).collect(),
            origin: origin(index),
            ..MutationRun::default()
        };
    let whole = MutationRun::combine(vec![
        shard(
            1,
            ["q", "r"],
            &["x", "p"],
            &["a.rs", "b.rs"],
            vec![mutant(2, Caught, &[0, 1])],
        ),
        shard(
            0,
            ["p", "q"],
            &["x"],
            &["b.rs"],
            vec![mutant(1, Caught, &[0]), mutant(3, Missed, &[])],
        ),
    ])
    .unwrap();
    assert_eq!(
        whole.mutants,
        [
            mutant(1, Caught, &[0]),
            mutant(2, Caught, &[1, 2]),
            mutant(3, Missed, &[])
        ]
    );
    assert_eq!(
        [whole.tests.concat(), whole.left_out.concat()],
        ["pqr", "xp"]
    );
    assert_eq!(whole.sources, ["a.rs", "b.rs"].map(source));
    assert_eq!((whole.matrix, whole.origin), (true, whole_origin()));
}

/// Its example has `size` bytes.
fn shard(index: u32, size: usize) -> Run {
    let place = Place {
        file: "a.rs".to_owned(),
        line: 1,
    };
    let example = Example {
        test: index.to_string(),
        parts: vec![(String::new(), vec![0; size])],
        ..Example::default()
    };
    Run {
        elements: vec![Element::at("a.rs", 1)],
        decisions: vec![Decision {
            place: place.clone(),
            text: "a".to_owned(),
            conditions: Vec::new(),
            evaluations: Vec::new(),
        }],
        sources: vec![source("a.rs")],
        skipped: vec![Skipped {
            place,
            reason: String::new(),
        }],
        examples: [("crash".to_owned(), example)].into(),
        origin: Some(origin(index)),
        ..Run::default()
    }
}

#[test]
fn a_joined_run_has_the_shards_tables_and_the_first_smallest_example() {
    for (size, expected) in [(1, "1"), (2, "0"), (3, "0")] {
        let one = shard(0, 2);
        let whole = Run::combine(vec![shard(1, size), one.clone()]).unwrap();
        assert_eq!(whole.examples["crash"].test, expected);
        assert_eq!(
            (whole.elements, whole.decisions),
            (one.elements, one.decisions)
        );
        assert_eq!((whole.sources, whole.skipped), (one.sources, one.skipped));
        assert_eq!(whole.origin, Some(whole_origin()));
    }
}

#[test]
fn a_shard_of_another_build_is_named_by_its_place_in_the_list() {
    let stranger = Run {
        elements: Vec::new(),
        ..shard(0, 0)
    };
    let error = |shards| Run::combine(shards).unwrap_err().position();
    assert_eq!(error(vec![shard(1, 0), stranger.clone()]), Some(1));
    assert_eq!(error(vec![stranger]), None);
}
