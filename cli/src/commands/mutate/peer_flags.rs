//! cargo-mutants' command line, put into our words before it is parsed.

use std::ffi::OsString;

/// What becomes of one of its flags.
#[derive(Clone, Copy)]
enum Becomes {
    /// This flag of ours, with the same value.
    Flag(&'static str),
    /// `--manifest-path`, for the manifest in the folder that it names.
    Manifest,
    /// Its value, as words of our command line.
    Words,
    /// Nothing, since we always do as it asks.
    Needless,
    /// Nothing, with this advice.
    Unheeded(&'static str),
}

use Becomes::*;

pub(super) const NO_NEED: &str = "it has no part to play here, and can go";
pub(super) const NO_NEXTEST: &str = "each test runs in a process of its own anyway";
pub(super) const OWN_LIMITS: &str =
    "limits follow each test's own steps and time; --timeout sets one";
pub(super) const OTHER_TESTS: &str =
    "choose the tests with -p or --workspace, and the code with -f";

/// Its names, whether it takes a value, and what becomes of it.
const FLAGS: &[(&str, bool, Becomes)] = &[
    ("-t", true, Flag("--timeout")),
    ("-o --output", true, Flag("--out")),
    ("--colors", true, Flag("--color")),
    ("--json", false, Flag("--format=json")),
    ("--caught", false, Flag("--verbose")),
    ("-d --dir", true, Manifest),
    ("-C --cargo-arg --cargo-test-arg", true, Words),
    ("--no-shuffle --no-times", false, Needless),
    ("--in-place --shuffle --leak-dirs", false, Unheeded(NO_NEED)),
    (
        "--cap-lints --copy-target --copy-vcs --copy_git --gitignore",
        true,
        Unheeded(NO_NEED),
    ),
    (
        "--jobserver --jobserver-tasks --sharding --line-col",
        true,
        Unheeded(NO_NEED),
    ),
    (
        "--iterate",
        false,
        Unheeded("outcomes are reused whenever nothing has changed"),
    ),
    (
        "--baseline",
        true,
        Unheeded("the unmutated run shows which tests reach each mutant"),
    ),
    ("--test-tool", true, Unheeded(NO_NEXTEST)),
    (
        "--test-workspace --test-package",
        true,
        Unheeded(OTHER_TESTS),
    ),
    (
        "--timeout-multiplier --minimum-test-timeout",
        true,
        Unheeded(OWN_LIMITS),
    ),
    (
        "--build-timeout --build-timeout-multiplier",
        true,
        Unheeded("a mutant's build gets five times the longest other"),
    ),
    (
        "--annotations",
        true,
        Unheeded("--format github prints annotations"),
    ),
    (
        "--diff",
        false,
        Unheeded("`mutate show ID` prints a mutant's diff"),
    ),
    (
        "--unviable -V",
        false,
        Unheeded("--format json and the HTML report list every mutant"),
    ),
    ("--all-logs", false, Unheeded("-v says what is being done")),
    ("-L --level", true, Unheeded("-v says what is being done")),
];

/// Flags of `cargo test` that its users give after `--`, where ours takes only the test harness's.
const TARGETS: [&str; 10] = [
    "--all-targets",
    "--lib",
    "--bins",
    "--tests",
    "--doc",
    "--examples",
    "--benches",
    "--release",
    "--all-features",
    "--no-default-features",
];

/// The command line in our words, and a warning for each flag that is not honoured.
pub(super) fn translated(arguments: Vec<OsString>) -> (Vec<OsString>, Vec<String>) {
    let end = arguments.iter().position(|word| word == "--");
    let (before, after) = arguments.split_at(end.unwrap_or(arguments.len()));
    let (mut ours, mut warnings, mut rest) = (Vec::<OsString>::new(), Vec::new(), before.iter());
    while let Some(word) = rest.next() {
        let text = word.to_str().unwrap_or_default();
        let (name, joined) = text
            .split_once('=')
            .map_or((text, None), |(a, b)| (a, Some(b)));
        let next = rest.as_slice().first().and_then(|it| it.to_str());
        let value = joined.or(next);
        let (takes_value, becomes) =
            match FLAGS.iter().find(|it| it.0.split(' ').any(|it| it == name)) {
                // Alone, it asks for our version.
                _ if name == "-V" && arguments.len() == 2 => (false, Flag("-V")),
                Some(&(_, takes_value, becomes)) if !takes_value || value.is_some() => {
                    (takes_value, becomes)
                }
                // To cargo these two name a package and features, which never look so.
                _ if name == "--exclude" && value.is_some_and(is_path) => {
                    (true, Flag("--exclude-file"))
                }
                _ if name == "-F" && value.is_some_and(is_pattern) => (true, Flag("--re")),
                // Its -vV, which lists the caught and the unviable, would be our version here.
                _ if name == "-vV" => (false, Flag("--verbose")),
                _ => {
                    ours.push(word.clone());
                    continue;
                }
            };
        if takes_value && joined.is_none() {
            rest.next();
        }
        match (becomes, value.filter(|_| takes_value)) {
            (Flag(flag), None) => ours.push(flag.into()),
            (Flag(flag), Some(value)) => ours.push(format!("{flag}={value}").into()),
            (Manifest, Some(folder)) => {
                ours.push(format!("--manifest-path={folder}/Cargo.toml").into())
            }
            (Words, Some(value)) => ours.push(value.into()),
            (Unheeded(advice), _) => warnings.push(format!("{name} is not honoured: {advice}")),
            _ => {}
        }
    }
    // With --inputs, what follows is the program's own.
    let is_programs = before
        .iter()
        .any(|it| it.to_string_lossy().starts_with("--inputs"));
    let (targets, mut harness): (Vec<_>, Vec<_>) = (after.iter().cloned())
        .partition(|word| !is_programs && TARGETS.iter().any(|flag| word == flag));
    if !is_programs && let Some(second) = harness.iter().skip(1).position(|word| word == "--") {
        harness.remove(second + 1);
    }
    ([ours, targets, harness].concat(), warnings)
}

fn is_path(value: &str) -> bool {
    value.ends_with(".rs") || (value.contains('/') && !value.contains("://"))
}

fn is_pattern(value: &str) -> bool {
    value.contains(|c| r"\^$*|()[]<>:=!&".contains(c))
        || value.contains(".rs")
        || ["replace ", "delete "]
            .iter()
            .any(|verb| value.starts_with(verb))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(theirs: &str, ours: &str, warnings: usize) {
        let words = |line: &str| Vec::from_iter(line.split(' ').map(OsString::from));
        let (translated, warned) = translated(words(&format!("mutate {theirs}")));
        assert_eq!(
            (translated, warned.len()),
            (words(&format!("mutate {ours}")), warnings)
        );
    }

    #[test]
    fn its_flags_become_ours() {
        check(
            "-t 5 -o=x --json -d a",
            "--timeout=5 --out=x --format=json --manifest-path=a/Cargo.toml",
            0,
        );
        check(
            "--no-shuffle -vV --copy-vcs true --cargo-arg=--release",
            "--verbose --release",
            1,
        );
        check("--baseline skip -j 2 --test-tool=nextest -V", "-j 2", 3);
        check(
            "--exclude src/a.rs -F ^src",
            "--exclude-file=src/a.rs --re=^src",
            0,
        );
        check(
            "-- --all-targets -- --skip slow",
            "--all-targets -- --skip slow",
            0,
        );
    }

    #[test]
    fn ours_stay_as_they_are() {
        for line in [
            "-V",
            "--workspace --exclude cli -F a,b/c name -- --skip -t",
            "--inputs x --bin b -- --lib -- {}",
            "list -t",
        ] {
            check(line, line, 0);
        }
    }
}
