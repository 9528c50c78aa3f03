//! Which runs fail in the same way.

use mergelens_reduce::Outcome::{Fail, Pass, Unresolved};
use mergelens_reduce::{Ending, FailedTests, Failure, Observed};

fn run(ending: Ending, stderr: &str) -> Observed<'_> {
    Observed {
        ending,
        stdout: b"",
        stderr: stderr.as_bytes(),
    }
}

/// The first output is learnt; the second is the same failure, and the third another.
#[track_caller]
fn check([first, same, other]: [&str; 3]) {
    let failure = Failure::learn(&run(Ending::Status(1), first), |file| {
        file.ends_with("input.rs")
    })
    .unwrap();
    let judge = |ending, stderr| failure.judge(&run(ending, stderr));
    assert_eq!(judge(Ending::Status(1), same), Fail, "{failure}");
    assert_eq!(judge(Ending::Status(1), other), Unresolved, "{failure}");
    assert_eq!(judge(Ending::Status(2), first), Unresolved);
    assert_eq!(judge(Ending::TimedOut, first), Unresolved);
    assert_eq!(judge(Ending::Status(0), ""), Pass);
}

#[test]
fn a_panic_is_known_by_its_location() {
    check([
        "thread 'main' (7) panicked at src/a.rs:3:5:\nbad key abc\n",
        "thread 'main' (8) panicked at src/a.rs:3:5:\nbad key a\n",
        "thread 'main' (7) panicked at src/a.rs:9:5:\nbad key abc\n",
    ]);
}

#[test]
fn a_panic_in_the_input_is_known_by_its_message() {
    check([
        "panicked at /t/1/input.rs:30:5:\nlen is 3\n",
        "panicked at /t/2/input.rs:1:9:\nlen is 0\n",
        "panicked at /t/1/input.rs:30:5:\noverflow\n",
    ]);
}

#[test]
fn a_traceback_is_known_by_its_last_line() {
    let traceback = |last| {
        let one =
            "Traceback (most recent call last):\n  File \"a.py\", line 3\n    raise Error(x)\n";
        format!("{one}KeyError: 1\n\nDuring handling, another exception occurred:\n\n{one}{last}\n")
    };
    check(
        [
            "ValueError: row 12 of /t/a",
            "ValueError: row -1 of /u/b",
            "TypeError: row 12",
        ]
        .map(traceback)
        .each_ref()
        .map(|s| &s[..]),
    );
}

#[test]
fn the_line_that_names_the_error_outranks_chatter() {
    check([
        "warning: error: no\nretry failed\n\x1b[31merror[E0308]\x1b[0m: at 0x1f\nnote: abc\n",
        "error[E0308]: at 0x2\n",
        "retry failed\nerror[E0309]: at 0x1f\nnote: abc\n",
    ]);
    check([
        "error: soft\nfatal: hard\n",
        "fatal: hard\n",
        "error: soft\n",
    ]);
    check([
        "reading\ntoo many rows: 30\n",
        "too many rows: 3\n",
        "reading\nno header\n",
    ]);
    check(["", "\n", "error: no input\n"]);
}

#[test]
fn what_a_killed_program_said_last_does_not_count() {
    let failure = Failure::learn(&run(Ending::Signal(11), "at abc\n"), |_| false).unwrap();
    assert_eq!(
        [11, 6].map(|signal| failure.judge(&run(Ending::Signal(signal), "at x\n"))),
        [Fail, Unresolved]
    );
}

#[test]
fn hangs_scripts_and_patterns() {
    let endings = [
        Ending::Status(0),
        Ending::Status(1),
        Ending::Status(125),
        Ending::TimedOut,
    ];
    let outcomes =
        |failure: Failure, stderr| endings.map(|ending| failure.judge(&run(ending, stderr)));
    let hang = Failure::learn(&run(Ending::TimedOut, "error"), |_| false).unwrap();
    let pattern = || Failure::matching(regex::bytes::Regex::new("b.d").unwrap(), Ending::Status(1));
    assert_eq!(outcomes(hang, ""), [Pass, Unresolved, Unresolved, Fail]);
    assert_eq!(
        outcomes(Failure::by_script(), ""),
        [Fail, Pass, Unresolved, Unresolved]
    );
    assert_eq!(outcomes(pattern(), "bad"), [Fail, Fail, Fail, Unresolved]);
    assert_eq!(
        outcomes(pattern(), "fine"),
        [Pass, Unresolved, Unresolved, Unresolved]
    );
    assert!(Failure::learn(&run(Ending::Status(0), "error"), |_| false).is_none());
}

#[test]
fn cargo_tests_are_known_by_name() {
    let mut tests = FailedTests::learn(&cargo(
        "test a ... FAILED\ntest old ... FAILED\ntest src/a.rs - f (line 3) ... FAILED\n",
    ))
    .unwrap();
    assert_eq!(tests.excuse(&cargo("test old ... FAILED\n")), ["old"]);
    assert!(tests.has_doctest());
    for (stdout, expected) in [
        (
            "a --- FAILED\nb --- FAILED\nsrc/a.rs - f (line 9) --- FAILED\n",
            Fail,
        ),
        (
            "test a ... ok\ntest b ... FAILED\ntest src/a.rs - f (line 1) ... ok\n",
            Pass,
        ),
        (
            "test a ... ok\ntest src/a.rs - f (line 1) ... FAILED\n",
            Unresolved,
        ),
        ("test a ... ok\ntest b ... FAILED\n", Unresolved),
        ("", Unresolved),
    ] {
        assert_eq!(tests.judge(&cargo(stdout)), expected, "{stdout}");
    }
}

#[test]
fn a_failure_describes_itself() {
    let learnt = |ending, stdout: &str, stderr: &str| {
        let run = Observed {
            ending,
            stdout: stdout.as_bytes(),
            stderr: stderr.as_bytes(),
        };
        Failure::learn(&run, |_| false).unwrap()
    };
    let exited = |stdout, stderr| learnt(Ending::Status(1), stdout, stderr);
    for (failure, expected) in [
        (learnt(Ending::TimedOut, "", ""), "a hang"),
        (learnt(Ending::Signal(11), "", ""), "signal 11"),
        (
            exited("", "panicked at a.rs:1:2:\nno"),
            "exit status 1, panic at a.rs:1:2",
        ),
        (
            exited("", "/tmp/a.c:12:  bad utf8 4096"),
            "exit status 1, PATH:N: bad utf8 N",
        ),
        (exited("error: out", "last"), "exit status 1, error: out"),
        (exited("it failed", "last"), "exit status 1, last"),
        (exited("it failed", ""), "exit status 1, it failed"),
        (Failure::by_script(), "exit status 0 from the script"),
    ] {
        assert_eq!(failure.to_string(), expected);
        assert_eq!(failure.is_hang(), expected == "a hang");
    }
}

#[test]
fn a_pattern_may_match_on_stdout_and_in_a_hang_if_the_first_run_hung() {
    let failure = Failure::matching(regex::bytes::Regex::new("bad").unwrap(), Ending::TimedOut);
    let hung = |stdout| Observed {
        ending: Ending::TimedOut,
        stdout,
        stderr: b"",
    };
    assert_eq!(
        [hung(b"bad"), hung(b"fine")].map(|run| failure.judge(&run)),
        [Fail, Unresolved]
    );
}

fn cargo(stdout: &str) -> Observed<'_> {
    Observed {
        ending: Ending::Status(101),
        stdout: stdout.as_bytes(),
        stderr: b"",
    }
}

#[test]
fn failed_tests_are_read_from_any_runners_output() {
    let seven: String = ('a'..='g')
        .map(|name| format!("{name} --- FAILED\n"))
        .collect();
    for (stdout, expected) in [
        ("test a - should panic ... FAILED\n", Some("a")),
        (
            "test a ... noise\nfailures:\n    a\n    b\n\ntest result",
            Some("a, b"),
        ),
        (
            "   PASS [ 0.1s] x a\n   FAIL [ 0.1s] (2/2) x b\n",
            Some("x b"),
        ),
        (&seven, Some("a, b, c, d, e and 2 more")),
        ("test a ... ok\n", None),
    ] {
        let tests = FailedTests::learn(&cargo(stdout));
        assert_eq!(tests.as_ref().map(ToString::to_string).as_deref(), expected);
        assert!(!tests.is_some_and(|tests| tests.has_doctest()));
    }
    assert!(FailedTests::learn(&run(Ending::Status(0), &seven)).is_none());
}

#[test]
fn terse_output_passes_a_test_only_if_every_program_reached_its_end() {
    let mut tests = FailedTests::learn(&cargo("a --- FAILED\n")).unwrap();
    assert!(tests.excuse(&cargo("a --- FAILED\n")).is_empty());
    for (stdout, expected) in [
        ("running 2 tests\nb --- FAILED\ntest result: FAILED\n", Pass),
        ("running 2 tests\nb --- FAILED\n", Unresolved),
    ] {
        assert_eq!(tests.judge(&cargo(stdout)), expected, "{stdout}");
    }
    assert_eq!(tests.judge(&run(Ending::Status(0), "")), Pass);
    assert_eq!(
        tests.judge(&run(Ending::TimedOut, "a --- FAILED\n")),
        Unresolved
    );
}
