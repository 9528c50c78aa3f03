//! What the probes call while a submission is graded. It is private to the library.

use std::cell::RefCell;
use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering};

const SECRET: u64 = {{secret}};
static CALLS: AtomicU64 = AtomicU64::new(0);
/// The counts of the call that is spoiled.
static CHOSEN: std::sync::OnceLock<Vec<u64>> = std::sync::OnceLock::new();

thread_local! {
    static COUNTS: RefCell<Vec<u64>> = RefCell::new(vec![0; {{slots}}]);
}

/// Makes one call of the library, and logs its number, its counts and a seal.
pub(crate) fn watch<T>(call: impl FnOnce() -> T, spoil: impl FnOnce(&mut T)) -> T {
    let number = CALLS.fetch_add(1, Ordering::Relaxed);
    let mut result = call();
    let counts = COUNTS.replace(vec![0; {{slots}}]);
    let mut numbers = [&[number], &counts[..]].concat();
    let mix = |seal: u64, number: &u64| crate::random::Rng::new(seal ^ number).next() ^ SECRET;
    numbers.push(numbers.iter().fold(SECRET, mix));
    let line = numbers.iter().map(u64::to_string).collect::<Vec<_>>().join(" ") + "\n";
    if number < 1000 {
        let log = std::fs::File::options().create(true).append(true).open("{{log}}");
        let _ = log.and_then(|mut log| log.write_all(line.as_bytes()));
    }
    if *crate::fault::SELECTED == {{spoiled}} && crate::fault::variable("LAB_CALL") == number {
        CHOSEN.get_or_init(|| counts.clone());
    }
    // Calls that go the same way are spoiled alike, so comparing a call with itself checks nothing.
    if CHOSEN.get() == Some(&counts) {
        spoil(&mut result);
    }
    result
}

pub(crate) fn hit(slot: u32) {
    COUNTS.with_borrow_mut(|counts| counts[slot as usize] += 1);
}

pub(crate) use hit as enter;

pub(crate) fn step() {}

pub(crate) fn seen(slot: u32) -> bool {
    after(slot, true)
}

pub(crate) fn cond(slot: u32, value: bool) -> bool {
    hit(slot);
    value && seen(slot + 1)
}

pub(crate) fn path(value: bool, slot: u32) -> bool {
    after(slot, value)
}

pub(crate) fn turn(value: bool, path: &mut u32, weight: u32) -> bool {
    *path += if value { weight } else { 0 };
    value
}

pub(crate) fn after<T>(slot: u32, value: T) -> T {
    hit(slot);
    value
}

macro_rules! p {
    ($slot:expr, $value:expr) => {
        (crate::__rt::hit($slot), $value).1
    };
}
pub(crate) use p;
