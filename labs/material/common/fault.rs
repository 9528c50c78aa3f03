//! Seeded faults, of which one at a time can be switched on.

use std::cell::Cell;

thread_local! {
    pub(crate) static SELECTED: Cell<usize> = const { Cell::new(0) };
}

/// Switches on the fault with this number, for this thread. With 0 the code is sound.
pub fn select(number: usize) {
    SELECTED.set(number);
}

/// `$wrong` while fault `$number` is on, and otherwise `$right`.
macro_rules! slip {
    ($number:expr, $wrong:expr, $right:expr) => {
        if crate::fault::SELECTED.get() == $number {
            $wrong
        } else {
            $right
        }
    };
}
pub(crate) use slip;
