//! Advice from a kill matrix, against its definitions worked out by brute force.

use mergelens_coverage_data::{Edit, MutantOutcome, MutantResult, MutationRun, Place, TestId};
use mergelens_mutate::{Advice, gaps};

fn mutant(function: &str, operator: &str, outcome: MutantOutcome) -> MutantResult {
    let edit = Edit {
        id: format!("{function} {operator} {}", outcome.name()),
        name: String::new(),
        place: Place {
            file: "src/lib.rs".to_owned(),
            line: 1,
        },
        function: function.to_owned(),
        operator: operator.to_owned(),
        range: 0..0,
        replacement: String::new(),
    };
    MutantResult {
        edit,
        outcome,
        killed_by: Vec::new(),
        reached_by: 0,
    }
}

fn tests_in(set: u32) -> Vec<TestId> {
    (0..32)
        .filter(|it| set >> it & 1 == 1)
        .map(TestId)
        .collect()
}

/// Each row is a set of killers, as bits.
fn matrix(tests: u32, rows: &[u32]) -> MutationRun {
    let row = |&set: &u32| MutantResult {
        killed_by: tests_in(set),
        ..match set {
            0 => mutant("f", "unary", MutantOutcome::Missed),
            _ => mutant("f", "unary", MutantOutcome::Caught),
        }
    };
    MutationRun {
        mutants: rows.iter().map(row).collect(),
        tests: (0..tests).map(|test| test.to_string()).collect(),
        matrix: true,
        ..MutationRun::default()
    }
}

#[test]
fn advice_meets_its_definitions_on_seeded_matrices() {
    const TESTS: u32 = 8;
    for seed in 0..200_u32 {
        let hash = blake3::hash(&seed.to_le_bytes());
        let pairs = hash.as_bytes().chunks(2).take(1 + seed as usize % 16);
        let rows: Vec<u32> = pairs.map(|pair| u32::from(pair[0] & pair[1])).collect();
        let advice = Advice::of(&matrix(TESTS, &rows)).unwrap();
        let kills = |set: u32| rows.iter().filter(|row| *row & set != 0).count();
        let all = (1 << TESTS) - 1;
        let those = |holds: &dyn Fn(u32) -> bool| {
            let tests = (0..TESTS).filter(|test| holds(1 << test));
            tests.map(TestId).collect::<Vec<_>>()
        };
        assert_eq!(advice.idle, those(&|test| kills(test) == 0));
        assert_eq!(
            advice.redundant,
            those(&|test| kills(all ^ test) == kills(all))
        );

        let chosen = advice.smallest.iter().map(|test| 1 << test.0).sum();
        let enough = (0..=all).filter(|&set| kills(set) == kills(all));
        assert_eq!(kills(chosen), kills(all));
        assert_eq!(Some(chosen.count_ones()), enough.map(u32::count_ones).min());
        assert!(advice.is_proven);

        let is_inside = |a: u32, b: u32| a != 0 && a != b && a & b == a;
        let dominates =
            |&it: &usize| rows[it] != 0 && !rows.iter().any(|&a| is_inside(a, rows[it]));
        assert_eq!(
            advice.dominators,
            Vec::from_iter((0..rows.len()).filter(dominates))
        );

        assert_eq!(Vec::from_iter(advice.samples.iter().map(|it| it.0)), [1, 3]);
        for (size, expected) in advice.samples {
            let sets: Vec<_> = (0..=all)
                .filter(|it| it.count_ones() as usize == size)
                .collect();
            let total: usize = sets.iter().map(|&set| kills(set)).sum();
            assert!((expected - total as f64 / sets.len() as f64).abs() < 1e-9);
        }
    }
}

#[test]
fn a_kill_by_no_test_subsumes_nothing() {
    let mut run = matrix(2, &[0b10]);
    run.mutants
        .push(mutant("f", "unary", MutantOutcome::Timeout));
    let advice = Advice::of(&run).unwrap();
    assert_eq!(
        (advice.smallest, advice.dominators),
        (vec![TestId(1)], vec![0])
    );
    assert_eq!(advice.samples, [(1, 1.5)]);
}

#[test]
fn first_kills_alone_give_no_advice() {
    let run = MutationRun {
        matrix: false,
        ..matrix(2, &[1])
    };
    assert_eq!(Advice::of(&run), None);
}

#[test]
fn the_survivor_most_worth_a_test_comes_first() {
    use MutantOutcome::*;
    let mutants = [
        ("checked", "function-value", Caught),
        ("unreached", "function-value", Uncovered),
        ("unreached", "unary", Uncovered),
        ("unreached", "logical", Uncovered),
        ("weak", "function-value", Timeout),
        ("weak", "statement", Uncovered),
        ("weak", "relational", Missed),
        ("weak", "condition", Missed),
        ("weak", "function-value", Missed),
        ("single", "relational", Missed),
        ("hollow", "arithmetic", Caught),
        ("hollow", "function-value", Unviable),
        ("hollow", "function-value", Missed),
        ("bodiless", "unary", Missed),
        ("bodiless", "logical", Missed),
    ];
    let run = MutationRun {
        mutants: Vec::from(mutants.map(|(name, operator, fate)| mutant(name, operator, fate))),
        ..MutationRun::default()
    };
    let gaps = gaps(&run);
    let found: Vec<_> = gaps
        .iter()
        .map(|it| (it.function, it.is_unchecked))
        .collect();
    let (unchecked, others) = (["bodiless", "hollow"], ["weak", "single", "unreached"]);
    assert_eq!(found[..2], unchecked.map(|name| (name, true)));
    assert_eq!(found[2..], others.map(|name| (name, false)));
    let order: Vec<_> = gaps[2]
        .survivors
        .iter()
        .map(|it| &it.edit.operator)
        .collect();
    assert_eq!(
        order,
        ["function-value", "condition", "relational", "statement"]
    );
}
