use files::size;
use std::sync::Mutex;

/// Enough for `cargo test`, where these run in one process.
static TURN: Mutex<()> = Mutex::new(());

fn through_scratch(text: &str) {
    let _turn = TURN.lock();
    std::fs::write("scratch.txt", text).unwrap();
    std::thread::sleep(std::time::Duration::from_millis(20));
    assert_eq!(size("scratch.txt", false), text.len());
}

#[test]
fn a_short() {
    through_scratch("x");
}

#[test]
fn b_long() {
    through_scratch("xxxxxxxx");
}

#[test]
fn c_framed() {
    assert_eq!(size("data/input.txt", true), 5);
}

#[test]
fn d_consumes() {
    assert_eq!(size("data/input.txt", false), 4);
    std::fs::remove_file("data/input.txt").unwrap();
}

#[test]
fn e_reads_the_source() {
    assert!(std::fs::read_to_string("src/lib.rs").unwrap().contains("    if framed {\n"));
}

#[test]
fn f_knows_its_line() {
    assert_eq!((file!(), line!()), ("tests/files.rs", 42));
}
