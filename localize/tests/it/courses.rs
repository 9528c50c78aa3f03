//! What the course of a failing test adds to its ranking.

use mergelens_coverage_data::{Run, Stored, TestId};
use mergelens_localize::{Course, Findings, Group, OddValue, Query, Step, analyze};

use crate::support::{evidence, gathered, line, ranks, rounded, stack};

/// Of the first test. It has a step on each of so many lines, and all feed the failure.
fn course(lines: u32) -> Course {
    let mut course = Course::new(TestId(0));
    for at in 1..=lines {
        let mut step = Step::new("a.rs".to_owned(), vec![at]);
        step.feeds = true;
        course.steps.push(step);
    }
    course
}

fn ranked(run: &Run, course: Course) -> Group {
    let mut query = Query::default();
    query.findings.courses.push(course);
    analyze(run, &query).remove(0)
}

fn reason(group: &Group, at: u32) -> &str {
    let suspect = group.ranking.iter().find(|it| it.place == Some(line(at)));
    suspect.unwrap().reason.as_deref().unwrap()
}

#[test]
fn what_runs_only_after_the_failure_is_no_suspect_and_what_is_not_traced_stays_one() {
    let mut course = course(1);
    course.not_reached.insert(line(2));
    let group = ranked(&gathered("!a111 p101"), course);
    assert_eq!(ranks(&group), "1=1 1=3 3=2");
    assert!(group.ranking[1].is_suspected() && !group.ranking[2].is_suspected());
    assert!(reason(&group, 2).ends_with("only after the test has failed"));
}

#[test]
fn the_parts_that_passed_count_as_passing_tests() {
    let mut course = course(3);
    course.steps[1].passed_parts = 3;
    (course.steps[2].passed_parts, course.steps[2].feeds) = (1, false);
    let group = ranked(&gathered("!a111"), course);
    assert_eq!(evidence(&group, "spectrum"), [1.0, 0.5, 0.0]);
    assert!(reason(&group, 3).ends_with("only for checks of the test that passed"));
}

#[test]
fn a_panic_is_passed_back_to_what_it_read_and_what_let_it_run() {
    let mut run = gathered("!a111111");
    stack(&mut run, &[6]);
    let mut course = course(6);
    (course.steps[5].inputs, course.steps[5].parent) = (vec![2], Some(4));
    (course.steps[2].inputs, course.steps[1].inputs) = (vec![1], vec![0]);
    let group = ranked(&run, course);
    assert_eq!(evidence(&group, "panic"), [0.0, 0.7, 1.0, 0.0, 1.0, 1.0]);
    assert!(reason(&group, 2).ends_with("it leads to the panic at a.rs:6"));
}

#[test]
fn a_line_gains_by_the_suspicion_of_the_branch_that_it_is_in() {
    let mut course = course(4);
    (course.steps[2].parent, course.steps[3].parent) = (Some(0), Some(1));
    let group = ranked(&gathered("!a1111 p0100 q0100 r0100"), course);
    assert_eq!(evidence(&group, "branch"), [0.0, 0.0, 1.0, 0.5]);
    assert_eq!(ranks(&group), "1=3 2=4 3=1 4=2");
}

#[test]
fn an_odd_value_counts_and_is_told_by_how_many_examples_stand_against_it() {
    let mut course = course(2);
    for (step, examples) in course.steps.iter_mut().zip([1, 15]) {
        let mut odd = OddValue::new("a = 3 and b = 3".to_owned(), "they differ".to_owned());
        (odd.passing_runs, odd.examples) = (41, examples);
        step.odd_value = Some(odd);
    }
    let group = ranked(&gathered("!a11 p11"), course);
    assert_eq!(
        evidence(&group, "odd-value"),
        rounded(&[1.0 - 0.5_f64.sqrt(), 0.75])
    );
    assert!(!reason(&group, 1).contains("here"));
    assert!(
        reason(&group, 2).ends_with("here a = 3 and b = 3, while in 41 passing runs they differ")
    );
}

#[test]
fn findings_that_were_stored_open_whole() {
    let sample = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/stored/findings.mergelens"
    );
    let (run, attachments) = Run::load_with_attachments(sample.as_ref()).unwrap();
    let findings = Findings::from_attachments(&attachments).unwrap();
    let [course] = &findings.courses[..] else {
        panic!("{findings:?}")
    };
    assert_eq!(run.test(course.test).name, "table");
    assert_eq!(
        (
            course.failed_part.as_ref().unwrap().line,
            course.passed_parts
        ),
        (12, 4)
    );
    assert!(course.not_reached.iter().any(|it| it.line == 3));
    let step = course
        .steps
        .iter()
        .rfind(|it| it.lines == [6] && it.odd_value.is_some())
        .unwrap();
    assert_eq!(
        (step.file.as_str(), step.feeds, step.passed_parts),
        ("src/lib.rs", true, 4)
    );
    assert!(course.steps.iter().any(|it| !it.inputs.is_empty()) && step.parent.is_some());
    let odd = step.odd_value.as_ref().unwrap();
    assert_eq!(
        (&*odd.here, &*odd.otherwise),
        ("month = 3 and other = 3", "they differ")
    );
    assert_eq!((odd.passing_runs, odd.examples), (4, 4));
}
