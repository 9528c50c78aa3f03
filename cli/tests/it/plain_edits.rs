//! A mutant's outcome is that of the plain edit, whatever the code that holds it.

use crate::support::Folder;
use serde_json::Value;

/// The outcome of the one mutant whose name holds `text`.
#[track_caller]
fn outcome<'a>(report: &'a Value, text: &str) -> &'a str {
    let mutants = report["mutants"].as_array().unwrap().iter();
    let named = mutants.filter(|it| it["name"].as_str().unwrap().contains(text));
    let [mutant] = named.collect::<Vec<_>>()[..] else {
        panic!("not one mutant `{text}` in {report:#}");
    };
    mutant["outcome"].as_str().unwrap()
}

#[test]
fn captures_frames_and_constructors_change_no_outcome() {
    let project = Folder::project(
        r#"use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
        #[cfg_attr(any(), mutants::skip)] mod skipped;

        fn note(_: &u8) {}
        pub fn holder(held: std::rc::Rc<u8>) -> impl Fn() { move || { note(&held); } }
        #[test] fn holds() {
            let held = std::rc::Rc::new(1);
            let _never_called = holder(held.clone());
            assert_eq!(std::rc::Rc::strong_count(&held), 2);
        }

        // Each copy of the comparison has two more arrays in the frame.
        static BLOCK: [u8; 4096] = [0; 4096];
        fn block() -> [u8; 4096] { BLOCK }
        pub fn descend(levels: u32) {
            if levels != 0 && block() >= block() { descend(levels - 1) }
        }
        pub fn levels() -> u32 { 100 - 90 }
        #[test] fn descends() { descend(levels()) }

        static EARLY: AtomicU32 = AtomicU32::new(0);
        extern "C" fn early() { EARLY.store(3 * 4, Relaxed) }
        #[used] #[link_section = ".init_array.00101"] static START: extern "C" fn() = early;
        #[test] fn started() { assert_eq!(EARLY.load(Relaxed), 12) }"#,
    );
    project.write("src/skipped.rs", "pub fn never() -> u8 { 1 + 2 }");
    let operators = "--operators=arithmetic,relational,boundary,statement";
    let report = project
        .mutate(&[operators, "--format=json"])
        .exits(2)
        .json();
    for (name, expected) in [
        ("delete statement note", "caught"),
        ("- with + in levels", "missed"),
        ("- with + in descend", "caught"),
        ("* with + in early", "caught"),
    ] {
        assert_eq!(outcome(&report, name), expected, "{name}");
    }
    assert!(!report["mutants"].to_string().contains("skipped.rs"));
}

#[test]
fn a_long_expression_costs_no_other_function_its_mutants() {
    let project = Folder::project(&format!(
        "pub fn sum(a: i64) -> i64 {{ a{} }}
        pub fn untested(a: u32) -> u32 {{ a * 3 }}
        #[test] fn builds() {{}}",
        " + a".repeat(700)
    ));
    let names = "--re=with - in sum|untested";
    let report = project.mutate(&["--operators=basic", names, "--format=json"]);
    let summary = &report.exits(2).json()["summary"];
    assert_eq!([&summary["total"], &summary["uncovered"]], [704, 704]);
}

#[test]
fn a_malformed_exclusion_is_an_error() {
    Folder::project("\n#[cfg_attr(any(), mutants::exclude_re(\"(\"))] pub fn f() -> u8 { 2 }")
        .mutate(&["list"])
        .exits(1)
        .complains("src/lib.rs")
        .complains("line 2");
}

#[test]
fn constants_need_a_build_only_where_the_compiler_uses_another_value() {
    let project = Folder::project(
        "mod other;
        const LIMIT: u32 = 2 * 3;
        const SHARED: u32 = 4 << 1;
        const LENGTH: usize = 1 - 1 + 2;
        const fn never_evaluated(n: u32) -> u32 { n ^ 1 }
        pub fn is_small(n: u32) -> bool { (0..LIMIT).contains(&n) }
        pub fn shared() -> u32 { SHARED }
        #[test] fn all() {
            assert!(is_small(4));
            assert_eq!(shared(), other::shared());
            assert_eq!([0; LENGTH].len(), 2);
            never_evaluated(1);
        }",
    );
    project.write("src/other.rs", "pub fn shared() -> u32 { super::SHARED }");
    let ran = project.mutate(&["--operators=arithmetic,bitwise", "--format=json", "-v"]);
    let report = ran.json();
    for (name, expected, is_built) in [
        ("2:30: replace * with +", "missed", false),
        ("2:30: replace * with /", "caught", false),
        ("replace << with >>", "missed", true),
        ("replace - with +", "caught", true),
        ("replace + with -", "unviable", false),
        ("replace ^ with |", "missed", false),
    ] {
        assert_eq!(outcome(&report, name), expected, "{name}");
        let mut builds = ran.stderr.lines().filter(|it| it.contains("building for"));
        assert_eq!(builds.any(|it| it.contains(name)), is_built, "{name}");
    }

    project.write(
        "src/lib.rs",
        "pub const N: usize = 2 * 2;\n#[test] fn t() { let _ = [0; N]; }",
    );
    let same = project
        .mutate(&["--re=with \\+", "-v"])
        .exits(2)
        .prints("the same value");
    assert!(!same.stderr.contains("building for"), "{}", same.stderr);
}

fn add_readme(project: &Folder, text: &str) {
    let manifest = project.read("Cargo.toml").replace("doctest = false", "");
    project
        .write("Cargo.toml", manifest)
        .write("README.md", text);
}

#[test]
fn a_value_that_no_switch_reaches_causes_no_kill() {
    let project = Folder::project(
        r#"#![doc = include_str!("../README.md")]
        const fn key(n: u32) -> u32 { n * 3 }
        const ADMIN: u32 = key(7);
        pub fn is_admin(n: u32) -> bool { key(n) == ADMIN }
        const fn next(n: u32) -> u32 { n + 1 }
        pub const TWO: u32 = next(1);
        pub const LIMIT: u32 = 3 << 1;
        pub fn fits(n: u32) -> bool { n <= LIMIT }
        #[test] fn admits() { assert!(is_admin(7) && !is_admin(8)) }
        #[test] fn counts() { assert_eq!(next(4), 5) }"#,
    );
    let example = "```\nuse sample::*;\nassert!(fits(LIMIT) && !fits(LIMIT + 1));\n```";
    add_readme(&project, example);
    let names = r"--re=\* with \+|\+ with \*|<< with";
    let ran = project.mutate(&["--operators=basic", names, "--format=json", "-v"]);
    let report = ran.json();
    for (name, expected, is_built) in [
        ("* with + in key", "missed", true),
        ("+ with * in next", "caught", false),
        ("<< with >>", "missed", true),
    ] {
        assert_eq!(outcome(&report, name), expected, "{name}");
        let mut builds = ran.stderr.lines().filter(|it| it.contains("building for"));
        assert_eq!(builds.any(|it| it.contains(name)), is_built, "{name}");
    }
}

#[test]
fn an_edit_that_no_trial_entered_can_still_change_an_outcome() {
    let library = r#"#![doc = include_str!("../README.md")]
        pub const N: u32 = 3;
        pub fn double(n: u32) -> u32 { n * 2 }
        macro_rules! add { ($a:expr, $b:expr) => {{ let sum = $a + $b; sum }} }
        pub fn same(n: u32) -> u32 { add!(n, 0) }
        pub fn shout(text: String) -> String { add!(text, "!") }
        #[test] fn keeps() { assert_eq!(same(1), 1) }"#;
    let project = Folder::project(library);
    add_readme(
        &project,
        "```\nuse sample::*;\nassert_eq!(double(N), N + N);\n```",
    );
    let outcomes = || {
        let report = (project.mutate(&[r"--re=\* with \+|\+ with -", "--format=json"])).json();
        ["* with +", "+ with -"].map(|name| outcome(&report, name).to_owned())
    };
    assert_eq!(outcomes(), ["caught", "unviable"]);
    let edited = library
        .replace("= 3", "= 2")
        .replace("add!(text, \"!\")", "text");
    project.write("src/lib.rs", edited);
    assert_eq!(outcomes(), ["missed", "missed"]);
}

#[test]
fn a_comparison_that_no_input_tells_apart_is_not_run_and_says_so() {
    let project = Folder::project(
        "pub fn big(n: u32) -> bool { n > 100 }
        pub fn fits(v: &[u8], room: usize) -> bool { v.len() < room }
        pub fn later(a: &str, b: &str) -> bool { a > b }
        #[test] fn apart() { assert!(big(500) && !big(1) && fits(&[], 1) && later(\"b\", \"a\")); }
        #[test] fn full() { assert!(!fits(&[], 0)); }",
    );
    let ran = project.mutate(&["--re=with [<>]= in", "--format=json", "-v"]);
    let report = ran.exits(2).complains("tried 2 mutants").json();
    let mutants = report["mutants"].as_array().unwrap().iter();
    let found: Vec<_> = mutants
        .map(|it| (it["outcome"].as_str().unwrap(), it["hint"].as_str()))
        .collect();
    let never = Some("`n` was never 100 here");
    assert_eq!(
        found,
        [("missed", never), ("caught", None), ("missed", None)]
    );
}

#[test]
fn a_macros_body_is_mutated_as_its_plain_edit_would_be() {
    let project = Folder::project(
        "#[macro_export] macro_rules! doubled { ($n:expr) => { $n * 2 }; }
        macro_rules! sum { ($($n:expr),*) => {{ let mut all = 0; $({ all += $n; })* all }}; }
        macro_rules! getter { ($name:ident) => { pub fn $name(n: u8) -> bool { n >= 7 } }; }
        macro_rules! length { () => { 4 / 2 }; }
        getter!(is_late);
        #[test] fn all() {
            assert_eq!(doubled!(1 + 1), 4);
            assert_eq!(sum!(2, 3), 5);
            assert!(is_late(8));
            assert_eq!([0; length!()].len(), 2);
        }",
    );
    let operators = "--operators=arithmetic,boundary,macro-bodies";
    let ran = project.mutate(&[operators, "--format=json", "-v"]).exits(2);
    let report = ran.json();
    for (name, expected) in [
        ("* with + in doubled!", "missed"),
        ("* with / in doubled!", "caught"),
        ("+= with *= in sum!", "caught"),
        (">= with > in getter!", "missed"),
        ("/ with % in length!", "caught"),
    ] {
        assert_eq!(outcome(&report, name), expected, "{name}");
    }
    let mut builds = ran.stderr.lines().filter(|it| it.contains("building for"));
    assert!(builds.all(|it| it.contains("length!")), "{}", ran.stderr);
    let basic = project.mutate(&["list", "--operators=basic"]).exits(0);
    assert_eq!(basic.stdout, "");
}

#[test]
fn a_failing_test_spares_a_hung_one_its_second_run() {
    let project = Folder::project(
        "#[derive(Clone, Copy)] pub enum Step { One = 4 >> 2 }
        #[test] fn a_waits() { while Step::One as u8 != 1 { std::thread::park() } }
        #[test] fn b_checks() { for _ in 0..9 { assert_eq!(Step::One as u8, 1) } }",
    );
    let report = project.mutate(&["--operators=basic", "--format=json"]);
    assert_eq!(outcome(&report.exits(0).json(), ">> with <<"), "caught");
}

#[test]
fn a_build_of_its_own_counts_steps_and_outlasts_an_edit_elsewhere() {
    let library = "pub enum Step { One = 1 << 0, Two = 4 >> 1 }
        pub fn count() -> u8 { let mut n = 0u8; while n != 2 { n = n.wrapping_add(Step::Two as u8) } n }
        pub fn other() -> u8 { 7 }
        const fn slow() -> u32 { let mut i = 0; while i < 900_000 { i += 1 } i }
        pub const SLOW: u32 = slow();
        #[test] fn counts() { assert_eq!(count(), 2) }
        #[test] fn others() { assert!(other() > 0) }";
    let project = Folder::project(library);
    let run = |library: &str, expected: &str, is_built: bool| {
        project.write("src/lib.rs", library);
        let ran = project.mutate(&["--re=>> with <<", "--format=json", "-v"]);
        assert_eq!(outcome(&ran.json(), ">> with <<"), expected);
        assert_eq!(ran.stderr.contains("building for"), is_built, "{library}");
        ran.json()["mutants"][0]["id"].as_str().unwrap().to_owned()
    };
    let id = run(library, "timeout", true);
    project.mutate(&["show", &id]).prints("steps");
    run(&library.replace("{ 7 }", "{ 8 }"), "timeout", false);
    let with_user = library.replace("{ 7 }", "{ let _: [u8; 2] = [0; Step::Two as usize]; 7 }");
    run(&with_user, "unviable", true);
    run(&library.replace("n != 2", "n < 2"), "caught", true);
}
