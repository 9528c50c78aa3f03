//! Merges of text: markers, line ends and whitespace.

use crate::{
    Labels, Options, Side, Strategy, Style, Texts, Whitespace, merge, merge_bytes, merge_text,
};

#[track_caller]
fn check(options: &Options<'_>, files: [&str; 3], expected: &str) {
    let [base, ours, theirs] = files.map(str::as_bytes);
    let merged = merge(base, ours, theirs, options).unwrap();
    assert_eq!(String::from_utf8(merged.text).unwrap(), expected);
    let opening = |line: &&str| line.starts_with('<');
    assert_eq!(merged.conflicts, expected.lines().filter(opening).count());
}

/// Markers of one character, without labels.
fn terse() -> Options<'static> {
    Options {
        marker_size: Some(1),
        labels: Labels {
            base: "",
            ours: "",
            theirs: "",
        },
        ..Options::default()
    }
}

/// As `check`, where each character stands for a line.
#[track_caller]
fn check_style(style: Style, files: [&str; 3], expected: &str) {
    let lines = |word: &str| -> String { word.chars().flat_map(|c| [c, '\n']).collect() };
    let [base, ours, theirs] = files.map(lines);
    check(
        &Options { style, ..terse() },
        [&base, &ours, &theirs],
        &lines(expected),
    );
}

#[test]
fn a_conflict_is_the_error() {
    assert_eq!(merge_text("a\n", "a\n", "ü\n"), Ok("ü\n".into()));
    assert_eq!(
        merge_text("a\n", "b\n", "c\n").unwrap_err(),
        "<<<<<<< ours\nb\n=======\nc\n>>>>>>> theirs\n"
    );
}

#[test]
fn styles_differ_in_what_a_conflict_holds() {
    let files = ["aoz", "apqXrsz", "apqYYrsz"];
    check_style(Style::Merge, files, "apq<X=YY>rsz");
    check_style(Style::Diff3, files, "a<pqXrs|o=pqYYrs>z");
    check_style(Style::Zdiff3, files, "apq<X|o=YY>rsz");
    check_style(Style::Zdiff3, ["o", "pp", "ppp"], "pp<|o=p>");
}

#[test]
fn four_shared_lines_split_a_conflict() {
    check_style(Style::Merge, ["", "pXabcX", "pYabcYY"], "p<XabcX=YabcYY>");
    check_style(Style::Merge, ["", "YYabcdY", "XabcdX"], "<YY=X>abcd<Y=X>");
    check_style(Style::Zdiff3, ["", "XabcdX", "YabcdY"], "<XabcdX|=YabcdY>");
}

#[test]
fn swapped_sides_split_a_conflict_in_the_same_place() {
    check_style(
        Style::Merge,
        ["", "abcdwxyz", "wxyzabcd"],
        "<abcd=>wxyz<=abcd>",
    );
    check_style(
        Style::Merge,
        ["", "wxyzabcd", "abcdwxyz"],
        "<=abcd>wxyz<abcd=>",
    );
}

#[test]
fn labels_stay_on_the_markers_line() {
    let options = Options {
        style: Style::Diff3,
        labels: Labels {
            base: "v1",
            ours: "my\ncopy",
            theirs: "v2",
        },
        marker_size: Some(3),
        ..Options::default()
    };
    let expected = "<<< my copy\nb\n||| v1\na\n===\nc\n>>> v2\n";
    check(&options, ["a\n", "b\n", "c\n"], expected);
}

#[test]
fn markers_differ_from_every_input_line() {
    let size = |base: &str| {
        merge_text(base, "b\n", "c\n")
            .unwrap_err()
            .find(' ')
            .unwrap()
    };
    assert_eq!(size("=======\n"), 8);
    assert_eq!(size(">>>>>>> x\n||||||||"), 9);
    assert_eq!(size("======\n========\n=======x\n-------\n"), 7);
}

#[test]
fn a_marker_is_never_glued_to_a_last_line() {
    check(&terse(), ["a", "b", "c\n"], "<\nb\n=\nc\n>\n");
    check(&terse(), ["a\nz", "b\nz", "a\nz"], "b\nz");
    check(&terse(), ["a\n-\nz\n", "a\n-\nz", "b\n-\nz\n"], "b\n-\nz");
}

#[test]
fn no_line_is_glued_to_a_last_line() {
    let options = Options {
        strategy: Strategy::Adjacent,
        ..terse()
    };
    check(
        &options,
        ["s\na\n", "s\nb", "s\na\nc\n"],
        "s\n<\nb\n=\na\nc\n>\n",
    );
    check(&options, ["", "b", "c\nd\n"], "<\nb\n=\nc\nd\n>\n");
    check(&options, ["", "c\nd\n", "b"], "<\nc\nd\n=\nb\n>\n");
}

#[test]
fn markers_end_as_the_files_lines_do() {
    check(&terse(), ["", "b\r\n", "c"], "<\r\nb\r\n=\r\nc\r\n>\r\n");
    check(&terse(), ["a\n", "b\r\n", "c\r\n"], "<\nb\r\n=\nc\r\n>\n");
    check(&terse(), ["a", "b", "c"], "<\nb\n=\nc\n>\n");
}

#[test]
fn any_bytes_are_kept() {
    let merged = merge_bytes(b"\xff\n-\n\0", b"\xfe\n-\n\0", b"\xff\n-\n\0\0");
    assert_eq!(merged.unwrap(), b"\xfe\n-\n\0\0");
}

#[test]
fn a_nul_in_the_first_8000_bytes_means_binary() {
    let nul_at = |position| [vec![b'x'; position], vec![0]].concat();
    let refusal = |base, ours, theirs| merge(base, ours, theirs, &terse()).err();
    let (binary, text) = (&nul_at(7999), &nul_at(8000));
    assert_eq!(refusal(text, text, text), None);
    assert_eq!(refusal(binary, text, text).unwrap().side, Side::Base);
    assert_eq!(refusal(text, binary, text).unwrap().side, Side::Ours);
    assert_eq!(
        refusal(text, text, binary).unwrap().to_string(),
        "their version is binary: it has a NUL in its first 8000 bytes"
    );
}

#[test]
fn each_whitespace_setting_ignores_more() {
    let settings = [
        Whitespace::Exact,
        Whitespace::IgnoreTrailing,
        Whitespace::IgnoreAmount,
        Whitespace::IgnoreAll,
    ];
    let is_ignored = |edited: &str| {
        settings.map(|whitespace| {
            let texts = Texts::new(b"a bb\n", edited.as_bytes(), b"c\n", whitespace).unwrap();
            !texts.compare(Strategy::Aligned)[0].kind.is_conflict()
        })
    };
    assert_eq!(is_ignored("a bb \r\n"), [false, true, true, true]);
    assert_eq!(is_ignored("a \tbb\n"), [false, false, true, true]);
    assert_eq!(is_ignored(" a bb\n"), [false, false, false, true]);
    assert_eq!(is_ignored("abb\n"), [false, false, false, true]);
    assert_eq!(is_ignored("a b\n"), [false; 4]);
    assert_eq!(is_ignored("a bb"), [false; 4]);
}

#[test]
fn an_ignored_edit_is_kept_unless_the_other_side_made_one() {
    let options = Options {
        whitespace: Whitespace::IgnoreAll,
        ..terse()
    };
    let files = ["a\nb\nc\nd\n", " a\nb\n c\n d\n", "a\n\tb\n\tc\nD\n"];
    check(&options, files, " a\n\tb\n c\nD\n");
}
