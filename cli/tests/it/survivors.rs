//! Working on survivors: showing, applying, accepting and retrying one, and gating a change.

use crate::support::Folder;

const LIBRARY: &str = "pub fn is_small(n: u32) -> bool { n < 5 }
pub fn double(n: u32) -> u32 { n * 2 }
#[test] fn small() { assert!(is_small(4) && !is_small(6)); }
#[test] fn doubles() { assert_eq!(double(3), 6); }
";
const BASIC: &str = "--operators=basic";
const ACCEPTED: &str = "accepted-mutants.txt";

fn id(project: &Folder, name: &str) -> String {
    let listed = project.mutate(&["list", "--re", name]).exits(0).stdout;
    listed.split(' ').next().unwrap().to_owned()
}

#[test]
fn a_survivor_is_shown_applied_and_tried_again_alone() {
    let project = Folder::project(LIBRARY);
    let (survivor, killed) = (id(&project, "< with <="), id(&project, r"\* with \+"));
    project.mutate(&[BASIC]).exits(2);
    let show = |id: &str| project.mutate(&["show", id]).exits(0);
    show(&survivor).prints("missed; reached by 1 test.\n  small\n");
    show(&killed).prints("killed by doubles").prints("left: 5");

    project.mutate(&["apply", &survivor]).exits(0);
    let test = "#[test] fn edge() { assert!(!is_small(5)); }\n";
    project.write(
        "src/lib.rs",
        format!("{test}{}", project.read("src/lib.rs")),
    );
    project.mutate(&[BASIC]).exits(4).complains("--undo");
    project
        .mutate(&["accept", "--prune"])
        .exits(1)
        .complains("still applied");
    project.mutate(&["clean"]).exits(0);
    project.mutate(&["apply", "--undo"]).exits(0);
    assert_eq!(project.read("src/lib.rs"), format!("{test}{LIBRARY}"));

    let alone = project
        .mutate(&["--id", &survivor])
        .exits(0)
        .prints("killed by edge");
    assert!(!alone.stderr.contains("--undo"));
    project
        .mutate(&["report"])
        .exits(1)
        .complains("no stored result");
    project
        .mutate(&["--id=0123456789"])
        .exits(1)
        .complains("no mutant `0123456789`");
}

#[test]
fn an_applied_mutant_is_remembered_through_a_stash_and_an_edit() {
    let project = Folder::project(LIBRARY);
    let survivor = id(&project, "< with <=");
    project.mutate(&["apply", &survivor]).exits(0);
    let applied = project.read("src/lib.rs");
    let accept = |text: &str| {
        project.write("src/lib.rs", text);
        project.mutate(&["accept", "--prune"])
    };
    accept(LIBRARY).exits(0);
    accept(&LIBRARY.replace("n < 5", "n < 6")).exits(0);
    accept(&applied).exits(1).complains("still applied");

    let formatted = applied.replace("{ n <= 5 }", "{\n    n <= 5\n}");
    project.write("src/lib.rs", &formatted);
    (project.mutate(&["apply", "--undo"]).exits(1)).complains("--forget");
    accept(&formatted).exits(1).complains("still applied");
    project.mutate(&["apply", "--undo", "--forget"]).exits(0);
    assert_eq!(project.read("src/lib.rs"), formatted);
    accept(&formatted).exits(0);
}

#[test]
fn a_kill_by_a_test_that_is_gone_prunes_nothing() {
    let project = Folder::project(LIBRARY);
    let edge = "#[test] fn edge() { assert!(!sample::is_small(5)); }";
    project.write("tests/edge.rs", edge);
    project.mutate(&[BASIC]).exits(0);
    std::fs::remove_file(project.path("tests/edge.rs")).unwrap();
    let survivor = id(&project, "< with <=");
    project
        .mutate(&["accept", &survivor, "--reason=unused"])
        .exits(0);
    (project.mutate(&["accept", "--prune"]).exits(0)).complains("removed 0 ");
}

#[test]
fn an_accepted_survivor_fails_no_gate_until_its_function_changes() {
    let project = Folder::project(LIBRARY);
    let survivor = id(&project, "< with <=");
    project
        .mutate(&["accept", "--survivors"])
        .exits(1)
        .complains("run `mutate` first");
    project
        .mutate(&["accept", &survivor])
        .exits(1)
        .complains("--reason");
    project.mutate(&[BASIC]).exits(2);
    project
        .mutate(&["accept", &survivor, "--reason=5 is never given"])
        .exits(0);
    let entry = format!("{survivor} src/lib.rs: replace < with <= in is_small -- 5 is never given");
    assert_eq!(project.read(ACCEPTED).lines().last(), Some(&*entry));
    let report = project
        .mutate(&["report", "--min-score=100"])
        .exits(0)
        .prints("1 accepted");
    assert!(!report.stderr.contains("warning"), "{}", report.stderr);

    // The entry outlasts an edit elsewhere, and goes with the shards.
    project.write("src/lib.rs", LIBRARY.replace("n * 2", "2 * n"));
    for shard in ["0", "1"] {
        let (part, out) = (
            format!("--shard={shard}/2"),
            format!("--out=target/{shard}"),
        );
        project
            .mutate(&[BASIC, "--fail-fast", &part, &out])
            .exits(0);
    }
    let joining = [
        "combine",
        "target/0",
        "target/1",
        "--out=target/all",
        "--format=json",
    ];
    let joined = project.mutate(&joining).exits(0).json();
    assert_eq!(joined["accepted"][0]["reason"], "5 is never given");
    assert_eq!(joined["summary"]["missed"], 0);

    project.write("src/lib.rs", LIBRARY.replace("n < 5", "5 > n"));
    project
        .mutate(&["accept", "--survivors"])
        .exits(1)
        .complains("for a current one");
    project
        .mutate(&[BASIC])
        .exits(2)
        .complains("--prune")
        .complains(&survivor);
    project.mutate(&["accept", "--survivors"]).exits(0);
    project
        .mutate(&["accept", "--prune"])
        .exits(0)
        .complains("removed 1 ");
    assert_eq!(project.read(ACCEPTED).lines().count(), 2);
    project.mutate(&[BASIC]).exits(0);
}

/// Ids are part of the format: checked-in files must name the same mutants after an upgrade.
#[test]
fn a_stored_file_of_version_1_is_read_however_it_was_saved() {
    let stored = include_str!("../stored/accepted-mutants-1.txt");
    let project = Folder::project(LIBRARY);
    project.mutate(&[BASIC]).exits(2);
    let from_windows = format!("\u{feff}{}", stored.replace('\n', "\r\n"));
    for text in [stored, &from_windows] {
        project.write(ACCEPTED, text);
        let report = project.mutate(&["report", "--min-score=100", "--format=json"]);
        assert_eq!(
            report.exits(0).json()["accepted"][0]["reason"],
            "5 is never given -- café"
        );
    }
}

#[test]
fn a_weakened_or_deleted_test_brings_in_what_it_reached() {
    let library = format!("{LIBRARY}const BASE: u32 = 2 + 5;\npub fn base() -> u32 {{ BASE }}\n");
    let project = Folder::project(&library);
    project
        .write(
            "tests/base.rs",
            "#[test] fn based() { assert_eq!(sample::base(), 7); }",
        )
        .write(".gitignore", "target");
    for command in [&["init"][..], &["add", "."], &["commit", "-m", "Start"]] {
        project.git(command).exits(0);
    }
    let index = std::fs::read(project.path(".git/index")).unwrap();
    let functions = |status| {
        let report = project
            .mutate(&[BASIC, "--since=HEAD", "--format=json"])
            .exits(status)
            .json();
        let mutants = report["mutants"].as_array().unwrap().iter();
        let mut functions: Vec<_> = mutants.map(|it| it["function"].to_string()).collect();
        functions.dedup();
        functions.join(" ").replace('"', "")
    };
    project.write(
        "src/lib.rs",
        format!("{library}#[test] fn more() {{ is_small(1); }}"),
    );
    assert_eq!(functions(0), "");
    project.write(
        "src/lib.rs",
        library.replace("assert_eq!(double(3), 6);", ""),
    );
    assert_eq!(functions(2), "double");
    project.write("src/lib.rs", &library);
    let switched_off = format!("#![cfg(any())]\n{}", project.read("tests/base.rs"));
    project.write("tests/base.rs", switched_off);
    assert_eq!(functions(2), "BASE base");
    std::fs::remove_file(project.path("tests/base.rs")).unwrap();
    assert_eq!(functions(2), "BASE base");
    assert_eq!(std::fs::read(project.path(".git/index")).unwrap(), index);
}

#[test]
fn a_weakened_helper_in_another_package_brings_in_what_its_tests_reached() {
    let project = Folder::project(
        "pub fn double(n: u32) -> u32 { n * 2 }
        #[test] fn doubles() { checks::same(double(3), 6) }",
    );
    let manifest = project.read("Cargo.toml").replace("[workspace]", "");
    let rest = "[dev-dependencies]\nchecks = { path = 'checks' }\n[workspace]";
    let helper = "pub fn same(a: u32, b: u32) { assert_eq!(a, b) }";
    project
        .write("Cargo.toml", format!("{manifest}\n{rest}"))
        .write(
            "checks/Cargo.toml",
            "[package]\nname = 'checks'\nedition = '2021'",
        )
        .write("checks/src/lib.rs", helper)
        .write(".gitignore", "target");
    for command in [&["init"][..], &["add", "."], &["commit", "-m", "Start"]] {
        project.git(command).exits(0);
    }
    project.write("checks/src/lib.rs", helper.replace("assert_eq!(a, b)", ""));
    (project.mutate(&[BASIC, "--since=HEAD"]).exits(2)).prints("in double");
}
