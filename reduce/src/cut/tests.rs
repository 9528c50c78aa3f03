//! The units of each cut, on texts small enough to cut in one's head.

use super::Cut::*;
use super::*;

/// For each unit, the bytes that remain without it.
fn remainders(cut: Cut, depth: usize, text: &str) -> Vec<Selection> {
    let units = cut
        .units(text.as_bytes(), depth)
        .expect("the text is this deep");
    let all = Selection::all(units.len());
    all.iter()
        .map(|unit| units.bytes(&all.without(&Selection::from_iter([unit])), text.len()))
        .collect()
}

fn spell(text: &str, bytes: &Selection) -> String {
    bytes.runs().iter().map(|run| &text[run.clone()]).collect()
}

/// `levels` has, for each depth down to the last, the text that goes with each unit.
#[track_caller]
fn check(cut: Cut, text: &str, levels: &[&[&str]]) {
    for (depth, expected) in levels.iter().enumerate() {
        let gone: Vec<_> = remainders(cut, depth, text)
            .iter()
            .map(|left| spell(text, &Selection::all(text.len()).without(left)))
            .collect();
        assert_eq!(gone, *expected, "at depth {depth}");
    }
    assert!(cut.units(text.as_bytes(), levels.len()).is_none());
}

/// `expected` has the text that stays without each unit.
#[track_caller]
fn check_left(cut: Cut, text: &str, expected: &[&str]) {
    let left: Vec<_> = remainders(cut, 0, text)
        .iter()
        .map(|left| spell(text, left))
        .collect();
    assert_eq!(left, expected);
}

#[test]
fn flat_cuts() {
    check(Flat(Grain::Lines), "a\r\n\nb", &[&["a\r\n", "\n", "b"]]);
    check(
        Flat(Grain::Tokens),
        "a_é1 \t+=\r\n\r",
        &[&["a_é1", " \t", "+", "=", "\r\n", "\r"]],
    );
    check(Flat(Grain::Chars), "aé€😀", &[&["a", "é", "€", "😀"]]);
    assert_eq!(Grain::Chars.ranges(b"\xc3a\x80\xe2\x82").count(), 5);
    assert_eq!(Grain::Bytes.ranges("é".as_bytes()).count(), 2);
}

#[test]
fn marks_are_found_across_words() {
    let offsets = [0, 1, 63, 64, 200, 203, 207, 255];
    let marks = Marks::new(256, offsets);
    assert!((0..256).filter(|&at| marks.contains(at)).eq(offsets));
    assert!(
        (0..=marks.len())
            .map_while(|index| marks.nth(index))
            .eq(offsets)
    );
}

#[test]
fn blocks_go_by_brackets_and_indentation() {
    check(
        Blocks,
        "a {\nb\nc\n}\nd\n",
        &[&["a {\nb\nc\n}\n", "d\n"], &["b\n", "c\n"]],
    );
    check(
        Blocks,
        "if:\n a\n\nelse:\n b\nc\n",
        &[&["if:\n a\n\nelse:\n b\n", "c\n"], &[" a\n\n", " b\n"]],
    );
    check(
        Blocks,
        "a {\nb\n} c {\nd\n}\n",
        &[&["a {\nb\n} c {\nd\n}\n"], &["b\n", "d\n"]],
    );
    check(Blocks, "<a>\n</a>\n<b>\n", &[&["<a>\n</a>\n", "<b>\n"]]);
    check(
        Blocks,
        "f()\n{\n}\ng()\nh\n{\n}\n",
        &[&["f()\n{\n}\n", "g()\n", "h\n", "{\n}\n"]],
    );
    check(
        Blocks,
        "a\n b\n  c\nend\n",
        &[&["a\n b\n  c\nend\n"], &[" b\n  c\n"], &["  c\n"]],
    );
}

#[test]
fn a_blocks_body_moves_out_when_its_shell_goes() {
    check_left(
        BlockShells,
        " if\n   a\n      b\n end\nc\n",
        &[" if\n   b\n end\nc\n", " a\n    b\nc\n"],
    );
    let long = " x\n".repeat(2000);
    check_left(BlockShells, &format!("if\n{long}"), &[&long]);
}

#[test]
fn an_item_takes_one_separator_with_it() {
    check(
        Items,
        "f(a, b), c; d",
        &[&["f(a, b), ", ", c;", "d"], &["a, ", ", b"]],
    );
    check(Items, "[a,\nb,]", &[&["[a,\nb,]"], &["a,\n", ",\nb,"]]);
    check(JsonMembers, "1", &[]);
    check(Items, ", a", &[&[", a"]]);
    check(
        Items,
        "a {}\nb {}\r\nc {} d ()\ne",
        &[&["a {}", "b {}", "c {} d ()\ne"]],
    );
    check(
        JsonMembers,
        "[1, {\"a\": {}\n}\n]",
        &[&[], &["1, ", ", {\"a\": {}\n}"], &["\"a\": {}"]],
    );
}

#[test]
fn toml_has_tables_then_lines_then_elements() {
    let table = "[[t]]\nb = [1,\n2] # , ]\n\nc = 3";
    check(
        TomlMembers,
        &format!("a = 1\n{table}"),
        &[
            &["a = 1\n", table],
            &["a = 1\n", "[[t]]\n", "b = [1,\n2] # , ]\n", "c = 3"],
            &["[t]", "1,\n", ",\n2"],
            &["t"],
        ],
    );
}

#[test]
fn shells_around_brackets() {
    check_left(Calls, "f(x) (y) gh[z]", &["x (y) gh[z]", "f(x) (y) z"]);
    check_left(Brackets, " f(x[y])", &[" f(xy)", " fx[y]"]);
    check_left(Groups, " f(x[y])", &[" f(x)", " f"]);
    check_left(LinePairs, "a\n({\nb()\n})\nc", &["a\nb()\nc"]);
    check_left(
        JsonShells,
        "[{\"a\":\n-1.5\n}, [], [[1, 2]]]",
        &["[-1.5, [], [[1, 2]]]", "[{\"a\":\n-1.5\n}, [], [1, 2]]"],
    );
}

#[test]
fn a_bracket_finds_its_partner_past_three_unclosed_ones() {
    check(Groups, "{([[[)}", &[&["([[[)", "{([[[)}"]]);
    check(Groups, "([[[[) }", &[&[]]);
}

#[test]
fn strings_are_one_token() {
    use Dialect::{Json, Plain, Toml};
    for (dialect, text, expected) in [
        (Plain, r#" "a\"(" b"#, r#""a\"("|b"#),
        (Plain, r"'(' '\n' 'abc'", r"'('|'\n'|'|abc|'"),
        (Plain, "\"a\n\" # b", "\"|a|\n|\"|#|b"),
        (Plain, r#""""a""#, r#"""|"a""#),
        (Json, "\u{feff}\"a b\\\\\":1", r#""a b\\"|:|1"#),
        (Toml, r#"'a b c\' "\"" # c"#, r#"'a b c\'|"\"""#),
        (Toml, "'''a'\n''''' b", "'''a'\n'''''|b"),
    ] {
        let tokens: Vec<_> = lexer::tokens(text.as_bytes(), dialect)
            .map(|(_, span)| &text[span])
            .collect();
        assert_eq!(tokens.join("|"), expected);
    }
    let long = format!("\"{}\"", "a".repeat(5000));
    assert_eq!(
        [Plain, Json].map(|dialect| lexer::tokens(long.as_bytes(), dialect).count()),
        [3, 1]
    );
}

#[test]
fn short_neighbours_in_a_huge_text_are_one_node() {
    let mut level = Level::new(0, 4 << 20);
    for (span, joined) in [
        (0..2, false),
        (2..4, false),
        (4..5, true),
        (6..7, false),
        (8..9, false),
    ] {
        level.push(0, span, joined);
    }
    let spans: Vec<_> = level.nodes.into_iter().map(|node| node.span).collect();
    assert_eq!(spans, [0..4, 4..7, 8..9]);
}

#[test]
fn rust_nodes() {
    for (item, inside) in [
        ("use a::{b, c};", &["b, ", "c"][..]),
        ("struct S { a: u8, b: u8 }", &["a: u8, ", "b: u8 "]),
        ("struct S(u8, i8);", &["u8, ", "i8"]),
        ("#[a] enum E { A, B }", &["#[a] ", "A, ", "B "]),
        (
            "fn f<T>(a: T) -> T where T: X { a }",
            &["T", "a: T", "-> T ", "where T: X ", "a "],
        ),
        ("const A: T = [1, 2];", &["1, ", "2"]),
        ("const A: T = (1, 2);", &["1, ", "2"]),
        ("const A: T = S { a: 1 };", &["a: 1 "]),
        ("const A: T = -f(1).g(2);", &["1", "2"]),
    ] {
        check(
            RustNodes,
            &format!("{item}\nmod m;"),
            &[&[&format!("{item}\n"), "mod m;"], inside],
        );
    }
    check(
        RustNodes,
        "mod m {use a;} mod n {use b;}",
        &[
            &["mod m {use a;} ", "mod n {use b;}"],
            &["use a;", "use b;"],
        ],
    );
    check(RustNodes, "fn (", &[]);
}

#[test]
fn a_part_of_a_rust_construct_can_take_its_place() {
    for (code, parts) in [
        ("a = b", &["b"][..]),
        ("a + b", &["b", "a"]),
        ("{a}", &["a"]),
        ("f(a, b)", &["a", "b"]),
        ("a as T", &["a"]),
        ("|x| a", &["a"]),
        ("a.b", &["a"]),
        ("for x in y {a}", &["a"]),
        ("if x {a} else {b}", &["if x {a} else b", "{b}", "a"]),
        ("a[b]", &["a"]),
        ("loop {a}", &["a"]),
        ("match x { 0 => a, _ => b }", &["a", "b"]),
        ("a.f(b)", &["b", "a"]),
        ("(a)", &["a"]),
        ("unsafe {a}", &["a"]),
        ("while x {a}", &["a"]),
        ("let x = a;", &["a;"]),
        ("mod m {use a;}", &["use a;"]),
    ] {
        let function = |body: &str| format!("fn f() {{ {body} }}");
        let expected: Vec<_> = parts.iter().map(|part| function(part)).collect();
        check_left(
            RustShells,
            &function(code),
            &Vec::from_iter(expected.iter().map(String::as_str)),
        );
    }
}

#[test]
fn a_format_is_claimed_by_name_or_content_and_must_be_valid() {
    for (name, text, expected) in [
        ("a.RS", "(", Format::Rust),
        ("a.json", "1", Format::Json),
        ("a", "\u{feff} [1]", Format::Json),
        ("a", "1", Format::Plain),
        ("a", "[1", Format::Plain),
        ("a.ndjson", "1\n\n2\n", Format::JsonLines),
        ("a.jsonl", "1\n[\n]\n", Format::Plain),
        ("a.toml", "a = 1", Format::Toml),
        ("a.toml", "a =", Format::Plain),
    ] {
        assert_eq!(
            Format::detect(Path::new(name), text.as_bytes()),
            expected,
            "{name}: {text}"
        );
    }
}

#[test]
fn an_edit_between_texts_is_of_one_unit() {
    let (old, new) = ("same\na b c\nsame\n", "same\nx c d\nsame\n");
    for (grain, old, new, expected) in [
        (Grain::Lines, old, new, "a b c\n>x c d\n"),
        (Grain::Tokens, "=\na,b\n=\n", "=\nxy;,\n=\n", "a>xy|>;|b>"),
        (Grain::Chars, "abc-", "é-", "a>é|b>|c>"),
    ] {
        let edits: Vec<_> = diff::edits(old.as_bytes(), new.as_bytes(), grain)
            .into_iter()
            .map(|edit| format!("{}>{}", &old[edit.old], &new[edit.new]))
            .collect();
        assert_eq!(edits.join("|"), expected);
    }
}

#[track_caller]
fn check_values(format: Format, [old, new]: [&str; 2], split: bool, expected: &[&str]) {
    let edits = data::Edits::new(format, old.as_bytes(), new.as_bytes(), split).unwrap();
    let show = |side: Option<String>| side.unwrap_or_default();
    let found: Vec<_> = edits
        .differences
        .into_iter()
        .map(|it| format!("{} {}>{}", it.path, show(it.passing), show(it.failing)))
        .collect();
    assert_eq!(found, expected);
}

#[test]
fn documents_differ_value_by_value() {
    let check = |sides, split, expected| check_values(Format::Json, sides, split, expected);
    check(["[1, 2, 3]", "[2, 3, 3]"], false, &[".[0] 1>2", ".[1] 2>3"]);
    check(
        ["[1, 2, 3, 4]", "[2, 3, 5]"],
        false,
        &[".[0] 1>", ".[2] 4>5"],
    );
    check(
        [r#"{"a_b": 1, "": 2}"#, r#"{"c": [3, 4]}"#],
        false,
        &[".a_b 1>", ".\"\" 2>", ".c >[3, 4]"],
    );
    check(["[[1], []]", "[]"], false, &[".[0] [1]>", ".[1] []>"]);
    check(["[[1], []]", "[]"], true, &[".[0][0] 1>", ".[1] []>"]);
    check(["[]", "[[1], []]"], true, &[".[0][0] >1", ".[1] >[]"]);
    check(["[1]", r#"{"a":1}"#], true, &[r#". [1]>{"a": 1}"#]);
    check_values(
        Format::Toml,
        ["", "a = { b = 'c', d = 1979-05-27 }"],
        false,
        &[r#".a >{"b" = "c", "d" = 1979-05-27}"#],
    );
}

#[test]
fn a_mix_of_documents_is_laid_out_afresh() {
    let edits = data::Edits::new(
        Format::Json,
        br#"{"a":[[1]]}"#,
        br#"{"a":[],"b":[[2]]}"#,
        true,
    )
    .unwrap();
    let mix = |chosen: &[usize]| {
        String::from_utf8(edits.apply(&chosen.iter().copied().collect())).unwrap()
    };
    assert_eq!(mix(&[0]), "{\n  \"a\": []\n}\n");
    assert_eq!(
        mix(&[0, 1]),
        "{\n  \"a\": [],\n  \"b\": [\n    [\n      2\n    ]\n  ]\n}\n"
    );
}

#[test]
fn documents_deeper_than_the_limit_are_not_compared_by_value() {
    let is_compared = |depth| {
        let text = "[".repeat(depth) + &"]".repeat(depth);
        data::Edits::new(Format::Json, b"1", text.as_bytes(), false).is_some()
    };
    assert_eq!([128, 129].map(is_compared), [true, false]);
}
