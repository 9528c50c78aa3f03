//! Shrinking, and the examples that come of it.

use std::collections::HashSet;

use mergelens_suite::{Case, Example, Output, Plan, Shrunk, Suite, Triple, oracle, shrink};

fn case(id: &str) -> Case {
    Case::new(id.parse().unwrap())
}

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

fn ours_wins(triple: &Triple) -> Output {
    Output::Clean(triple.ours.clone())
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

#[test]
fn an_explainable_result_is_drawn_beside_the_expected_one() {
    let output = Output::from(Err("1000\n1002\n1001\n<<<<<<<\n1001\n=======\n>>>>>>>\n"));
    let expected = "\
expected                         actual
He:  [   S,  IG-,    S,  IA-]    Ha:  [   S,  IG-,    S,  IA-]
A:   [1000, 1002, 1001, 1001]    A:   [1000, 1002, 1001, 1001]
O:   [1000, null, 1001, null]    O:   [1000, null, 1001, null]
B:   [1000, 1002, 1001, null]    B:   [1000, 1002, 1001, null]
O'e: [1000, 1002, 1001, 1001]    O'a: [1000, 1002, 1001, ????]
";
    assert_eq!(Example::new(&case("2786.5"), &output).to_string(), expected);
}

#[test]
fn a_wrong_merge_has_its_wrong_lines_marked() {
    let output = Output::from(Ok("1000\n1000\n\x1b[2J\n1001\n1001\n"));
    let expected = "\
expected                         actual
He:  [   S,  IG-,    S,  IA-]      1000
A:   [1000, 1002, 1001, 1001]    ! 1000
O:   [1000, null, 1001, null]    ! \\u{1b}[2J
B:   [1000, 1002, 1001, null]      1001
O'e: [1000, 1002, 1001, 1001]      1001
                                 missing: 1002
";
    assert_eq!(Example::new(&case("2786.5"), &output).to_string(), expected);
}

#[test]
fn every_example_fits_the_screen() {
    let large =
        ["long-files.5.0", "long-run.5.0", "long-lines.2561.0"].map(|id| id.parse().unwrap());
    let sample = Plan::sample(Suite::Edges, 100, 3);
    let small = sample
        .cases()
        .filter(|id| id.kind().is_some_and(|kind| !kind.starts_with("long")));
    for id in small.chain(large) {
        let case = Case::new(id);
        for output in [
            oracle(case.triple()),
            Output::Clean([&case.triple().ours[..], b"stray"].concat()),
        ] {
            let text = Example::new(&case, &output).to_string();
            assert!(
                text.lines().all(|row| row.len() <= 76 && row.is_ascii()),
                "{id}\n{text}"
            );
            assert!(text.lines().count() < 100, "{id}\n{text}");
        }
    }
}

#[test]
fn a_long_real_file_is_shown_as_text_around_its_first_difference() {
    let file = |middle: &str| {
        (0..50)
            .map(|line| format!("{line}\n"))
            .collect::<String>()
            .replace("\n30\n", middle)
    };
    let triple = Triple::from([file("\n30\n"), file("\nours\n"), file("\n30\n")]);
    let case = Case::replayed(triple, file("\ncommitted\n").as_bytes());
    let text = Example::new(&case, &ours_wins(case.triple())).to_string();
    for part in [
        "O:   50 lines",
        "! ours",
        "(lines 28 to 47 of 50)",
        "missing: committed",
    ] {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

#[test]
fn a_diagram_has_the_fewest_columns() {
    let case = Case::replayed(Triple::from(["s\nx\n", "s\ns\n", "s\ny\n"]), b"");
    let text = Example::new(&case, &oracle(case.triple())).to_string();
    assert!(text.contains("Ha:  [   S,  IA-, CBXDAX]"), "{text}");
}
