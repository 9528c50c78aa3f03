//! The layout of the memory map that a test shares with the harness. Both sides compile this file.
//!
//! A [`Header`] is followed by one [`Slot`] for each probe and switch, and then by a ring of
//! [`Event`]s. Fields are atomics only so that
//! threads and processes may share them: they are read and written relaxed and apart, so counts are
//! approximate under races, but a slot that was reached never reads as zero.

use core::sync::atomic::{AtomicU32, AtomicU64};

/// The exit status of a process that ran out of steps.
pub(crate) const OUT_OF_STEPS: i32 = 113;

#[repr(C)]
pub(crate) struct Header {
    /// Loop turns and function entries so far.
    pub(crate) steps: AtomicU64,
    /// The process ends when `steps` passes this.
    pub(crate) budget: AtomicU64,
    /// How many slots follow.
    pub(crate) slots: AtomicU32,
    /// Which evaluation, from 1, of a switched-on condition is inverted.
    pub(crate) instance: AtomicU32,
    /// If no counts are wanted and at most one switch is on: one more than its slot, or the maximum
    /// if none is. Otherwise zero.
    pub(crate) sole: AtomicU32,
    /// Not zero if the process has paused in `state`.
    pub(crate) has_paused: AtomicU32,
    /// The step at which it next looks whether it is in a cycle; zero for never.
    pub(crate) watch: AtomicU64,
    /// A hash of its state when it last looked.
    pub(crate) state: AtomicU64,
    /// How many events the ring holds; zero if no trace is wanted.
    pub(crate) ring: AtomicU32,
    /// How many events there have been.
    pub(crate) events: AtomicU64,
    /// How many statements of a traced test have begun.
    pub(crate) parts: AtomicU64,
}

#[repr(C)]
pub(crate) struct Slot {
    /// How often the slot was reached; stops at the maximum.
    pub(crate) count: AtomicU32,
    /// The low bits of `steps` when it was last reached.
    pub(crate) last: AtomicU32,
    /// Not zero if the switch is on.
    pub(crate) on: AtomicU32,
}

/// A slot; an [`EventKind`] with a value's index above its low byte; and that value's low and high half.
#[repr(C)]
pub(crate) struct Event(pub(crate) [AtomicU32; 4]);

macro_rules! event_kinds {
    ($($kind:ident)*) => {
        #[derive(Clone, Copy)]
        pub(crate) enum EventKind { $($kind),* }

        impl EventKind {
            /// By number.
            #[allow(dead_code, reason = "the runtime only writes them")]
            pub(crate) const ALL: &[EventKind] = &[$(EventKind::$kind),*];
        }
    };
}

event_kinds!(Reached Left Panicked Bool Char Byte Unsigned Signed Float Length WideText Option Result Variant);
