//! The ways in which users set cargo up, and choose what it tests.

use crate::support::{Folder, Ran};

const LOCALIZE: &str = env!("CARGO_BIN_EXE_localize");

#[test]
fn the_users_wrappers_compile_our_edits_in_any_profile() {
    let project = Folder::project(
        "pub fn f() -> u8 { 5 }
        #[test] fn t() { assert!(cfg!(all(outer, inner, not(debug_assertions))) && f() == 5) }",
    );
    // A cache reads the sources where it is called, and would answer for whatever it found there.
    let outer = r#"[ -n "$CARGO_CRATE_NAME" ] || exec "$@"
        grep -q __rt src/lib.rs && exec "$@" --cfg outer"#;
    project.executable("outer", outer);
    project.executable("inner", r#"exec "$@" --cfg inner"#);
    let config = "[build]\nrustc-wrapper = './outer'\nrustc-workspace-wrapper = './inner'";
    project.write(".cargo/config.toml", config);
    let mut command = project.command(LOCALIZE, &["run", "--release"]);
    command
        .env_remove("RUSTC_WRAPPER")
        .env_remove("RUSTC_WORKSPACE_WRAPPER");
    Ran::of(&mut command).exits(0).prints("1 passed");

    project.write(".cargo/config.toml", "");
    let mut command = project.command(env!("CARGO_BIN_EXE_mutate"), &["--release"]);
    command
        .env("RUSTC_WRAPPER", project.path("outer"))
        .env("RUSTC_WORKSPACE_WRAPPER", project.path("inner"));
    Ran::of(&mut command).exits(0);
}

#[test]
fn a_toolchain_file_chooses_the_compiler() {
    let project = Folder::project("#[test] fn t() { assert!(cfg!(pinned)) }");
    let Ok(found) = project.command("rustup", &["which", "rustc"]).output() else {
        return eprintln!("skipped: only rustup reads toolchain files");
    };
    let rustc = String::from_utf8(found.stdout).unwrap();
    let (tools, forward) = (Folder::new(), |to: &str| format!("exec '{to}' \"$@\""));
    tools.executable("bin/rustc", &(forward(rustc.trim()) + " --cfg pinned"));
    tools.executable("bin/cargo", &forward(env!("CARGO")));
    let file = format!("[toolchain]\npath = '{}'", tools.path("").display());
    project.write("rust-toolchain.toml", file);
    let mut command = project.command(LOCALIZE, &["run"]);
    for chosen_already in ["CARGO", "RUSTC", "RUSTUP_TOOLCHAIN"] {
        command.env_remove(chosen_already);
    }
    Ran::of(&mut command).exits(0).prints("1 passed");
}

#[test]
fn two_projects_of_one_name_share_a_target_directory() {
    let shared = Folder::new();
    let run = |project: &Folder, arguments: &[&str]| {
        let mut command = project.command(LOCALIZE, arguments);
        Ran::of(command.env("CARGO_TARGET_DIR", shared.path("")))
    };
    let [one, two] =
        ["#[test] fn a() {}", "#[test] fn a() {} #[test] fn b() {}"].map(Folder::project);
    run(&one, &["run"]).exits(0).prints("1 passed");
    run(&two, &["rank"]).exits(0).prints("2 passed");
    run(&one, &["rank"]).exits(0).prints("1 passed");
    run(&two, &["clean"]).exits(0);
    let left: usize = shared.files().iter().map(|(_, bytes)| bytes.len()).sum();
    assert!(left < 5000 && !one.path("target").exists(), "{left} bytes");
}

#[test]
fn examples_and_filters_choose_what_they_do_in_cargo() {
    let project = Folder::new();
    project
        .write("Cargo.toml", "[package]\nname = 'sample'\nedition = '2021'")
        .write(
            "src/lib.rs",
            "/// ```\n/// panic!();\n/// ```\npub fn five() -> u8 { 5 }\n#[test] fn five_is() {}",
        )
        .write(
            "examples/show.rs",
            "fn main() {}\n#[test] fn shows() { assert_eq!(sample::five(), 5) }",
        );
    project
        .localize(&["run", "five"])
        .exits(0)
        .prints("1 passed");
    project.localize(&["run", "--example=show"]).exits(0);
    project
        .localize(&["coverage", "--covering=src/lib.rs:4"])
        .exits(0)
        .prints("shows");
}

#[test]
fn inputs_and_arguments_are_found_from_the_folder_where_they_were_typed() {
    let folder = Folder::new();
    let main = r#"fn main() {
        let [banned, input] = [1, 2].map(|n| std::fs::read(std::env::args().nth(n).unwrap()).unwrap());
        if input.contains(&banned[0]) {
            panic!("banned");
        }
    }"#;
    folder
        .write(
            "app/Cargo.toml",
            "[package]\nname = 'app'\nedition = '2021'",
        )
        .write("app/src/main.rs", main)
        .write("fuzz/banned", "x")
        .write("fuzz/finds/good", "ab")
        .write("fuzz/finds/bad", "x");
    let before = folder.files();
    for (dir, line) in [
        ("app", "--inputs ../fuzz/finds -- ../fuzz/banned {}"),
        (
            "fuzz",
            "--manifest-path ../app/Cargo.toml --inputs finds -- banned {}",
        ),
    ] {
        let mut command = folder.command(LOCALIZE, &["run", "--formula=ochiai", "--format=json"]);
        command.args(line.split(' ')).current_dir(folder.path(dir));
        let report = Ran::of(&mut command).exits(2).json();
        assert_eq!(
            [&report["tests"]["passed"], &report["ranking"][0]["line"]],
            [1, 4]
        );
    }
    assert!(folder.files() == before);
    folder.write("fuzz/finds/bad", "mended");
    let rank = ["rank", "--manifest-path=app/Cargo.toml"];
    folder.localize(&rank).exits(0).prints("2 passed");
}

#[test]
fn a_module_above_the_workspace_is_listed_as_left_out() {
    let folder = Folder::new();
    folder
        .write(
            "app/Cargo.toml",
            "[package]\nname = 'app'\nedition = '2021'\n[lib]\ndoctest = false",
        )
        .write(
            "app/src/lib.rs",
            "#[path = \"../../common.rs\"] mod common; #[test] fn t() { common::f() }",
        )
        .write("common.rs", "pub fn f() {}");
    let arguments = ["run", "--manifest-path=app/Cargo.toml", "--format=json"];
    assert_eq!(
        folder.localize(&arguments).exits(0).json()["skipped"][0]["file"],
        "../common.rs"
    );
}

#[test]
fn a_program_that_a_test_starts_with_cargo_run_has_our_edits() {
    let project = Folder::new();
    let test = r#"#[test] fn t() {
        let run = |folder| {
            let mut cargo = std::process::Command::new(env!("CARGO"));
            cargo.args(["run", "-q"]).current_dir(folder).output().unwrap().stdout
        };
        assert_eq!([run("."), run("fixture")], [b"7", b"f"]);
    }"#;
    let manifest = "[workspace]\n[package]\nname = 'app'\nedition = '2021'";
    project
        .write("Cargo.toml", manifest)
        .write("src/main.rs", r#"fn main() { print!("{}", 3 + 4) }"#)
        .write("fixture/Cargo.toml", manifest)
        .write("fixture/src/main.rs", r#"fn main() { print!("f") }"#)
        .write("tests/it.rs", test);
    project.localize(&["run", "--test=it"]).exits(0);
    project
        .localize(&["coverage", "--format=lcov"])
        .prints("DA:1,1");
}
