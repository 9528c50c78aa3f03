//! Each format, as tools write it and as editors leave it.

use mergelens_coverage_data::*;
use tempfile::TempDir;

type Files<'a> = &'a [(&'a str, &'a str)];

const GZOLTAR: Files = &[
    ("matrix.txt", "1 0 1 +\n0 1 1 -\n"),
    (
        "spectra.csv",
        "name\np$A#f(int,int):1\np$A#f(int,int):2\np$ATest#t():9\n",
    ),
    (
        "tests.csv",
        "name,outcome,runtime,stacktrace\nt[1, 2],PASS,5,\nu,FAIL,6,got 1, not 2\n",
    ),
];
const DEFECTS4J: Files = &[
    ("matrix", "1 0 +\n0  1\t-"),
    ("spectra", "p.A#1,0.5\np.A#1\n"),
];
const TCM: Files = &[(
    "a.tcm",
    "#metadata\nx\n\n#tests\nt one PASSED\nu ERROR no such file\n\n#uuts\nl1 | 0 | 1\nl2\n\n\
     #groups\n0 1\n\n#matrix\n0 3 1 0\n1 1\n",
)];
const JUNIT: (&str, &str) = (
    "junit.xml",
    r#"<testsuites><testsuite>
    <testcase classname="tests.a" name="t[1.5/2]"/>
    <testcase classname="tests.a.B" name="u"><failure message="1 &lt; 2">trace</failure></testcase>
    <testcase classname="tests.a" name="u"/>
    <testcase classname="tests.a" name="s"><skipped/></testcase>
    </testsuite></testsuites>"#,
);
const COVERAGE_PY: Files = &[
    JUNIT,
    (
        "coverage.json",
        r#"{"files": {"m.py": {
        "executed_lines": [1, 10, 2], "missing_lines": [3],
        "contexts": {"1": [""], "10": ["tests/a.py::B::u|setup"],
                     "2": ["tests/a.py::t[1.5/2]|run", "tests/a.py::B::u|run"]},
        "functions": {"f": {"executed_lines": [2], "missing_lines": [3]}}}}}"#,
    ),
];
const LCOV: Files = &[
    JUNIT,
    (
        "tests.info",
        "TN:tests_a_t_1_5_2_\nSF:m.py\nFN:2,3,f\nDA:2,1,abc\nDA:10,0\nDA:3,0\nend_of_record\n\
         TN:B.u\nSF:m.py\nDA:1,0\nDA:2,1e+10\nDA:10,4\nBRDA:2,0,0,-\nend_of_record\n",
    ),
];
const PYTHON_RUN: [&str; 4] = [
    "tests.a.t[1.5/2] Passed : m.py:2",
    "tests.a.B.u Failed 1 < 2: m.py:2 m.py:10",
    "tests.a.u Passed : ",
    "tests.a.s Ignored : ",
];

fn saved(files: Files, spell: impl Fn(&str) -> Vec<u8>) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), spell(text)).unwrap();
    }
    folder
}

fn read(files: Files) -> Result<Run, ImportError> {
    import(saved(files, |text| text.into()).path(), None)
}

fn described(run: &Run) -> Vec<String> {
    let name = |id: ElementId| {
        let element = &run.elements[id.index()];
        (element.name.clone()).unwrap_or_else(|| element.place.as_ref().unwrap().to_string())
    };
    let line = |test: &Test| {
        let ran: Vec<_> = run.spectrum.elements(test.row).map(name).collect();
        let message = test.failure.clone().unwrap_or_default().message;
        format!(
            "{} {:?} {message}: {}",
            test.name,
            test.outcome,
            ran.join(" ")
        )
    };
    run.tests.iter().map(line).collect()
}

#[track_caller]
fn check(files: Files, expected: &[&str]) -> Run {
    let spellings: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\n{}\n\n", text.replace('\n', " \n\n")).into(),
        |text| text.trim_end().into(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
    ];
    for spell in spellings {
        assert_eq!(
            described(&import(saved(files, spell).path(), None).unwrap()),
            expected
        );
    }
    let run = read(files).unwrap();
    assert_eq!(described(&run), expected);
    run
}

#[test]
fn gzoltar_with_commas_everywhere_and_test_code() {
    let mut run = check(
        GZOLTAR,
        &[
            "t[1, 2] Passed : p$A#f(int,int):1 p$ATest#t():9",
            "u Failed got 1, not 2: p$A#f(int,int):2 p$ATest#t():9",
        ],
    );
    run.exclude_test_code();
    assert_eq!(
        described(&run)[1],
        "u Failed got 1, not 2: p$A#f(int,int):2"
    );
    assert_eq!(run.elements.len(), 2);
}

#[test]
fn gzoltar_names_survive_a_spreadsheet() {
    let padded = "name,\n\"p$A#f(int\",\"int):1\"\np$A#f(int,int):2\np$ATest#t():9,\n,\n";
    let run = read(&[GZOLTAR[0], ("spectra.csv", padded)]).unwrap();
    assert_eq!(run.elements, read(GZOLTAR).unwrap().elements);
}

#[test]
fn defects4j_keeps_repeated_names_apart() {
    let run = check(DEFECTS4J, &["row 1 Passed : p.A#1", "row 2 Failed : p.A#1"]);
    assert_eq!(run.spectrum.count(2, [run.tests[1].row]), [0, 1]);
}

#[test]
fn tcm_with_its_extensions() {
    check(TCM, &["t one Passed : l1", "u Failed no such file: l2"]);
    let text = "#tests\na PASSED\nb FAILED\nc PASSED\n\n#uuts\nl\n\n#matrix\n\n0 1\n\n\n";
    let expected = ["a Passed : ", "b Failed : l", "c Passed : "];
    assert_eq!(described(&read(&[("a", text)]).unwrap()), expected);
}

#[test]
fn coverage_py_and_lcov_give_one_run() {
    let run = check(COVERAGE_PY, &PYTHON_RUN);
    let functions: Vec<_> = run
        .elements
        .iter()
        .map(|it| it.function.as_deref())
        .collect();
    assert_eq!(functions, [None, Some("f"), Some("f"), None]);
    assert_eq!(check(LCOV, &PYTHON_RUN).elements, run.elements);
}

#[test]
fn lcov_files_named_after_their_tests() {
    let record = "TN:\nSF:m.c\nFNL:0,1,4\nFNA:0,1,main\nDA:2,1\nend_of_record\n";
    let run = read(&[JUNIT, ("a.t.info", record), ("stranger.info", record)]).unwrap();
    assert_eq!(described(&run)[0], "tests.a.t[1.5/2] Passed : m.c:2");
    assert_eq!(run.tests[4].outcome, Outcome::Inconclusive);
    assert_eq!(run.elements[0].function.as_deref(), Some("main"));
}

#[test]
fn a_test_that_passed_and_failed_is_flaky() {
    let twice = JUNIT.1.replace(
        "<testsuite>",
        r#"<testsuite><testcase name="tests.a.B.u"/>"#,
    );
    let run = read(&[LCOV[1], ("junit.xml", &twice)]).unwrap();
    assert_eq!(run.tests[0].outcome, Outcome::Flaky);
}

#[test]
fn faults_are_named_with_file_line_and_cause() {
    for (files, old, new, expected) in [
        (
            GZOLTAR,
            "0 1 1 -",
            "0 1 -",
            "matrix.txt:2: the row has 2 columns",
        ),
        (
            GZOLTAR,
            "0 1 1 -",
            "0 x 1 -",
            "matrix.txt:2: expected 0 or 1 in column 2, found `x`",
        ),
        (
            GZOLTAR,
            "0 1 1 -",
            "0 1 1",
            "matrix.txt:2: expected `+` or `-`",
        ),
        (
            GZOLTAR,
            "0 1 1 -\n",
            "",
            "tests.csv:3: there are more tests than the 1 rows",
        ),
        (
            GZOLTAR,
            "FAIL",
            "PASS",
            "tests.csv:3: the outcome of u differs",
        ),
        (GZOLTAR, "FAIL", "?", "tests.csv:3: expected `name,PASS`"),
        (TCM, "\n", "\r", "a.tcm:1: the lines end in CR alone"),
        (TCM, "ERROR", "GOOD", "a.tcm:6: expected a name and PASSED"),
        (
            TCM,
            "\n1 1",
            "\n2 1",
            "a.tcm:17: expected an element's index, below 2",
        ),
        (
            TCM,
            "\n1 1",
            "\n1",
            "a.tcm:17: the row ends with the index 1",
        ),
        (
            TCM,
            "\n1 1",
            "",
            "a.tcm:16: #tests has 2 tests, but #matrix has 1",
        ),
        (
            LCOV,
            "DA:3,0",
            "DA:3",
            "tests.info:6: expected `DA:line,hits`",
        ),
        (
            LCOV,
            "-\nend_of_record",
            "-",
            "tests.info:13: the file ends before",
        ),
        (
            LCOV,
            "TN:B.u",
            "TN:u",
            "`u` could be `tests.a.B.u` or `tests.a.u`",
        ),
        (LCOV, "TN:", "TN:other", "none of its tests"),
        (
            LCOV,
            "</testsuites>",
            "",
            "junit.xml:6: the file ends inside",
        ),
        (LCOV, "</failure>", "", "junit.xml:3: "),
        (
            COVERAGE_PY,
            "[1, 10, 2]",
            "7",
            "coverage.json:2: invalid type",
        ),
        (COVERAGE_PY, "\"contexts\"", "\"other\"", "--show-contexts"),
    ] {
        let folder = saved(files, |text| text.replace(old, new).into());
        let error = import(folder.path(), None).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    assert!(matches!(
        read(&LCOV[1..]),
        Err(ImportError::NeedsResults(_))
    ));
    assert!(
        read(&GZOLTAR[..1])
            .unwrap_err()
            .to_string()
            .contains("no `spectra` file")
    );
}

#[test]
fn no_cut_makes_a_reader_panic() {
    for files in [GZOLTAR, DEFECTS4J, TCM, COVERAGE_PY, LCOV] {
        let folder = saved(files, |text| text.into());
        for (name, text) in files {
            for end in 0..=text.len() {
                std::fs::write(folder.path().join(name), &text[..end]).unwrap();
                if let Err(error) = import(folder.path(), None) {
                    assert!(error.to_string().contains(folder.path().to_str().unwrap()));
                }
            }
        }
    }
}

#[test]
fn an_export_keeps_what_the_ranking_depends_on() {
    let mut run = Run {
        elements: [1, 1, 1, 2]
            .map(|line| Element::at("src/a.rs", line))
            .into(),
        ..Run::default()
    };
    let (all, some) = ([0, 1, 2].map(ElementId), [0, 1, 3].map(ElementId));
    let (all, some) = (run.spectrum.intern(all), run.spectrum.intern(some));
    let failure = Some(Failure {
        message: "left, \"right\"\nFAILED".into(),
        signature: Some("wrong-merge".into()),
        gravity: 1,
        frames: Vec::new(),
    });
    run.tests = vec![
        Test::new("ignored", Outcome::Ignored, all),
        Test {
            failure: failure.clone(),
            ..Test::new("a, b", Outcome::Failed, all)
        },
        Test {
            derived_from: Some(TestId(1)),
            ..Test::new("c", Outcome::Passed, some)
        },
    ];
    let folder = tempfile::tempdir().unwrap();
    let (gzoltar, tcm) = (folder.path().join("g"), folder.path().join("t/run.tcm"));
    export_gzoltar(&run, &gzoltar).unwrap();
    export_tcm(&run, &tcm).unwrap();
    for path in [gzoltar.join("matrix.txt"), gzoltar, tcm] {
        let back = import(&path, None).unwrap();
        assert_eq!(back.elements, run.elements[1..]);
        assert_eq!(back.spectrum.count(3, [back.tests[0].row]), [1, 1, 0]);
        assert_eq!(back.spectrum.count(3, [back.tests[1].row]), [1, 0, 1]);
        assert_eq!(back.tests[0].failure, failure);
        assert_eq!(back.tests[1].derived_from, Some(TestId(0)));
    }
    run.save(folder.path()).unwrap();
    assert_eq!(import(folder.path(), None).unwrap().tests, run.tests);
}
