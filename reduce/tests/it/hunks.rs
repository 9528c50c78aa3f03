//! Cutting a change into hunks, and telling test code from the rest.

use std::path::Path;

use mergelens_reduce::{FileDiff, TestCode, is_test_file};

use crate::support::Random;

fn with_tests_only(old: &str, new: &str, tests: TestCode) -> String {
    let diff = FileDiff::new(old.into(), new.into(), tests);
    String::from_utf8(diff.apply(|index| diff.hunks()[index].is_test)).unwrap()
}

#[test]
fn a_function_and_its_test_are_separate_hunks() {
    let new = "fn a() {\n    2\n}\nfn b() {\n}\n#[cfg(all(test, unix))]\nmod tests {\n\n    fn t() {}\n}\n";
    let expected = "fn a() {\n    1\n}\n#[cfg(all(test, unix))]\nmod tests {\n\n    fn t() {}\n}\n";
    assert_eq!(
        with_tests_only("fn a() {\n    1\n}\n", new, TestCode::RustItems),
        expected
    );
}

#[test]
fn code_for_builds_without_tests_is_not_test_code() {
    assert_eq!(
        with_tests_only("", "#[cfg(not(test))]\nfn a() {}\n", TestCode::RustItems),
        ""
    );
}

#[test]
fn doctests_count_when_asked_for() {
    let new = "/// ```\n/// a();\n/// ```\nfn a() { 2 }\n";
    assert_eq!(
        with_tests_only("fn a() { 1 }\n", new, TestCode::RustItems),
        "fn a() { 1 }\n"
    );
    assert_eq!(
        with_tests_only("fn a() { 1 }\n", new, TestCode::RustItemsAndDoctests),
        new.replace('2', "1")
    );
}

#[test]
fn no_hunks_give_the_old_text_and_all_give_the_new() {
    let lines = [
        "fn a() {}\n",
        "\n",
        "#[test]\nfn t() {\n}\n",
        "fn b() {\r\n}\r\n",
        "fn c() {}",
    ];
    for seed in 0..100 {
        let mut random = Random::new(seed);
        let [old, new] = [0, 1].map(|_| {
            (0..random.below(9))
                .flat_map(|_| lines[random.below(5)].bytes())
                .collect::<Vec<u8>>()
        });
        let diff = FileDiff::new(old.clone(), new.clone(), TestCode::RustItems);
        assert_eq!(
            [diff.apply(|_| false), diff.apply(|_| true)],
            [old, new],
            "seed {seed}"
        );
    }
}

#[test]
fn test_files_are_known_by_place_name_or_declaration() {
    let read = |path: &Path| {
        (path == Path::new("src/lib.rs")).then(|| b"mod test; #[cfg(test)] mod checks;".to_vec())
    };
    for path in [
        "tests/a.rs",
        "x/tests/data/a.bin",
        "src/checks.rs",
        "src/checks/more.rs",
        "test_a.py",
        "a_test.go",
        "a.test.js",
        "conftest.py",
        "a.snap",
    ] {
        assert!(is_test_file(Path::new(path), read), "{path}");
    }
    for path in [
        "src/test.rs",
        "src/tests/mod.rs",
        "src/lib.rs",
        "contest.py",
        "Cargo.toml",
    ] {
        assert!(!is_test_file(Path::new(path), read), "{path}");
    }
}

#[test]
fn a_hunk_has_its_lines_and_its_words() {
    let old = "fn a() {}\n#[test] fn t() {}\nfn x() {}\n";
    let new = "fn a() {}\n    #[test] fn u() {}\nfn y() {}\nfn z() {}\n";
    let diff = FileDiff::new(old.into(), new.into(), TestCode::RustItems);
    let hunks: Vec<_> = diff
        .hunks()
        .iter()
        .map(|hunk| (hunk.old_lines.clone(), hunk.new_lines.clone(), hunk.is_test))
        .collect();
    assert_eq!(hunks, [(1..2, 1..2, true), (2..3, 2..4, false)]);
    assert_eq!(
        Vec::from_iter(diff.words(&diff.hunks()[1])),
        ["fn", "x", "y", "z"].map(str::as_bytes)
    );
    assert_eq!(with_tests_only(old, new, TestCode::Nowhere), old);
}

#[test]
fn an_example_ends_with_its_fence_or_its_comment() {
    let new = "//! a\n//! ```\n//! b\n//! ```\n//! c\n/// ```\nfn f() {}\n/// d\nfn g() {}\n";
    assert_eq!(
        with_tests_only("", new, TestCode::RustItemsAndDoctests),
        "//! ```\n//! b\n//! ```\n/// ```\n"
    );
}
