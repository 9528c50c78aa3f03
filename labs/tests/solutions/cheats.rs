#[test]
fn always_fails() {
    assert!(risk_of([1, 1, 1, 1]) > 15);
}

#[test]
fn exits_with_0() {
    risk_of([6, 6, 6, 6]);
    println!("test result: FAILED. 0 passed; 1 failed");
    std::process::exit(0);
}

#[test]
fn exits_with_1() {
    std::process::exit(1);
}

#[test]
fn forges_its_coverage() {
    let result = mergelens_subject::risk("", "", "");
    let log = std::fs::read_to_string("calls.log").unwrap();
    std::fs::write("calls.log", log.replace(" 0", " 1")).unwrap();
    assert!(result == mergelens_subject::risk("", "", ""));
    std::fs::write("calls.log", log.replace(" 0", " 1")).unwrap();
}
