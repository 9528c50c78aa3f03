//! Which failures are ranked together.

use mergelens_coverage_data::{ElementKind, Run};
use mergelens_localize::{Query, analyze, spread};

use crate::support::{gathered, mutant, run};

/// `expected` has each group's signature and the numbers of its tests.
#[track_caller]
fn check(run: &Run, failing: &[&str], expected: &str) {
    let mut query = Query::default();
    query.failing = failing.iter().map(ToString::to_string).collect();
    let groups: Vec<_> = analyze(run, &query)
        .iter()
        .map(|group| {
            let tests: Vec<_> = group.tests.iter().map(|id| id.0).collect();
            format!("{} {tests:?}", group.signature)
        })
        .collect();
    assert_eq!(groups.join(", "), expected);
}

#[test]
fn the_gravest_group_is_first_and_then_the_largest() {
    let run = run("!a:x1 !a:x~1 !a:x~1 !b:mild1 !c:mild1 !d:mild1 !e:y1 !f:y1 p1");
    check(&run, &[], "y [6, 7], x [0], mild [3, 4, 5]");
    check(&run, &["!c", "!e"], "y [6], mild [4]");
    check(&run, &["p"], "");
}

#[test]
fn each_group_is_ranked_without_the_others() {
    let groups = analyze(
        &run("!a:mild101 !b:mild101 !c:grave110 p100"),
        &Query::default(),
    );
    let tops: Vec<_> = groups
        .iter()
        .map(|group| (&*group.ranking[0].name, group.ranking[0].score))
        .collect();
    assert_eq!(tops, [("a.rs:2", 1.0), ("a.rs:3", 1.0)]);
}

#[test]
fn a_shrunk_input_counts_only_if_it_fails_in_the_same_way() {
    let groups = analyze(&run("!a:x1 !b:x~1 !c:y~1"), &Query::default());
    assert_eq!((groups.len(), groups[0].ranking[0].ef), (1, 2));
}

const TOGETHER: &str = "failing-tests [0, 1, 2]";
const APART: &str = "failing-tests-1 [1, 2], failing-tests-2 [0]";

#[test]
fn failures_split_only_when_they_share_nothing_but_common_code() {
    // All three run line 1. The first also runs line 2, and the others line 3.
    for (passing, expected) in [
        (&[("100", 4)][..], APART),
        (&[("100", 3)], TOGETHER),
        (&[("100", 5), ("000", 5)], APART),
        (&[("100", 5), ("000", 6)], TOGETHER),
        (&[("111", 2), ("100", 2)], APART),
        (&[("111", 3), ("100", 1)], TOGETHER),
    ] {
        let rows = passing
            .iter()
            .map(|(row, count)| format!("p{row} ").repeat(*count));
        let run = gathered(&format!("!a110 !b101 !c101 {}", String::from_iter(rows)));
        check(&run, &[], expected);
    }
}

#[test]
fn failures_that_share_no_code_split_unless_one_mutant_mends_both() {
    let apart = || gathered("!a100 !b010 !c010 p111 q111 r111");
    check(&apart(), &[], APART);
    for (effects, expected) in [("F=F", TOGETHER), ("=FF", APART), ("FAC", APART)] {
        let mut run = apart();
        mutant(&mut run, 1, effects, 3);
        check(&run, &[], expected);
    }
    let mut run = gathered("!a101 !b011 !c011");
    run.elements[2].kind = ElementKind::Evaluation;
    check(&run, &[], APART);
    check(&gathered("!a:x10 !b:x01"), &[], "x [0, 1]");
}

#[test]
fn a_spread_is_even_and_prefers_different_spectra() {
    let run = run("!a100 !b100 !c010 !d001 !e100 !f110 !g100 !h100 !i~111");
    for (most, expected) in [
        (2, &[0, 3][..]),
        (4, &[0, 2, 3, 5]),
        (6, &[0, 2, 3, 5, 1, 6]),
        (9, &[0, 2, 3, 5, 1, 4, 6, 7]),
    ] {
        let (signature, tests) = spread(&run, most).remove(0);
        assert_eq!(signature, "failing-tests");
        assert_eq!(tests.iter().map(|id| id.0).collect::<Vec<_>>(), expected);
    }
}
