use crate::support::{Folder, Ran};
use std::fs::File;

fn files(base: &str, ours: &str, theirs: &str) -> Folder {
    let folder = Folder::new();
    folder.write("o", base).write("a", ours).write("b", theirs);
    folder
}

fn merge(folder: &Folder, flags: &[&str]) -> Ran {
    folder.localize(&[&["merge"], flags, &["a", "o", "b"]].concat())
}

#[test]
fn every_strategy_merges_edits_that_are_apart() {
    let folder = files("1\n2\n3\n", "one\n2\n3\n", "1\n2\nthree");
    for strategy in ["classic", "aligned", "adjacent", "oracle"] {
        let ran = merge(&folder, &["--strategy", strategy]).exits(0);
        assert_eq!(ran.stdout, "one\n2\nthree");
    }
}

#[test]
fn conflicts_are_marked_as_git_marks_them() {
    let folder = files("1\n2\n3\n", "1\nx\nA\n3\n", "1\nx\nB\n3\n");
    let labels = ["-L", "mine", "-L", "old", "--marker-size", "9"];
    for (style, git_flag) in [
        ("merge", "--no-diff3"),
        ("diff3", "--diff3"),
        ("zdiff3", "--zdiff3"),
    ] {
        let git = folder.git(
            &[
                &["merge-file", "-p", git_flag],
                &labels[..],
                &["a", "o", "b"],
            ]
            .concat(),
        );
        let ran = merge(&folder, &[&["--style", style], &labels[..]].concat());
        assert_eq!(ran.exits(1).stdout, git.exits(1).stdout);
    }
}

#[test]
fn whitespace_can_be_ignored() {
    let folder = files("a\nb\n", "  a\nb\n", "a\nB\n");
    merge(&folder, &["--ignore-whitespace=trailing"]).exits(1);
    assert_eq!(
        merge(&folder, &["--ignore-whitespace"]).exits(0).stdout,
        "  a\nB\n"
    );
}

#[test]
fn a_conflict_between_line_ends_names_the_way_out() {
    let folder = files("a\nb\n", "a\r\nb\r\n", "a\nB\n");
    merge(&folder, &[])
        .exits(1)
        .complains("--ignore-whitespace=trailing");
    merge(&folder, &["--ignore-whitespace=trailing"]).exits(0);
}

#[test]
fn one_file_can_be_standard_input() {
    let folder = files("1\n", "1\n", "2\n");
    let mut command = folder.command(env!("CARGO_BIN_EXE_localize"), &["merge", "a", "o", "-"]);
    command.stdin(File::open(folder.path("b")).unwrap());
    assert_eq!(Ran::of(&mut command).exits(0).stdout, "2\n");
    folder
        .localize(&["merge", "-", "o", "-"])
        .exits(2)
        .complains("only one");
}

#[test]
fn trouble_exits_2_and_leaves_the_output_alone() {
    let folder = files("1\n", "2\n", "\0");
    for strategy in ["aligned", "oracle"] {
        merge(&folder, &["-o", "a", "--strategy", strategy])
            .exits(2)
            .complains("b: their version is binary");
    }
    folder.write("b", b"\xff\n");
    merge(&folder, &["-o", "a", "--format", "json"])
        .exits(2)
        .complains("not UTF-8");
    assert_eq!(folder.read("a"), "2\n");
    folder
        .localize(&["merge", "a", "o", "gone"])
        .exits(2)
        .complains("cannot read gone");
    folder
        .localize(&["merge", "a", "o"])
        .exits(2)
        .complains("THEIRS");
    merge(&folder, &["--strategy", "best"])
        .exits(2)
        .complains("aligned");
    merge(&folder, &["--strategy", "oracle", "-w"])
        .exits(2)
        .complains("no --ignore-whitespace");
}

#[test]
fn the_oracle_refuses_what_it_cannot_finish() {
    let folder = files(&"}\n".repeat(60), &"}\n".repeat(30), &"}\n".repeat(20));
    merge(&folder, &["--strategy", "oracle"])
        .exits(2)
        .complains("--strategy aligned");
}

#[test]
fn the_diagram_shows_each_column() {
    let folder = files("1\n", "0\n1\nA\n", "1\nB\n");
    for strategy in ["aligned", "oracle"] {
        let ran = merge(&folder, &["--diagram", "--strategy", strategy]).exits(1);
        assert_eq!(
            ran.stdout,
            "\
Ha:  [ IA-,    S,  IGX]
A:   [   0,    1,    A]
O:   [null,    1, null]
B:   [null,    1,    B]
O'a: [   0,    1, ????]
"
        );
    }
    let json = merge(&folder, &["--diagram", "--format", "json"])
        .exits(1)
        .json();
    assert_eq!(json["clean"], false);
    assert_eq!(json["text"], merge(&folder, &[]).stdout);
    assert_eq!(
        json["columns"][0],
        serde_json::json!({"type": "IA", "ours": "0\n", "base": null, "theirs": null, "merged": "0\n", "open": false})
    );
}

#[test]
fn a_wide_diagram_is_turned_on_its_side() {
    let base = "1\n".repeat(20);
    let folder = files(&base, &base, &format!("{base}\x1b[2J\n"));
    merge(&folder, &["--diagram"])
        .exits(0)
        .prints("  IB-   null  null  \\u{1b}[2J  \\u{1b}[2J\n");
}

#[cfg(unix)]
#[test]
fn the_output_keeps_its_link_and_its_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = files("1\n", "1\n", "2\n");
    std::fs::set_permissions(folder.path("a"), PermissionsExt::from_mode(0o755)).unwrap();
    symlink("a", folder.path("link")).unwrap();
    assert_eq!(merge(&folder, &["-o", "link"]).exits(0).stdout, "");
    assert_eq!(folder.read("a"), "2\n");
    let mode = std::fs::metadata(folder.path("a"))
        .unwrap()
        .permissions()
        .mode();
    assert_eq!(mode & 0o777, 0o755);
}

#[test]
fn git_can_use_it_as_a_merge_driver() {
    let folder = Folder::new();
    let commit = |touching: &str, clashing: &str, binary: &str| {
        folder
            .write("touching", touching)
            .write("clashing", clashing)
            .write("binary", binary);
        folder.git(&["add", "."]).exits(0);
        folder.git(&["commit", "-m", "Edit"]).exits(0);
    };
    let driver = format!(
        "'{}' merge --strategy adjacent --output %A --marker-size %L -L ours -L base -L theirs %A %O %B",
        env!("CARGO_BIN_EXE_localize")
    );
    folder.git(&["init", "-b", "main"]).exits(0);
    folder
        .git(&["config", "merge.mergelens.driver", &driver])
        .exits(0);
    folder.write(
        ".gitattributes",
        "* merge=mergelens conflict-marker-size=9\n",
    );
    commit("1\n2\n", "1\n", "\0base");
    folder.git(&["checkout", "-b", "topic"]).exits(0);
    commit("1\ntwo\n", "B\n", "\0theirs");
    folder.git(&["checkout", "main"]).exits(0);
    commit("one\n2\n", "A\n", "\0ours");

    folder
        .git(&["merge", "topic"])
        .exits(1)
        .complains("is binary");
    assert_eq!(folder.read("touching"), "one\ntwo\n");
    assert_eq!(
        folder.read("clashing"),
        "<<<<<<<<< ours\nA\n=========\nB\n>>>>>>>>> theirs\n"
    );
    assert_eq!(folder.read("binary"), "\0ours");
    let unmerged = folder.git(&["diff", "--name-only", "--diff-filter=U"]);
    assert_eq!(unmerged.stdout, "binary\nclashing\n");
}
