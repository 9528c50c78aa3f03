//! Your tests.

use mergelens_subject::{Options, merge};

/// The merged text, with markers around any conflicts.
fn merged(base: &str, ours: &str, theirs: &str, options: &Options) -> String {
    let merged = merge(base.as_bytes(), ours.as_bytes(), theirs.as_bytes(), options);
    String::from_utf8(merged.unwrap().text).unwrap()
}

#[test]
fn edits_that_are_apart_are_both_kept() {
    let text = merged("a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", &Options::default());
    assert_eq!(text, "A\nb\nC\n");
}

#[test]
fn different_edits_of_one_line_conflict() {
    let text = merged("a\n", "x\n", "y\n", &Options::default());
    assert_eq!(text, "<<<<<<< ours\nx\n=======\ny\n>>>>>>> theirs\n");
}
