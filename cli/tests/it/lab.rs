//! `localize lab`, in brief. `labs/tests/run.py` solves every lab, and tries to cheat.

use crate::support::Folder;

#[test]
fn the_labs_are_listed_and_an_unknown_one_names_them() {
    let folder = Folder::new();
    let list = folder
        .localize(&["lab", "list", "--format=json"])
        .exits(0)
        .json();
    assert_eq!(list["version"], 1);
    assert_eq!(list["labs"].as_array().unwrap().len(), 7);
    assert_eq!(list["labs"][3]["title"], "Delta debugging");
    (folder.localize(&["lab", "start", "ddmin", "here"]).exits(1)).complains("random, delta, ");
}

#[test]
fn a_folder_in_use_is_left_alone() {
    let folder = Folder::new();
    let before = folder.write("work/answers.toml", "mine").files();
    folder
        .localize(&["lab", "start", "timing", "work"])
        .exits(1)
        .complains("in use");
    folder
        .localize(&["lab", "check", "work"])
        .exits(1)
        .complains("lab.toml is missing");
    assert_eq!(folder.files(), before);
}

#[test]
fn work_earns_points_and_a_build_error_is_a_result() {
    let folder = Folder::new();
    folder
        .localize(&["lab", "start", "oracles", "work", "--seed=Ann"])
        .exits(0);
    folder
        .write("work/cases.txt", "\u{feff}a\r-/x/-\u{a0}b\r\nx/y\r\n")
        .write("work/lab/oracle.rs", "fn accepts(");
    let before = folder.files();
    let results = folder
        .localize(&["lab", "check", "work", "--format=gradescope", "--seed=bob"])
        .exits(2)
        .json();
    assert_eq!(folder.files(), before);
    // Two of 14 classes, of 15 points.
    assert_eq!([&results["tests"][0]["score"], &results["score"]], [2, 2]);
    let says = |output: &serde_json::Value, text| {
        assert!(output.as_str().unwrap().contains(text), "{output}")
    };
    says(
        &results["tests"][2]["output"],
        "lab/oracle.rs does not build",
    );
    says(&results["output"], "Line 3 of cases.txt");
    says(
        &results["output"],
        "seed \"ann\", but is graded with \"bob\"",
    );
}

#[test]
fn a_students_text_is_no_formula() {
    let folder = Folder::new();
    folder
        .localize(&["lab", "start", "localization", "class/@ann", "--seed==1+1"])
        .exits(0);
    let graded = folder
        .localize(&["lab", "grade", "localization", "class"])
        .exits(0);
    graded.prints("\r\n'@ann,localization,'=1+1,0,100,0,0,0,0,0,");
}
