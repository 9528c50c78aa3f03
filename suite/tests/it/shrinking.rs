//! Shrinking a failing case.

use std::collections::HashSet;

use mergelens_suite::{Case, Output, Plan, Shrunk, Signature, Suite, Triple, oracle, shrink};

use crate::{case, ours_wins};

fn shrunk(case: &Case, merger: impl Fn(&Triple) -> Output) -> Shrunk {
    let mut calls = Vec::new();
    let shrunk = shrink(case, &merger(case.triple()), |triple| {
        calls.push(triple.clone());
        Ok::<_, ()>(merger(triple))
    });
    let shrunk = shrunk.unwrap();
    assert!(
        shrunk
            .tries
            .iter()
            .map(|tried| tried.case.triple())
            .eq(&calls)
    );
    assert_eq!(calls.iter().collect::<HashSet<_>>().len(), calls.len());
    shrunk
}

#[test]
fn many_failures_collapse_into_a_few() {
    let cases = Plan::sample(Suite::Normal, 200, 0)
        .cases()
        .map(Case::new)
        .collect::<Vec<_>>();
    let failing = cases
        .iter()
        .filter(|case| case.judge(&ours_wins(case.triple())).is_fail());
    let smallest: HashSet<_> = failing
        .map(|case| shrunk(case, ours_wins).case.triple().clone())
        .collect();
    let expected = [
        ["", "", "1000\n"],
        ["1000\n", "1000\n", ""],
        ["1000\n", "1001\n", ""],
    ];
    assert_eq!(smallest, HashSet::from(expected.map(Triple::from)));
}

#[test]
fn a_crash_keeps_its_signature() {
    let crash = |signature: &str| Output::Crash {
        signature: signature.into(),
        message: String::new(),
    };
    let merger = |triple: &Triple| {
        crash(if triple.ours.len() >= 15 {
            "long"
        } else {
            "short"
        })
    };
    let small = shrunk(&case("2786.5"), merger);
    assert_eq!(
        (small.case.triple().line_count(), small.output),
        (3, crash("long"))
    );
    assert!(
        small
            .tries
            .iter()
            .any(|tried| merger(tried.case.triple()) == crash("short"))
    );
}

#[test]
fn a_case_that_the_oracle_fails_too_loses_only_columns() {
    // [CA, CB, S, IA]: edits that touch, then columns that do not matter.
    let small = shrunk(&case(&format!("{}.0", 4 + 5 * 14 + 14 * 14 * 14)), oracle);
    assert_eq!(
        *small.case.triple(),
        Triple::from(["1000\n1001\n", "1002\n1001\n", "1000\n1003\n"])
    );
}

#[test]
fn long_files_lose_their_lines() {
    let small = shrunk(&case("long-files.984.0"), ours_wins);
    assert!(
        small.case.triple().line_count() <= 4,
        "{:?}",
        small.case.triple()
    );
}

#[test]
fn the_first_error_of_the_merger_ends_it() {
    let case = case("984.0");
    let mut calls = 0;
    let result = shrink(&case, &ours_wins(case.triple()), |_| {
        calls += 1;
        Err("interrupted")
    });
    assert_eq!((result.err(), calls), (Some("interrupted"), 1));
}

fn crash() -> Output {
    Output::Crash {
        signature: "signal 11".into(),
        message: String::new(),
    }
}

#[test]
fn a_signature_has_the_reason_and_for_an_error_its_kind() {
    let case = case("4.0");
    for (output, expected) in [
        (Ok("1001\n").into(), None),
        (Ok("1000\n").into(), Some("wrong-merge")),
        (
            Err("1001\n").into(),
            Some("error (reported conflicts, but has no markers)"),
        ),
        (crash(), Some("error (signal 11)")),
    ] {
        let signature = Signature::of(case.triple(), &output, case.judge(&output));
        assert_eq!(signature.map(|it| it.to_string()).as_deref(), expected);
    }
}

/// Shrinks a real merge, on which the merger crashes while `crashes` holds.
fn replayed(files: [&str; 3], crashes: impl Fn([&str; 3]) -> bool) -> Shrunk {
    let merger = |triple: &Triple| match crashes(triple.to_strs().unwrap()) {
        true => crash(),
        false => Output::TooLarge,
    };
    shrunk(&Case::replayed(Triple::from(files), b""), merger)
}

#[test]
fn a_line_goes_from_all_files_at_once_where_none_can_lose_it_alone() {
    let small = replayed(["x\n2024\nx\nx\n"; 3], |[base, ours, theirs]| {
        base == ours && base == theirs && base.contains("2024\nx")
    });
    assert_eq!(*small.case.triple(), Triple::from(["2024\nx\n"; 3]));
}

#[test]
fn copies_of_one_line_go_together() {
    let small = replayed(["a\nx\nx\nx\nb\n", "", "x\n"], |[base, _, theirs]| {
        base.contains('a') && base.matches('x').count() == 3 * theirs.matches('x').count()
    });
    assert_eq!(*small.case.triple(), Triple::from(["a\n", "", ""]));
}

#[test]
fn the_merger_runs_at_most_six_hundred_times() {
    let file: String = (0..200).map(|line| format!("{line}\n")).collect();
    let small = replayed([&file, "", ""], |[base, ..]| base == file);
    assert_eq!(small.tries.len(), 600);
}

#[test]
fn a_case_that_loses_no_line_keeps_its_expectation() {
    let case = Case::replayed(Triple::from(["", "a\n", ""]), b"by hand\n");
    let small = shrunk(&case, |triple| {
        if triple.ours.is_empty() {
            oracle(triple)
        } else {
            crash()
        }
    });
    assert_eq!(small.case.expected(), case.expected());
}

#[test]
fn edits_are_not_brought_so_close_that_a_good_merger_would_fail() {
    let timid = |triple: &Triple| {
        if triple.ours == triple.base || triple.theirs == triple.base {
            return oracle(triple);
        }
        let parts: [&[u8]; 5] = [
            b"<<<<<<<\n",
            &triple.ours,
            b"=======\n",
            &triple.theirs,
            b">>>>>>>\n",
        ];
        Output::Conflicts(parts.concat())
    };
    // [CA, S, CB]: without its middle column, the edits touch.
    let small = shrunk(&case("crlf.984.0"), timid).case;
    assert!(small.judge(&timid(small.triple())).is_fail());
    assert!(!small.judge(&oracle(small.triple())).is_fail());
}
