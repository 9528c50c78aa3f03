//! Ranking after the developer's own edits and merges.

use crate::support::{Folder, Ran};
use serde_json::{Value, json};

const SHOP: &str = "const RATES: [u32; 3] = [
    0,
    7,
    19,
];
pub fn tax(class: usize, net: u32) -> u32 {
    net * RATES[class] / 100
}
pub fn total(prices: &[u32]) -> u32 {
    let mut sum = 0;
    for price in prices {
        sum += price;
        sum += tax(1, *price);
    }
    sum
}
pub fn label(class: usize) -> &'static str {
    match class {
        1 => \"reduced\",
        _ => \"other\",
    }
}
#[test] fn taxes() { assert_eq!(tax(2, 100), 19) }
#[test] fn totals() { assert_eq!(total(&[100, 200]), 321) }
#[test] fn nothing() { assert_eq!(total(&[]), 0) }
#[test] fn labels() { assert_eq!([label(1), label(2)], [\"reduced\", \"other\"]) }
";

fn commit(project: &Folder, subject: &str) {
    project.git(&["add", "."]).exits(0);
    project.git(&["commit", "-m", subject]).exits(0);
}

fn committed(library: &str) -> Folder {
    let project = Folder::project(library);
    project.write(".gitignore", "target\nCargo.lock\n");
    project.git(&["init", "-b", "main"]).exits(0);
    commit(&project, "Start");
    project
}

fn edit(project: &Folder, old: &str, new: &str) {
    let text = project.read("src/lib.rs");
    assert!(text.contains(old), "{old}");
    project.write("src/lib.rs", text.replacen(old, new, 1));
}

/// The report, and how many builds it took.
fn run(project: &Folder, flags: &[&str]) -> (Value, usize) {
    let ran = project.localize(&[&["run", "-v", "--format=json"], flags].concat());
    let ran = ran.exits(2).complains("suspects so far:");
    (ran.json(), ran.stderr.matches("built in").count())
}

/// The line and the removed text of each hunk of a cause.
fn hunks(cause: &Value) -> Value {
    let hunks = cause["hunks"].as_array().unwrap().iter();
    hunks.map(|it| json!([it["line"], it["removed"]])).collect()
}

#[test]
fn a_slip_among_harmless_edits_is_undone_in_one_build() {
    let project = committed(SHOP);
    project.localize(&["run"]).exits(0);
    let harmless = (SHOP.replace("let mut sum = 0;", "let mut sum: u32 = 0;"))
        .replace("net * RATES[class]", "RATES[class] * net");
    for (right, wrong, line, removed, builds_needed) in [
        ("        sum += price;\n", "", 12, "sum += price;", 1),
        ("19,", "16,", 4, "19,", 2),
        ("1 =>", "3 =>", 19, "1 => \"reduced\",", 1),
        ("tax(1,", "tax(2,", 13, "sum += tax(1, *price);", 1),
    ] {
        project.write("src/lib.rs", harmless.replacen(right, wrong, 1));
        let (report, builds) = run(&project, &[]);
        let cause = &report["groups"][0]["causes"][0];
        assert_eq!(hunks(cause), json!([[line, [removed]]]), "{report:#}");
        assert_eq!(
            json!([
                report["ranking"][0]["line"],
                report["ranking"][1]["rank"],
                builds
            ]),
            json!([line, 2, builds_needed]),
            "{report:#}"
        );
    }
    project
        .localize(&["rank"])
        .prints("With this change undone, the failing test tried passes.")
        .prints("-      | sum += tax(1, *price);")
        .prints("Compared with the last green run.");

    let short = project.localize(&["rank", "--format=short"]).stdout;
    let task: Value =
        serde_json::from_str(include_str!("../../../examples/editors/tasks.json")).unwrap();
    let pattern = task["tasks"][0]["problemMatcher"]["pattern"]["regexp"].as_str();
    let pattern = regex::Regex::new(pattern.unwrap()).unwrap();
    let places: Vec<_> = short
        .lines()
        .filter_map(|it| pattern.captures(it))
        .collect();
    assert_eq!(
        [1, 2, 3].map(|at| &places[0][at]),
        ["src/lib.rs", "13", "9"]
    );
    assert!(places.len() == 3 && short.len() < 500, "{short}");
}

#[test]
fn two_slips_are_found_together_and_what_has_no_lines_is_named() {
    let project = committed(SHOP);
    edit(&project, "sum = 0", "sum = prices.len() as u32");
    edit(&project, "/ 100", "/ 99 * 1 + class as u32 % 2");
    edit(&project, "\"other\",", "\"oth\\x65r\",");
    project.write(
        "Cargo.toml",
        project.read("Cargo.toml") + "version = '1.0.0'\n",
    );
    let (report, _) = run(&project, &[]);
    assert_eq!(
        hunks(&report["groups"][0]["causes"][0]),
        json!([
            [7, ["net * RATES[class] / 100"]],
            [10, ["let mut sum = 0;"]]
        ])
    );
    assert_eq!(report["unranked_changes"], json!(["Cargo.toml"]));
}

#[test]
fn a_failure_of_our_own_making_is_not_blamed_on_the_edit() {
    let project = committed("pub fn at() -> u32 { 22 }\n#[test] fn t() { assert_eq!(at(), 22) }");
    project.localize(&["run"]).exits(0);
    edit(&project, "22", "column!()");
    project.localize(&["run"]).exits(0);
}

#[test]
fn a_constant_is_undone_wherever_it_is_read() {
    let project = committed(
        "pub const BASE: u32 = 10;\nconst TWICE: u32 = BASE * 2;\npub fn f() -> u32 { TWICE - BASE }\n\
         #[test] fn base() { assert_eq!(BASE, 10) }\n#[test] fn wrong() { assert_eq!(f(), 14) }",
    );
    edit(&project, "10", "12");
    let causes = |test: &str| run(&project, &["--failing", test]).0["groups"][0]["causes"].clone();
    assert_eq!(causes("wrong"), json!([]));
    assert_eq!(causes("base")[0]["hunks"][0]["line"], 1);
}

#[test]
fn of_several_changed_entries_the_one_that_matters_is_the_cause() {
    let project = committed(SHOP);
    edit(
        &project,
        "    0,\n    7,\n    19,",
        "    1,\n    7,\n    16,",
    );
    let (report, _) = run(&project, &[]);
    let hunks = report["groups"][0]["causes"][0]["hunks"]
        .as_array()
        .unwrap();
    assert_eq!(Vec::from_iter(hunks.iter().map(|it| &it["line"])), [4]);
}

#[test]
fn a_changed_table_of_test_cases_is_named() {
    let cases = "#[cfg(test)] const CASES: [u32; 1] = [19];
        #[test] fn cases() { assert_eq!([tax(2, 100)], CASES) }";
    let project = committed(&format!("{SHOP}{cases}"));
    edit(&project, "[19]", "[18]");
    let unranked = &run(&project, &[]).0["unranked_changes"];
    assert_eq!(*unranked, json!(["CASES in src/lib.rs (test code)"]));
}

#[test]
fn the_latest_state_that_differs_is_compared_with() {
    let project = committed(SHOP);
    let base = |flags: &[&str]| {
        let (report, _) = run(&project, &[&["--formula=history"], flags].concat());
        let changed = report["ranking"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["score"] == 1.0);
        json!([
            report["compared_with"],
            Value::from_iter(changed.map(|it| it["line"].clone()))
        ])
    };
    let settings = "[package.metadata.mergelens]\nsince = 'nowhere'\n";
    project.write("Cargo.toml", project.read("Cargo.toml") + settings);
    commit(&project, "Gate on mutants");
    project.git(&["switch", "-c", "topic"]).exits(0);
    edit(&project, "sum += price", "sum += price + 1");
    project
        .localize(&["run", "--formula=history", "--", "nothing"])
        .exits(0);
    assert_eq!(base(&[]), json!(["HEAD", [12]]));
    commit(&project, "Round up");
    assert_eq!(base(&[]), json!(["main", [12]]));
    edit(&project, "sum = 0", "sum = 0_u32");
    assert_eq!(base(&[]), json!(["HEAD", [10]]));
    assert_eq!(base(&["--since=main"]), json!(["main", [10, 12]]));
    (project.localize(&["run", "--since=nowhere"]).exits(1))
        .complains("cannot compare with `nowhere`");
}

#[test]
fn a_merge_of_green_branches_that_fails_names_a_change_of_each() {
    let project = committed(
        "pub fn width() -> u32 {\n    4\n}\n\n\n\npub fn height() -> u32 {\n    4\n}\n\
         #[test] fn fits() { assert!(width() * height() < 30) }\n",
    );
    project.git(&["switch", "-c", "taller"]).exits(0);
    edit(
        &project,
        "height() -> u32 {\n    4",
        "height() -> u32 {\n    6",
    );
    commit(&project, "Grow up");
    project.git(&["switch", "main"]).exits(0);
    edit(&project, "    4", "    7");
    commit(&project, "Grow wide");
    project.git(&["merge", "--no-commit", "taller"]).exits(0);
    for _ in ["in progress", "committed"] {
        let (report, _) = run(&project, &[]);
        let causes = report["groups"][0]["causes"].as_array().unwrap().iter();
        let causes = causes.map(|it| {
            let subject = it["hunks"][0]["commit"]
                .as_str()
                .and_then(|it| it.split_once(' '));
            json!([it["side"], it["fixed"], hunks(it), subject.unwrap().1])
        });
        assert_eq!(
            Value::from_iter(causes),
            json!([
                ["ours", 1, [[2, ["4"]]], "Grow wide"],
                ["theirs", 1, [[8, ["4"]]], "Grow up"]
            ])
        );
        project.git(&["commit", "--no-edit"]);
    }
    let both = project
        .localize(&["changes", "--lib", "--format=json"])
        .exits(0)
        .json();
    assert_eq!(
        [
            &both["ours"]["hunks"][0]["line"],
            &both["theirs"]["hunks"][0]["line"]
        ],
        [2, 8]
    );
}

#[test]
fn a_test_that_fails_only_after_another_is_ranked_with_it() {
    let project = Folder::project(
        "use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
static DEPTH: AtomicU32 = AtomicU32::new(0);
pub fn enter() { DEPTH.fetch_add(1, SeqCst); }
pub fn depth() -> u32 { DEPTH.load(SeqCst) }
#[test] fn a() {}
#[test] fn enters() { enter() }
#[test] fn f() {}
#[test] fn starts_flat() { assert_eq!(depth(), 0) }",
    );
    let (report, _) = run(&project, &["--", "--test-threads=1"]);
    let test = &report["groups"][0]["tests"][0];
    assert_eq!(
        json!([test["name"], report["tests"]["failed"]]),
        json!(["starts_flat", 1])
    );
    assert!(
        test["message"]
            .as_str()
            .unwrap()
            .starts_with("passes alone, and fails after `enters` in")
    );
    let ranking = report["ranking"].as_array().unwrap();
    assert!(ranking.iter().any(|it| it["line"] == 3 && it["ef"] == 1));
    project
        .localize(&["run", "--nextest", "--", "--test-threads=1"])
        .exits(0);
}

#[test]
fn nextests_groups_take_turns_and_its_filter_applies_on_request() {
    let project = Folder::project(
        r#"pub fn hold() {
            let lock = std::path::Path::new(&std::env::var("SHARED").unwrap()).join("lock");
            std::fs::create_dir(&lock).unwrap_or_else(|_| std::fs::write(lock.with_file_name("clash"), "").unwrap());
            std::thread::sleep(std::time::Duration::from_millis(100));
            let _ = std::fs::remove_dir(lock);
        }
        #[test] fn db_one() { hold() }
        #[test] fn db_two() { hold() }
        #[test] fn online() { println!("case 7"); panic!("\x1b[31mno network") }"#,
    );
    let config = "[profile.default]\ndefault-filter = 'not test(online)'\n\
        [[profile.default.overrides]]\nfilter = 'test(/^db_/)'\ntest-group = 'db'\n";
    project.write(
        ".config/nextest.toml",
        format!("\u{feff}{}", config.replace('\n', "\r\n")),
    );
    let shared = Folder::new();
    let run = |flag: &str| {
        let place = shared.path("");
        let flags = ["run", "-j2", flag, "--allow-write", place.to_str().unwrap()];
        Ran::of(
            project
                .command(env!("CARGO_BIN_EXE_localize"), &flags)
                .env("SHARED", &place),
        )
    };
    (run("--formula=ochiai").exits(2))
        .complains("default-filter leaves them out")
        .prints("src/lib.rs:9: no network\n    printed: case 7");
    run("--nextest").exits(0).prints("2 passed, 1 ignored");
    assert!(!shared.path("clash").exists());
}
