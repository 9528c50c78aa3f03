//! `mutate` on small projects.

use crate::support::{Folder, Ran, eventually, is_running};
use serde_json::Value;

const LIBRARY: &str = r#"pub const LIMIT: u32 = 2 + 3;
pub fn halvings(mut n: u32) -> u32 {
    let mut count = 0;
    while n > 1 {
        n >>= 1;
        count += 1;
    }
    count
}
pub fn is_small(n: u32) -> bool { n < LIMIT }
pub fn unused(n: u32) -> u32 { !n }
pub fn greet(name: String) -> String { name + "!" }
#[cfg(windows)]
pub fn elsewhere() -> u32 { 7 }

#[test] fn halves() { assert_eq!(halvings(8), 3); }
#[test] fn small() { assert!(is_small(4) && !is_small(6)); }
#[test] fn greets() { assert_eq!(greet("a".into()), "a!"); }
"#;

fn outcome<'a>(report: &'a Value, name: &str) -> &'a Value {
    let mut mutants = report["mutants"].as_array().unwrap().iter();
    &mutants
        .find(|mutant| mutant["name"].as_str().unwrap().ends_with(name))
        .unwrap_or_else(|| panic!("no {name} in {report:#}"))["outcome"]
}

#[test]
fn every_outcome_is_told_apart_and_the_result_can_be_used() {
    let project = Folder::project(LIBRARY);
    let report = project
        .mutate(&["--operators=basic", "--format=json"])
        .exits(2)
        .json();
    for (name, expected) in [
        ("replace halvings -> u32 with 0", "caught"),
        ("replace >>= with <<= in halvings", "caught"),
        ("replace > with >= in halvings", "caught"),
        ("replace < with <= in is_small", "missed"),
        ("delete ! in unused", "uncovered"),
        ("replace + with - in greet", "unviable"),
        ("replace elsewhere -> u32 with 0", "not_built"),
        ("replace + with *", "missed"),
    ] {
        assert_eq!(outcome(&report, name), expected, "{name}");
    }
    assert_eq!(
        project.mutate(&["report", "--format=json"]).exits(2).json(),
        report
    );
    project
        .mutate(&["report", "--min-score=10"])
        .exits(0)
        .prints("+   10 | pub fn is_small(n: u32) -> bool { n <= LIMIT }");
    project.mutate(&["report", "--min-score=99"]).exits(2);

    let listed = project
        .mutate(&["list", "--operators=basic", "--re=with <= in is_small"])
        .exits(0)
        .stdout;
    let id = listed.split(' ').next().unwrap();
    project
        .mutate(&["show", id])
        .exits(0)
        .prints("missed; reached by 1 test");
    project.mutate(&["apply", id]).exits(0);
    assert_eq!(
        project.read("src/lib.rs"),
        LIBRARY.replace("n < LIMIT", "n <= LIMIT")
    );
}

#[test]
fn switches_and_separate_builds_agree() {
    let project = Folder::project(LIBRARY);
    let outcomes = |more: &[&str]| {
        let report = project
            .mutate(
                &[
                    &[
                        "--operators=basic",
                        "--format=json",
                        "--re=with . in greet|with <?= in is_small|with == in halvings",
                    ],
                    more,
                ]
                .concat(),
            )
            .json();
        report["mutants"]
            .as_array()
            .unwrap()
            .iter()
            .map(|mutant| mutant["outcome"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(outcomes(&[]), ["caught", "missed", "unviable", "unviable"]);
    assert_eq!(outcomes(&["--rebuild"]), outcomes(&[]));
}

#[test]
fn a_loop_without_end_is_stopped_and_failing_tests_are_refused() {
    let project = Folder::project(
        "pub fn count(to: u32) -> u32 { let mut n = 0; while n < to { n += 1; } n }
        #[test] fn counts() { assert_eq!(count(3), 3); }
        #[test] fn red() { panic!(\"already\"); }",
    );
    project
        .mutate(&["--file=nothing.rs"])
        .exits(1)
        .complains("no mutant matches");
    project
        .mutate(&["--operators=basic"])
        .exits(4)
        .complains("already")
        .complains("--skip-failing");
    let report = project
        .mutate(&["--operators=basic", "--skip-failing", "--format=json"])
        .exits(0)
        .json();
    assert_eq!(outcome(&report, "replace += with *= in count"), "timeout");
    assert_eq!(report["left_out"][0], "red");
}

#[test]
fn ctrl_c_keeps_the_finished_results_and_no_signal_leaves_a_child() {
    let project = Folder::project(
        r#"pub fn first() -> u32 { 5 }
        pub fn second() -> u32 { 5 }
        #[test] fn one() { assert_eq!(first(), 5); }
        #[test] fn two() {
            if second() != 5 {
                let child = std::process::Command::new("sleep").arg("600").spawn().unwrap();
                std::fs::write(std::env::var("MARKER").unwrap(), child.id().to_string()).unwrap();
                std::thread::park();
            }
        }"#,
    );
    for signal in ["-INT", "-KILL"] {
        project.write("target/marker", "");
        let mut command = project.command(
            env!("CARGO_BIN_EXE_mutate"),
            &[
                "--operators=basic",
                "-j1",
                "--timeout=600",
                "-q",
                "--fresh",
                "--allow-write=target/marker",
            ],
        );
        let mut running = command
            .env("MARKER", project.path("target/marker"))
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap();
        let child: u32 = eventually(|| project.read("target/marker").parse().ok());
        Ran::of(&mut project.command("sh", &["-c", &format!("kill {signal} {}", running.id())]))
            .exits(0);
        assert_eq!(
            running.wait().unwrap().code(),
            (signal == "-INT").then_some(130)
        );
        eventually(|| (!is_running(child)).then_some(()));
        let summary = &project.mutate(&["report", "--format=json"]).json()["summary"];
        assert_eq!([&summary["caught"], &summary["not_run"]], [2, 2]);
    }
    project.mutate(&["clean"]).exits(0);
}

#[test]
fn joined_shards_equal_the_whole_run() {
    let project = Folder::project(LIBRARY);
    let run = |more: &[&str]| {
        project.mutate(
            &[
                &[
                    "--operators=basic",
                    "--format=json",
                    "--re=halvings|is_small",
                ],
                more,
            ]
            .concat(),
        )
    };
    run(&["--shard=0/2", "--out=target/0"]);
    run(&["--shard=1/2", "--out=target/1"]);
    let joined = project
        .mutate(&[
            "combine",
            "target/1",
            "target/0",
            "--out=target/all",
            "--format=json",
        ])
        .exits(2)
        .json();
    assert_eq!(joined, run(&[]).json());
    project
        .mutate(&["combine", "target/1", "--out=target/all"])
        .exits(1)
        .complains("shard 0/2 is missing");
}

#[test]
fn a_change_or_the_peers_file_chooses_the_mutants() {
    let project = Folder::project(&format!("#[path = \"ü b.rs\"] mod moved;\n{LIBRARY}"));
    project
        .write("src/old.rs", LIBRARY)
        .write("logo.png", [0, 1]);
    for command in [
        &["init"][..],
        &["add", "."],
        &["commit", "-m", "Start"],
        &["mv", "src/old.rs", "src/ü b.rs"],
    ] {
        project.git(command).exits(0);
    }
    project
        .write("src/ü b.rs", LIBRARY.replace("count += 1", "count += 2"))
        .write("logo.png", [0, 2]);
    let list = |flag: &str| project.mutate(&["list", "--operators=basic", flag]);
    let since = list("--since=HEAD")
        .exits(0)
        .prints("src/ü b.rs:6:15: replace += with -= in")
        .stdout;
    assert!(
        since.lines().all(|line| line.contains("ü b.rs")
            && line.contains("halvings")
            && !line.contains(">>=")),
        "{since}"
    );

    let diff = project.git(&["diff", "-M", "HEAD"]).stdout;
    project
        .write(
            "change.diff",
            format!("\u{feff}{}", diff.replace('\n', "\r\n")),
        )
        .write("empty.diff", "");
    assert_eq!(list("--in-diff=change.diff").stdout, since);
    project
        .mutate(&["--in-diff=empty.diff", "--min-score=90"])
        .exits(0);
    project.write("src/ü b.rs", LIBRARY);
    list("--in-diff=change.diff").exits(1).complains("line 6");
    list("--in-diff=Cargo.toml")
        .exits(1)
        .complains("not a unified diff");

    project.write(
        ".cargo/mutants.toml",
        "exclude_globs = ['ü*']\nexamine_re = ['unused']\ntest_tool = 'nextest'",
    );
    let kept = list("-q").exits(0).complains("`test_tool`").stdout;
    assert!(
        !kept.is_empty() && kept.lines().all(|line| line.contains("src/lib.rs:12:")),
        "{kept}"
    );
}

#[test]
fn a_pasted_diff_with_trailing_spaces_still_counts() {
    let project = Folder::project("pub fn f(n: u32) -> bool { n > 1 }\n");
    let diff = "--- a/src/lib.rs \n+++ b/src/lib.rs \n@@ -1 +1 @@ \n-old \n+pub fn f(n: u32) -> bool { n > 1 } \n";
    project.write("pasted.diff", diff);
    project
        .mutate(&["list", "--in-diff=pasted.diff"])
        .exits(0)
        .prints("replace > with >= in f");
}

#[test]
fn a_mutant_that_is_only_slower_is_not_killed() {
    let project = Folder::project(
        "pub fn fibonacci(n: usize, known: &mut [u64]) -> u64 {
            if known[n] != 0 { return known[n]; }
            known[n] = match n {
                0 | 1 => 1,
                _ => fibonacci(n - 1, known) + fibonacci(n - 2, known),
            };
            known[n]
        }
        pub fn fetch(is_ready: bool) -> u32 {
            if !is_ready { std::thread::sleep(std::time::Duration::from_millis(1500)); }
            7
        }
        #[test] fn counts() { assert_eq!(fibonacci(31, &mut [0; 32]), 2_178_309); }
        #[test] fn fetches() { assert_eq!(fetch(true), 7); }",
    );
    let lost_cache = "!= 0 with false in fibonacci";
    let needless_wait = "delete ! in fetch";
    for limit in [&[][..], &["--timeout=600"]] {
        let flags = ["--format=json", "--re", lost_cache, "--re", needless_wait];
        let report = project.mutate(&[&flags, limit].concat()).exits(2).json();
        assert_eq!(outcome(&report, lost_cache), "missed");
        assert_eq!(outcome(&report, needless_wait), "missed");
    }
}

#[test]
fn a_loop_that_repeats_its_state_is_cut_short_unless_it_waits() {
    let project = Folder::project(
        "use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
        use std::time::Duration;
        pub fn count(to: u32) -> u32 { let mut n = 0; while n < to { n += 1; } n }
        pub fn wait(done: &AtomicBool) {
            while !done.load(SeqCst) { std::thread::sleep(Duration::from_millis(5)); }
        }
        #[test] fn counts() { assert_eq!(count(3), 3); }
        #[test] fn waits() {
            static DONE: AtomicBool = AtomicBool::new(false);
            std::thread::spawn(|| { std::thread::sleep(Duration::from_millis(400)); DONE.store(true, SeqCst) });
            wait(&DONE);
        }",
    );
    let flags = [
        "--format=json",
        r"--re=with \*= in count|delete statement.*sleep",
    ];
    let report = project.mutate(&flags).exits(2).json();
    assert_eq!(report["summary"]["total"], 2);
    assert_eq!(outcome(&report, "with *= in count"), "timeout");
    assert_eq!(report["mutants"][1]["outcome"], "missed");
    if cfg!(target_os = "linux") {
        let id = report["mutants"][0]["id"].as_str().unwrap();
        let shown = project.mutate(&["show", id, "--format=json"]).json();
        let words = shown["failure"].as_str().unwrap().split(' ');
        let steps: Vec<u64> = words.flat_map(str::parse).collect();
        assert!(steps[0] < 10_000_000, "{shown}");
    }
}

#[test]
fn a_build_dependency_of_an_unchosen_package_needs_no_builds() {
    let workspace = Folder::new();
    let package = |name: &str| format!("[package]\nname = '{name}'\nedition = '2021'\n");
    workspace
        .write(
            "Cargo.toml",
            "[workspace]\nmembers = ['base', 'user']\nresolver = '2'",
        )
        .write("base/Cargo.toml", package("base"))
        .write(
            "base/src/lib.rs",
            "pub fn big(n: u32) -> bool { n > 100 }\n#[test] fn t() { big(1); }",
        )
        .write(
            "user/Cargo.toml",
            package("user") + "[build-dependencies]\nbase.path = '../base'",
        )
        .write("user/build.rs", "fn main() {}")
        .write("user/src/lib.rs", "");
    let builds = |chosen: &str| {
        let ran = workspace.mutate(&["-v", "--lib", "--re=> with >=", chosen]);
        ran.exits(2).stderr.contains("building for")
    };
    assert!(!builds("--package=base"));
    assert!(builds("--workspace"));
}
