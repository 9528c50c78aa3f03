//! Isolating between texts and between dumps of data.

use mergelens_reduce::{By, Format, Isolated, isolate};

use crate::support::{Recorder, fails_if};

fn isolated(format: Format, passing: &str, failing: &str, fails: fn(&str) -> bool) -> Isolated {
    let judge = Recorder::new(1, |text| fails_if(fails(text)));
    let Ok(pair) = isolate(passing.into(), failing.into(), format, By::Auto, &judge);
    assert_eq!(
        [&pair.passing, &pair.failing].map(|text| fails(str::from_utf8(text).unwrap())),
        [false, true]
    );
    pair
}

fn differences(pair: &Isolated) -> Vec<String> {
    let show = |value: &Option<String>| value.clone().unwrap_or("nothing".into());
    pair.differences
        .iter()
        .map(|d| format!("{} {} {}", d.path, show(&d.passing), show(&d.failing)))
        .collect()
}

#[test]
fn texts_end_one_character_apart() {
    let pair = isolated(
        Format::Plain,
        "a\nsize = 10\nb\n",
        "x\nsize = 19\nb\nc",
        |text| text.contains("19"),
    );
    assert_eq!(pair.passing.len(), pair.failing.len());
    assert_eq!(
        pair.passing
            .iter()
            .zip(&pair.failing)
            .filter(|(a, b)| a != b)
            .collect::<Vec<_>>(),
        [(&b'0', &b'9')]
    );
}

#[test]
fn json_names_the_value_and_keeps_every_digit() {
    let passing =
        r#"{"id": 123456789012345678901234567890, "t": 1, "users": [{"age": 3}, {"age": 4}]}"#;
    let failing = r#"{"id": 123456789012345678901234567890, "t": 2, "users": [{"age": 5}, {"age": -1.5}], "n": 0}"#;
    let pair = isolated(Format::Json, passing, failing, |text| text.contains("-1.5"));
    assert_eq!(differences(&pair), [".users[1].age 4 -1.5"]);
    assert!(String::from_utf8_lossy(&pair.failing).contains("123456789012345678901234567890"));
}

#[test]
fn an_added_record_is_narrowed_to_its_field() {
    let pair = isolated(
        Format::Json,
        "[1, 2]",
        r#"[1, {"a": 1, "is bad": true, "c": 3}, 2]"#,
        |text| text.contains("true"),
    );
    assert_eq!(differences(&pair), [r#".[1]."is bad" nothing true"#]);
}

#[test]
fn toml_names_the_value() {
    let passing = "day = 2020-01-02\n[net]\nport = 1\nhost = \"a\"\n";
    let failing = "day = 2021-01-02\n[net]\nport = 0\nhost = \"b\"\n";
    let pair = isolated(Format::Toml, passing, failing, |text| {
        text.contains("port = 0") && text.contains("day = 202")
    });
    assert_eq!(differences(&pair), [".net.port 1 0"]);
}

#[test]
fn data_whose_layout_matters_is_compared_as_text() {
    let pair = isolated(Format::Json, "[1, 2]", "[3,\t2]", |text| {
        text.contains('\t')
    });
    assert!(pair.differences.is_empty());
}
