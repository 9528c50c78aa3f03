//! `localize slice`, and files as tests with `--inputs`.

use crate::support::Folder;

const MANIFEST: &str = "[package]\nname = \"a\"\nedition = \"2021\"\n[workspace]\n";

const TOTALS: &str = "pub fn totals(values: &[u32]) -> (u32, u32) {
    let (mut sum, mut product) = (0, 1);
    if values.is_empty() {
        return (0, 1);
    }
    for value in values {
        sum += value + 1;
        product *= value;
    }
    while product > 9 {
        product = halve(product);
    }
    (sum, product)
}
fn halve(n: u32) -> u32 {
    n / 2
}
#[test]
fn sums() { assert_eq!(totals(&[3, 4]).0, 7) }
#[test]
fn multiplies() { assert_eq!(totals(&[2, 4]).1, 8) }
";

#[test]
fn a_slice_keeps_what_the_wrong_value_needs() {
    let folder = Folder::new();
    folder
        .write("Cargo.toml", MANIFEST)
        .write("src/lib.rs", TOTALS);
    let json = folder
        .localize(&["slice", "--lib", "--failing", "sums", "--format", "json"])
        .exits(0)
        .json();
    assert_eq!(json["files"][0]["kept"], serde_json::json!([1, 6, 7, 13]));
    assert_eq!(
        json["files"][0]["dropped"],
        serde_json::json!([2, 3, 8, 10, 11, 15, 16])
    );
    assert_eq!(
        [&json["executed"], &json["kept"], &json["unswitchable"]],
        [9, 3, 0]
    );
    folder
        .localize(&["slice", "--lib"])
        .exits(0)
        .prints(">     7          sum += value + 1;\n-     8");
    folder
        .localize(&["slice", "--lib", "--failing", "multi"])
        .exits(1)
        .complains("no failure to slice");
    folder
        .localize(&["slice", "--lib", "--failing", "other"])
        .exits(1)
        .complains("no test has `other`");
}

#[test]
fn a_wrong_condition_that_skips_work_stays_in_the_slice() {
    let code = "pub fn signs(n: i32) -> String {
    let mut text = String::new();
    let unused = n.to_string();
    if n > 1 {
        text.push('+');
    }
    text
}
#[test]
fn one() { assert_eq!(signs(1), \"+\") }
";
    let folder = Folder::new();
    folder
        .write("Cargo.toml", MANIFEST)
        .write("src/lib.rs", code);
    let json = folder
        .localize(&["slice", "--lib", "--format", "json"])
        .exits(0)
        .json();
    assert_eq!(json["files"][0]["kept"], serde_json::json!([1, 2, 4]));
}

#[test]
fn a_guard_that_would_avoid_a_crash_is_marked() {
    let code = "pub fn share(n: u32) -> u32 {
    if n > 100 {
        return 0;
    }
    100 / n
}
#[test]
fn none() { assert_eq!(share(0), 0) }
";
    let folder = Folder::new();
    folder
        .write("Cargo.toml", MANIFEST)
        .write("src/lib.rs", code);
    folder
        .localize(&["slice", "--lib"])
        .exits(0)
        .prints("?     2      if n > 100")
        .prints(">     5      100 / n");
}

const PROGRAM: &str = r#"fn main() {
    let text = match std::env::args().nth(2) {
        Some(path) => std::fs::read_to_string(path).unwrap(),
        None => std::io::read_to_string(std::io::stdin()).unwrap(),
    };
    for (number, word) in text.split_whitespace().enumerate() {
        if word == "bad" {
            eprintln!("error: word {number} is bad");
            std::process::exit(3);
        }
        if let Some(digit) = word.strip_prefix('/') {
            println!("{}", 100 / digit.parse::<u32>().unwrap_or(1));
        }
    }
}
"#;

#[test]
fn inputs_are_grouped_by_how_they_fail_and_shrunk() {
    let folder = Folder::new();
    folder
        .write("Cargo.toml", MANIFEST)
        .write("src/main.rs", PROGRAM)
        .write("finds/.state", "bad");
    for (name, text) in [
        ("a", "x /0 y"),
        ("deep/b", "/5\n/0\n"),
        ("c", "x bad"),
        ("d", "x y bad"),
        ("e", "x y"),
        ("f", "z"),
    ] {
        folder.write(&format!("finds/{name}"), text);
    }
    let run = ["run", "--inputs", "finds", "--bin", "a", "--format", "json"];
    for arguments in [&[][..], &["--", "--file", "{}"]] {
        let json = folder.localize(&[&run, arguments].concat()).exits(2).json();
        assert_eq!([&json["tests"]["passed"], &json["tests"]["failed"]], [2, 4]);
        let groups = json["groups"].as_array().unwrap().iter();
        let groups: Vec<_> = groups
            .map(|group| {
                format!(
                    "{} {} {}",
                    group["signature"], group["failed"], group["example"]
                )
            })
            .collect();
        assert_eq!(
            groups,
            [
                r#""panic at src/main.rs:12" 2 {"input":"/0"}"#,
                r#""exit status 3, error: word N is bad" 2 {"input":"bad"}"#
            ]
        );
        assert_eq!(json["ranking"][0]["line"], 12);
    }
    let json = folder
        .mutate(&[
            "--inputs",
            "finds",
            "--operators",
            "basic",
            "--format",
            "json",
        ])
        .exits(2)
        .json();
    let mutants = json["mutants"].as_array().unwrap();
    let flipped = mutants.iter().find(|mutant| mutant["line"] == 7).unwrap();
    assert_eq!(flipped["outcome"], "caught");
    folder
        .localize(&["run", "--inputs", "missing"])
        .exits(1)
        .complains("cannot read the inputs");
}
