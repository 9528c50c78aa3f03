//! Order, ties, levels and possible fixes.

use mergelens_coverage_data::{Run, SourceText};
use mergelens_localize::{Formula, Level, Method, Query, analyze};

use crate::support::{gathered, line, mutant, ranked, ranks, run};

#[track_caller]
fn check(run: &Run, level: Level, expected: &str) {
    let mut query = Query::default();
    query.level = level;
    assert_eq!(ranks(&analyze(run, &query)[0]), expected);
}

#[test]
fn ties_share_their_best_rank_and_unrun_lines_are_left_out() {
    let run = run("!a11100 p10010");
    check(&run, Level::Line, "1=2 1=3 3=1 4=4");
    check(&run, Level::Function, "1=f 1=g");
    check(&run, Level::File, "1=a.rs");
}

#[test]
fn scores_that_differ_by_rounding_alone_are_a_tie() {
    // 1 / sqrt(3 × 1) and 3 / sqrt(3 × 9).
    let run = run(&format!("!a11 !b01 !c01 {}", "p01 ".repeat(6)));
    let ranking = ranked(&run, Method::Combined).ranking;
    assert_eq!((ranking[1].rank, ranking[1].score), (1, ranking[0].score));
}

#[test]
fn infinite_scores_tie_with_each_other_alone() {
    let group = ranked(&run("!a111 p100"), Method::Spectrum(Formula::Dstar2));
    assert_eq!(ranks(&group), "1=2 1=3 3=1");
}

#[test]
fn a_function_is_shown_by_the_first_of_its_best_lines() {
    let mut query = Query::default();
    query.level = Level::Function;
    let top = analyze(&run("!a11111 p11100"), &query)
        .remove(0)
        .ranking
        .remove(0);
    assert_eq!(
        (&*top.name, top.place, top.ef, top.ep),
        ("g", Some(line(4)), 1, 0)
    );
}

#[test]
fn elements_of_one_line_are_one_entry_unless_another_tool_named_them() {
    let mut run = run("!a110 p100");
    for element in &mut run.elements {
        element.place = Some(line(7));
    }
    check(&run, Level::Line, "1=7");
    for (element, name) in run.elements.iter_mut().zip(["x", "y", "z"]) {
        element.name = Some(name.to_owned());
    }
    check(&run, Level::Line, "1=y 2=x 3=z");
}

#[test]
fn only_the_first_hundred_entries_have_a_reason() {
    let group = ranked(&run(&format!("!a{}", "1".repeat(102))), Method::Combined);
    let explained = group
        .ranking
        .iter()
        .rposition(|entry| entry.reason.is_some());
    assert_eq!(explained, Some(99));
}

#[test]
fn a_fix_mends_every_failure_tried_and_is_known_to_break_nothing() {
    for (effects, reach, expected) in [
        ("FF==", 5, Some((2, 2, 5))),
        ("FF--", 0, Some((2, 0, 0))),
        ("FF--", 5, None),
        ("FF=B", 5, None),
        ("FA==", 5, None),
        ("--==", 5, None),
    ] {
        let mut run = gathered("!a1 !b1 p1 q1");
        mutant(&mut run, 1, effects, reach);
        let fix = ranked(&run, Method::Combined).fixes.pop();
        assert_eq!(
            fix.map(|fix| (fix.fixed, fix.passing_tried, fix.passing_reach)),
            expected,
            "{effects}"
        );
    }
}

#[test]
fn fixes_come_by_their_lines_score_and_then_smallest_first() {
    let mut run = gathered("!a11 p10");
    run.sources.push(SourceText {
        path: "a.rs".to_owned(),
        text: "x\nlen > 1\n".to_owned(),
    });
    // Bytes taken out and put in, after a common start: 2; then 11, 5, 3 and 2.
    for (at, range, replacement) in [
        (1, 0..1, "y"),
        (2, 2..9, "true"),
        (2, 6..7, "+ 1 "),
        (2, 6..7, "=="),
        (2, 2..9, "len > 2"),
    ] {
        mutant(&mut run, at, "F=", 1);
        let edit = &mut run.evidence.mutants.last_mut().unwrap().edit;
        (edit.range, edit.replacement) = (range, replacement.to_owned());
    }
    let fixes = ranked(&run, Method::Combined).fixes;
    let order: Vec<_> = fixes.iter().map(|fix| &fix.edit.replacement).collect();
    assert_eq!(order, ["len > 2", "==", "+ 1 ", "true", "y"]);
}

#[test]
fn a_stub_for_a_whole_body_is_evidence_but_no_fix() {
    let mut run = gathered("!a11 p11");
    mutant(&mut run, 2, "F=", 1);
    run.evidence.mutants[0].edit.operator = "function-value".to_owned();
    let group = ranked(&run, Method::Combined);
    assert_eq!((&*ranks(&group), group.fixes.len()), ("1=2 2=1", 0));
}
