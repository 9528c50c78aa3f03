use crate::support::{Folder, Ran};

#[test]
fn bad_usage_exits_1_and_help_exits_0() {
    let folder = Folder::new();
    folder
        .localize(&["--no-such-flag"])
        .exits(1)
        .complains("--no-such-flag");
    folder.localize(&["--help"]).exits(0).prints("Usage:");
}

#[test]
fn cargo_subcommands_take_cargos_extra_word() {
    let mut command = Folder::new().command(
        env!("CARGO_BIN_EXE_cargo-localize"),
        &["localize", "--version"],
    );
    Ran::of(command.current_dir("/"))
        .exits(0)
        .prints("localize 0.");
}

#[test]
fn man_pages_cover_nested_commands_and_keep_examples_on_their_lines() {
    let folder = Folder::new();
    folder.localize(&["man", "man1"]).exits(0);
    folder.mutate(&["man", "man1"]).exits(0);
    assert!(folder.read("man1/mutate.1").contains(r"\-\-min\-score"));
    let page = folder.read("man1/localize-scenario-run.1");
    assert!(page.contains(".SH EXAMPLES\n.nf\nlocalize scenario run scenarios\n"));
    folder
        .localize(&["man", "man1/mutate.1"])
        .exits(1)
        .complains("cannot write the man pages to man1/mutate.1");
}

#[test]
fn bash_completes_commands_and_flags() {
    let folder = Folder::new();
    let scripts = [
        folder.localize(&["completions", "bash"]).exits(0).stdout,
        folder.mutate(&["completions", "bash"]).exits(0).stdout,
    ];
    let tab = "COMP_WORDS=($0 $1); COMP_CWORD=1; _$0 $0 $1 $0; echo $COMPREPLY";
    folder.write("tab", scripts.concat());
    for (program, typed, whole) in [
        ("localize", "iso", "isolate"),
        ("mutate", "--min-s", "--min-score"),
    ] {
        let line = format!(". ./tab; {tab}");
        Ran::of(&mut folder.command("bash", &["-c", &line, program, typed])).prints(whole);
    }
}

#[test]
fn flags_may_come_before_a_command_of_mutate() {
    let folder = Folder::project("pub fn list(a: u8) -> u8 { a + 1 }");
    for line in ["-q list", "--re list list", "list --re list"] {
        let words: Vec<_> = line.split(' ').collect();
        folder.mutate(&words).exits(0).prints("replace + with -");
    }
}

#[test]
fn a_stored_run_with_other_flags_is_named() {
    let folder = Folder::project("#[test] fn a() {} #[test] fn b() {}");
    folder.localize(&["run", "--lib", "a"]).exits(0);
    let exported = folder
        .localize(&["export", "--to=tcm", "run.tcm", "--format=json"])
        .exits(0)
        .complains("the stored result of: localize run --lib a");
    assert_eq!(exported.json()["tests"], 1);
}
