//! `localize changes`.

use std::path::PathBuf;

use crate::support::{Folder, Ran};

fn commit(folder: &Folder) {
    for arguments in [
        &["init", "-q"][..],
        &["add", "-A"],
        &["commit", "-qm", "step"],
    ] {
        folder.git(arguments).exits(0);
    }
}

fn every_file(folder: &Folder) -> Vec<(PathBuf, Vec<u8>)> {
    let entries = walkdir::WalkDir::new(folder.path(""))
        .sort_by_file_name()
        .into_iter()
        .flatten();
    entries
        .map(|entry| {
            (
                entry.path().to_owned(),
                std::fs::read(entry.path()).unwrap_or_default(),
            )
        })
        .collect()
}

fn places(ran: &Ran, field: &str) -> Vec<String> {
    let place = |hunk: &serde_json::Value| {
        format!("{} {} {}", hunk["file"], hunk["kind"], hunk["line"]).replace('"', "")
    };
    ran.json()[field]
        .as_array()
        .unwrap()
        .iter()
        .map(place)
        .collect()
}

#[test]
fn every_kind_of_change_can_be_the_cause() {
    let folder = Folder::new();
    let long = "the same text\n".repeat(9);
    folder
        .write("text", "a\nb\nc\nd\ne\n")
        .write("gone", "g")
        .write("old name", &long)
        .write("blob", b"\0a")
        .write("tool", "t");
    commit(&folder);
    folder
        .write("text", "A\nb\nC\nd\nE\n")
        .write("new/file", "n")
        .write("blob", b"\0b")
        .write("target/CACHEDIR.TAG", "");
    Ran::of(&mut folder.command(
        "sh",
        &["-c", "rm gone; mv 'old name' 'new name'; chmod +x tool"],
    ))
    .exits(0);
    let before = every_file(&folder);
    for (passes, expected) in [
        ("grep -q c text", &["text lines 3"][..]),
        (
            "grep -q a text || grep -q e text",
            &["text lines 1", "text lines 5"],
        ),
        ("test -e gone", &["gone deleted null"]),
        ("test ! -e new/file", &["new/file added null"]),
        ("test -e 'old name'", &["new name renamed null"]),
        ("grep -q a blob", &["blob replaced null"]),
        ("test ! -x tool", &["tool mode null"]),
    ] {
        let ran = folder
            .localize(&[
                "changes", "HEAD", "--format", "json", "-j", "2", "--", "sh", "-c", passes,
            ])
            .exits(0);
        assert_eq!(places(&ran, "hunks"), expected);
        assert_eq!(ran.json()["searched"], 8);
    }
    assert!(
        every_file(&folder) == before,
        "the repository was written to"
    );
}

#[test]
fn the_patch_applies_to_the_good_revision() {
    let folder = Folder::new();
    commit(folder.write("text", "a\nb\nc\n").write("expected", "x"));
    commit(
        folder
            .write("text", "new\na\nb\nC\n")
            .write("expected", "c"),
    );
    folder.write("judge.sh", "! grep -q C text || ! grep -q c expected");
    let ran = folder
        .localize(&[
            "changes", "HEAD~", "HEAD", "--keep", "exp*", "--", "sh", "judge.sh",
        ])
        .exits(0)
        .complains("text:4");
    folder
        .write("found.patch", &ran.stdout)
        .git(&["checkout", "-q", "HEAD~"])
        .exits(0);
    folder.git(&["apply", "found.patch"]).exits(0);
    assert_eq!(
        [folder.read("text"), folder.read("expected")],
        ["a\nb\nC\n", "x"]
    );
}

#[test]
fn a_new_test_gets_the_hunks_that_it_needs_to_build() {
    let folder = Folder::new();
    folder.write(
        "Cargo.toml",
        "[package]\nname = \"a\"\nedition = \"2021\"\n[lib]\ndoctest = false\n[workspace]\n",
    );
    let good = "fn old() -> u8 { 1 }\n//\npub fn limit() -> u8 { 10 }\n//\npub fn user() -> u8 { old() }\n//\n";
    commit(folder.write("src/lib.rs", good));
    let bad = good.replace("old", "renamed").replace("10", "11");
    folder.write("src/lib.rs", bad + "pub fn twice() -> u8 { 2 * limit() }\n#[test]\nfn new() { assert_eq!(twice(), 20) }\n");
    let ran = folder
        .localize(&["changes", "HEAD", "--format", "json"])
        .exits(0)
        .complains("it needs 1 hunk");
    assert_eq!(places(&ran, "needed"), ["src/lib.rs lines 7"]);
    assert_eq!(places(&ran, "hunks"), ["src/lib.rs lines 3"]);
    assert_eq!(ran.json()["failure"], "new");
}

#[test]
fn what_cannot_be_answered_is_explained() {
    let folder = Folder::new();
    commit(folder.write("a", "1"));
    folder
        .localize(&["changes", "HEAD"])
        .exits(1)
        .complains("do not differ");
    folder
        .localize(&["changes", "nowhere"])
        .exits(1)
        .complains("`nowhere` is not a revision");
    folder.write("a", "2");
    folder
        .localize(&["changes", "HEAD", "--", "true"])
        .exits(1)
        .complains("the working tree does not fail");
    folder
        .localize(&["changes", "HEAD", "--", "false"])
        .exits(1)
        .complains("HEAD fails in the same way");
    folder
        .localize(&["changes", "HEAD", "--keep", "a", "--", "false"])
        .exits(1)
        .complains("only test code");
}
