//! Verdicts from JUnit XML, and how they are joined with coverage.

use mergelens_coverage_data::Outcome::{self, Failed, Flaky, Ignored, Passed};
use mergelens_coverage_data::{ImportError, Run};

use crate::formats::read;

fn joined(cases: &str, context: &str) -> Result<Run, ImportError> {
    read(&[
        ("junit.xml", &format!("<testsuite>{cases}</testsuite>")),
        (
            "a.info",
            &format!("TN:{context}\nSF:a.c\nDA:1,1\nend_of_record\n"),
        ),
    ])
}

#[track_caller]
fn check(cases: &str, expected: Outcome) {
    let run = joined(
        &cases
            .replace("<t", "<testcase name='t'")
            .replace("</t>", "</testcase>"),
        "t",
    )
    .unwrap();
    assert_eq!(
        Vec::from_iter(run.tests.iter().map(|test| test.outcome)),
        [expected]
    );
    assert_eq!(run.tests[0].failure.is_some(), expected != Passed);
}

#[test]
fn a_case_has_the_outcome_of_its_children_or_its_status() {
    check("<t classname=''><system-out/></t>", Passed);
    check("<t status='disabled'/>", Ignored);
    check("<t><flakyFailure/></t>", Flaky);
    check("<t><system-out/><error/><skipped/></t>", Failed);
}

#[test]
fn a_repeated_case_is_flaky_only_if_two_runs_of_it_disagree() {
    check("<t/><t/>", Passed);
    check("<t/><t><skipped/></t>", Passed);
    check("<t><skipped/></t><t><failure/></t>", Failed);
    check("<t><failure/></t><t/>", Flaky);
}

/// `expected` has the cases that get the context's coverage, or part of the error.
#[track_caller]
fn check_name(cases: &[&str], context: &str, expected: Result<&[&str], &str>) {
    let xml: String = cases
        .iter()
        .map(|name| format!("<testcase name='{name}'/>"))
        .collect();
    match (joined(&xml, context), expected) {
        (Ok(run), _) => {
            let tests = run.covering(run.elements[0].place.as_ref().unwrap());
            assert_eq!(
                Ok(&Vec::from_iter(tests.iter().map(|test| &*test.name))[..]),
                expected
            );
        }
        (Err(error), _) => assert!(
            expected.is_err_and(|part| error.to_string().contains(part)),
            "{error}"
        ),
    }
}

#[test]
fn a_context_goes_to_the_case_that_it_names_most_strictly() {
    check_name(&["a_b.c", "a.b.c"], "a/b.py::c", Ok(&["a.b.c"]));
    check_name(
        &["a_b.c", "a.b.c"],
        "a_b_c",
        Err("could be `a_b.c` or `a.b.c`"),
    );
    check_name(&["x.a.b", "a.b"], "a_b", Ok(&["a.b"]));
    check_name(&["m::a::b", "c"], "b", Ok(&["m::a::b"]));
    check_name(&["a.b", "c"], "static|a.b", Ok(&["a.b"]));
    check_name(&["a.t[1]", "a.t[2]", "a.u"], "t", Ok(&["a.t[1]", "a.t[2]"]));
    check_name(
        &["a.t[1]", "b.t[1]"],
        "t",
        Err("could be `a.t[1]` or `b.t[1]`"),
    );
}
