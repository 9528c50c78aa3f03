//! `localize rank --data`, `export` and `coverage`.

use crate::support::Folder;
use serde_json::{Value, json};

const LIBRARY: &str = "\
pub fn admit(age: u32, ticket: bool, escorted: bool) -> bool {
    if (age > 18 || escorted) && ticket {
        return true;
    }
    false
}

pub fn unused() -> u32 {
    7
}

#[test]
fn adult() { assert!(admit(30, true, false)); }
#[test]
fn no_ticket() { assert!(!admit(9, false, true)); }
#[test]
fn just_of_age() { assert!(admit(18, true, false)); }
";

#[test]
fn a_projects_run_gives_coverage_and_exports_that_rank_the_same() {
    let folder = Folder::new();
    let manifest =
        "[package]\nname = 'gate'\nedition = '2024'\n[lib]\ndoctest = false\n[workspace]\n";
    folder
        .write("Cargo.toml", manifest)
        .write("src/lib.rs", LIBRARY);

    let report = folder
        .localize(&["coverage", "--format", "json"])
        .exits(0)
        .json();
    let decision = &report["files"][0]["decisions"][0];
    assert_eq!([&decision["true"], &decision["false"]], [1, 2]);
    // `escorted` was true once, but the missing ticket masked it.
    assert_eq!(
        decision["missing"],
        json!([{"line": 2, "condition": "escorted", "value": true}])
    );
    (folder.localize(&["coverage", "--format", "lcov"]).exits(0))
        .prints("DA:2,3\nDA:3,1\nDA:5,2\n")
        .prints("DA:9,0\n");
    assert_eq!(
        folder
            .localize(&["coverage", "--covering", "lib.rs:3:9", "--format", "json"])
            .json()["tests"],
        json!([{"name": "adult", "outcome": "passed"}])
    );
    (folder
        .localize(&["coverage", "--covering", "src/lib.rs:40"])
        .exits(1))
    .complains("the nearest line that does is 9");

    for format in ["gzoltar", "tcm", "run"] {
        folder
            .localize(&["export", "--to", format, &format!("target/{format}")])
            .exits(0);
    }
    for view in [
        ["--formula=ochiai", "--level=line"],
        ["--formula=op2", "--level=function"],
    ] {
        let ranking = |data: &[&str]| -> Value {
            let arguments = [&["rank", "--format=json"], &view[..], data].concat();
            folder.localize(&arguments).exits(0).json()["ranking"].clone()
        };
        let own = ranking(&[]);
        assert_eq!(own[0]["function"], "admit");
        for data in [
            "--data=target/gzoltar",
            "--data=target/tcm",
            "--data=target/run",
        ] {
            assert_eq!(ranking(&[data]), own, "{data}");
        }
    }
}

#[test]
fn imported_test_code_is_pointed_out_and_can_be_excluded() {
    let folder = Folder::new();
    folder
        .write("matrix", "1 1 -\n0 1 +\n")
        .write("spectra", "p.CartTest#9\np.Cart#4\n");
    let ran = folder
        .localize(&["rank", "--data", ".", "--format", "json"])
        .exits(0);
    assert_eq!(
        ran.complains("--exclude-test-code").json()["ranking"][0]["name"],
        "p.CartTest#9"
    );
    let ran = folder.localize(&[
        "rank",
        "--data",
        ".",
        "--format",
        "json",
        "--exclude-test-code",
    ]);
    assert_eq!(ran.exits(0).json()["ranking"][0]["name"], "p.Cart#4");
    folder.write("matrix", "1 1 -\n0 +\n");
    folder
        .localize(&["rank", "--data", "matrix"])
        .exits(1)
        .complains("matrix:2: ");
}

#[test]
fn coverage_without_verdicts_needs_results_and_strays_are_counted() {
    let folder = Folder::new();
    let record = "SF:a.c\nDA:1,1\nend_of_record\n";
    folder
        .write("t.info", format!("TN:bad\n{record}TN:stray\n{record}"))
        .write(
            "r.xml",
            "<testsuite><testcase name='bad'><error/></testcase></testsuite>",
        );
    folder
        .localize(&["rank", "--data", "t.info"])
        .exits(1)
        .complains("--results");
    (folder
        .localize(&["rank", "--data", "t.info", "--results", "r.xml"])
        .exits(0))
    .prints("a.c:1")
    .complains("no JUnit result, left out; the first is stray");
}
