//! The rules that only the edges suite and replayed merges have.

use mergelens_suite::{Case, Job, Output, Plan, Reason, Suite, Triple, Verdict, oracle};

use crate::tally;

fn verdict(id: &str, result: Result<&str, &str>) -> Verdict {
    Case::new(id.parse().unwrap()).judge(&result.into())
}

#[test]
fn the_oracle_fails_no_case_of_a_sample() {
    let counts = tally(&Plan::sample(Suite::Edges, 1_500, 0), oracle);
    let mut failures = Reason::ALL
        .iter()
        .filter(|reason| reason.verdict().is_fail());
    assert!(
        failures.all(|reason| !counts.contains_key(reason.name())),
        "{counts:?}"
    );
    assert!(counts["success"] > 1_400, "{counts:?}");
}

#[test]
fn a_glued_marker_is_an_error_and_an_added_line_end_is_not() {
    let glued = "<<<<<<< a\n1001=======\n1002>>>>>>> b\n";
    assert_eq!(
        verdict("no-newline.13.0", Err(glued)),
        Verdict::Fail(Reason::Error)
    );
    let apart = "<<<<<<< a\n1001\n=======\n1002\n>>>>>>> b\n";
    assert_eq!(verdict("no-newline.13.0", Err(apart)), Verdict::Success);
}

#[test]
fn an_unchanged_side_must_give_the_other_side() {
    assert_eq!(verdict("crlf.4.0", Ok("1001\r\n")), Verdict::Success);
    assert_eq!(
        verdict("crlf.4.0", Ok("1001\n")),
        Verdict::Fail(Reason::BrokenLaw)
    );
}

#[test]
fn swapped_sides_must_mirror_the_result() {
    let job = Job::single("crlf.13.0".parse().unwrap());
    let output = oracle(job.triple());
    assert_eq!(
        job.judge_mirrored(&output, &oracle(&job.mirror().unwrap()))[0].1,
        Verdict::Success
    );
    assert_eq!(
        job.judge_mirrored(&output, &output)[0].1,
        Verdict::Inconclusive(Reason::Asymmetric)
    );
    assert_eq!(Job::single("13.0".parse().unwrap()).mirror(), None);
}

#[test]
fn a_search_past_its_limit_is_inconclusive() {
    let case = Case::new("long-run.393.0".parse().unwrap());
    let text = format!("1002\n{}1001\n", "}\n".repeat(201));
    assert_eq!(
        case.judge(&Output::Clean(text.into())),
        Verdict::Inconclusive(Reason::TooLarge)
    );
}

#[test]
fn a_replayed_merge_is_wrong_only_if_no_alignment_gives_it() {
    let middle: String = (0..5_000).map(|line| format!("{line}\n")).collect();
    let file = |first: &str, last: &str| format!("{first}\n{middle}{last}\n");
    let triple = Triple::from([file("a", "z"), file("A", "z"), file("a", "Z")]);
    let judge = |committed: String, result: String| {
        Case::replayed(triple.clone(), committed.as_bytes()).judge(&Output::Clean(result.into()))
    };
    assert_eq!(judge(file("A", "Z"), file("A", "Z")), Verdict::Success);
    assert_eq!(
        judge(file("A", "by hand"), file("A", "Z")),
        Verdict::Inconclusive(Reason::DiffersFromCommit)
    );
    assert_eq!(
        judge(file("A", "Z"), file("A", "z")),
        Verdict::Fail(Reason::WrongMerge)
    );
}

#[test]
fn a_mirror_counts_only_where_both_results_can_be_judged() {
    let job = Job::single("real-markers.13.0".parse().unwrap());
    let block = |ours: &str, theirs: &str| {
        Output::from(Err(format!("<<<<<<<<\n{ours}========\n{theirs}>>>>>>>>\n")))
    };
    let (ours, theirs) = ("<<<<<<< ours\n", ">>>>>>> theirs\n");
    let right = block(ours, theirs);
    for (output, mirrored, expected) in [
        (&right, block(theirs, ours), "success"),
        (&right, block(theirs, ""), "inconclusive (asymmetric)"),
        (&right, block("", ours), "inconclusive (asymmetric)"),
        (&right, Output::TooLarge, "inconclusive (too-large)"),
        (&Ok("").into(), Output::TooLarge, "fail (wrong-merge)"),
        (
            &Err("<<<<<<<\n=======\n=======\n>>>>>>>\n").into(),
            Output::TooLarge,
            "inconclusive (ambiguous-markers)",
        ),
    ] {
        assert_eq!(
            job.judge_mirrored(output, &mirrored)[0].1.to_string(),
            expected
        );
    }
}

#[test]
fn conflicts_in_a_replayed_merge_are_inconclusive() {
    let case = Case::replayed(Triple::from(["o\n", "a\n", "b\n"]), b"a\n");
    assert_eq!(
        case.judge(&oracle(case.triple())),
        Verdict::Inconclusive(Reason::Conflicted)
    );
}

#[test]
fn a_triple_is_strings_only_if_it_is_utf8() {
    assert_eq!(
        Triple::from(["o", "a", "b"]).to_strs(),
        Some(["o", "a", "b"])
    );
    assert_eq!(crate::case("not-utf8.1.0").triple().to_strs(), None);
}
