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
