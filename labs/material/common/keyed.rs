//! Takes the place of `fault.rs` where a student's tests share the process.

use std::sync::LazyLock;

pub(crate) static SELECTED: LazyLock<u64> =
    LazyLock::new(|| crate::random::Rng::new(variable("LAB_KEY") ^ {{secret}}).next() % {{switches}});

pub(crate) fn variable(name: &str) -> u64 {
    std::env::var(name).ok().and_then(|text| text.parse().ok()).unwrap_or(0)
}

macro_rules! slip {
    ($number:expr, $wrong:expr, $right:expr) => {
        if *crate::fault::SELECTED == $number { $wrong } else { $right }
    };
}
pub(crate) use slip;
