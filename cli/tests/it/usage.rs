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
