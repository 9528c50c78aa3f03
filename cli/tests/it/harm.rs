//! Layouts in which the private copy could lead back to the user's files, or go stale.

use crate::support::{Folder, Ran};
use std::os::unix::fs::symlink;

fn package(name: &str, more: &str) -> String {
    format!("[package]\nname = '{name}'\nedition = '2021'\n[lib]\ndoctest = false\n{more}")
}

#[test]
fn a_project_or_a_member_behind_a_link_is_left_as_it_was() {
    let folder = Folder::new();
    folder
        .write("real/Cargo.toml", "[workspace]\nmembers = ['member']")
        .write("shared/Cargo.toml", package("member", ""))
        .write(
            "shared/src/lib.rs",
            "#[test] fn writes() { std::fs::write(\"litter\", \"\").unwrap() }",
        );
    symlink("real", folder.path("link")).unwrap();
    symlink("../shared", folder.path("real/member")).unwrap();
    let before = folder.files();
    folder
        .localize(&["run", "--manifest-path=link/Cargo.toml"])
        .exits(0)
        .prints("1 passed");
    assert!(folder.files() == before);
}

#[test]
fn what_a_build_script_writes_is_current_and_is_restored() {
    let project = Folder::project(
        r#"mod made;
        pub fn keeps() -> bool { true }
        pub fn unchecked() -> u32 { 5 }
        #[test] fn current() { assert_eq!(made::n(), 2); }
        #[test] fn reads() {
            unchecked();
            if !keeps() { std::fs::remove_file("data.txt").unwrap(); }
            std::fs::read("data.txt").unwrap();
        }"#,
    );
    let script = r#"fn main() {
        println!("cargo::rerun-if-changed=build.rs");
        std::fs::write("src/made.rs", "pub fn n() -> u32 { 2 }").unwrap();
        std::fs::write("data.txt", "").unwrap();
    }"#;
    project
        .write("build.rs", script)
        .write("src/made.rs", "pub fn n() -> u32 { 1 }");
    let summary = &project
        .mutate(&["--operators=basic", "--format=json"])
        .exits(2)
        .json()["summary"];
    assert_eq!([&summary["caught"], &summary["missed"]], [3, 2]);
}

#[test]
fn each_member_gets_its_own_answer_though_their_tests_share_a_name() {
    let folder = Folder::new();
    folder
        .write("Cargo.toml", "[workspace]\nmembers = ['a', 'b']")
        .write("a/Cargo.toml", package("a", ""))
        .write("a/src/lib.rs", "")
        .write("a/tests/it.rs", "#[test] fn red() { panic!() }")
        .write(
            "b/Cargo.toml",
            package(
                "b",
                "[features]\nx = []\n[[test]]\nname = 'it'\nrequired-features = ['x']",
            ),
        )
        .write("b/src/lib.rs", "#[test] fn green() {}")
        .write("b/tests/it.rs", "");
    let rank_in = |dir: &str| {
        let mut command = folder.command(
            env!("CARGO_BIN_EXE_localize"),
            &["rank", "--formula=ochiai"],
        );
        Ran::of(command.current_dir(folder.path(dir))).exits(0)
    };
    rank_in("b").prints("No test failed");
    rank_in(".")
        .complains("other packages")
        .prints("1 test failed; 1 passed");
    // A saved report is no change to the sources.
    folder.write("ranking.json", "{}");
    assert!(!rank_in("a").stderr.contains("note: the"));
}

#[test]
fn a_module_that_a_test_names_by_its_path_has_our_edits() {
    let project = Folder::project("mod inner;");
    let test =
        "#[path = \"../src/inner.rs\"] mod inner; #[test] fn t() { assert_eq!(inner::f(), 5) }";
    project
        .write(
            "src/inner.rs",
            "const N: u8 = 3 + 2; pub fn f() -> u8 { N }",
        )
        .write("tests/by_path.rs", test);
    let summary = &project
        .mutate(&["--operators=basic", "--format=json"])
        .exits(0)
        .json()["summary"];
    assert_eq!([&summary["total"], &summary["caught"]], [4, 4]);
}
