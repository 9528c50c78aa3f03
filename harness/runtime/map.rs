//! Reads and writes the shared map. With no map (a build script, a proc macro inside the compiler)
//! there are no slots and every call does nothing.

use crate::layout::{Event, Header, Slot, OUT_OF_STEPS};
use core::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64, Ordering::Relaxed};

static DETACHED: Header = Header {
    steps: AtomicU64::new(0),
    budget: AtomicU64::new(u64::MAX),
    watch: AtomicU64::new(0),
    state: AtomicU64::new(0),
    has_paused: AtomicU32::new(0),
    slots: AtomicU32::new(0),
    instance: AtomicU32::new(0),
    sole: AtomicU32::new(0),
    ring: AtomicU32::new(0),
    events: AtomicU64::new(0),
    parts: AtomicU64::new(0),
};

pub(crate) static MAP: AtomicPtr<Header> =
    AtomicPtr::new(&DETACHED as *const Header as *mut Header);

#[inline(always)]
fn header() -> &'static Header {
    // SAFETY: `MAP` points to `DETACHED` or to a mapping that is never unmapped.
    unsafe { &*MAP.load(Relaxed) }
}

#[inline(always)]
fn slot(n: u32) -> Option<&'static Slot> {
    let map = MAP.load(Relaxed);
    // SAFETY: as in `header`; `attach` checked that the mapping holds `slots` slots after the header.
    unsafe { (n < (*map).slots.load(Relaxed)).then(|| &*map.add(1).cast::<Slot>().add(n as usize)) }
}

#[inline(always)]
pub(crate) fn is_tracing() -> bool {
    header().ring.load(Relaxed) != 0
}

#[inline(always)]
pub(crate) fn count_part() {
    header().parts.fetch_add(1, Relaxed);
}

/// The place for one more event of the trace.
pub(crate) fn next_event() -> Option<&'static Event> {
    let map = MAP.load(Relaxed);
    let ring = u64::from(header().ring.load(Relaxed));
    let position = header().events.fetch_add(1, Relaxed).checked_rem(ring)?;
    // SAFETY: as in `slot`. The harness asks for no longer a ring than the mapping has after the slots.
    unsafe {
        let end = map
            .add(1)
            .cast::<Slot>()
            .add((*map).slots.load(Relaxed) as usize);
        Some(&*end.cast::<Event>().add(position as usize))
    }
}

/// Counts a visit to slot `n`, and says whether its switch is on.
#[inline(always)]
pub(crate) fn visit(n: u32) -> bool {
    let Some(slot) = slot(n) else { return false };
    slot.count
        .store(slot.count.load(Relaxed).saturating_add(1), Relaxed);
    slot.last
        .store(header().steps.load(Relaxed) as u32, Relaxed);
    slot.on.load(Relaxed) != 0
}

/// See [`Header::sole`].
#[inline(always)]
pub(crate) fn sole() -> u32 {
    header().sole.load(Relaxed)
}

/// Counts an evaluation of the condition at slot `n`, and says whether this one is to be inverted.
#[inline(always)]
pub(crate) fn inverts(n: u32) -> bool {
    visit(n)
        && slot(n).is_some_and(|slot| slot.count.load(Relaxed) == header().instance.load(Relaxed))
}

/// Counts a step, and ends the process if that was one too many.
#[inline(always)]
pub(crate) fn step() {
    let header = header();
    let steps = header.steps.load(Relaxed).wrapping_add(1);
    header.steps.store(steps, Relaxed);
    if steps > header.budget.load(Relaxed) {
        crate::attach::exit_at_once(OUT_OF_STEPS)
    }
    if steps == header.watch.load(Relaxed) {
        crate::cycles::look(header);
    }
}

/// Starts a new case in an adapter: gives each reached slot's number, count and last step to `each`,
/// if there is one, and clears them. Returns the steps taken, and sets the next budget.
pub fn drain(each: Option<&mut dyn FnMut([u32; 3])>, budget: u64) -> u64 {
    if let Some(each) = each {
        for (n, slot) in (0..).map_while(slot).enumerate() {
            let count = slot.count.load(Relaxed);
            if count != 0 {
                each([n as u32, count, slot.last.load(Relaxed)]);
                slot.count.store(0, Relaxed);
            }
        }
    }
    header().budget.store(budget, Relaxed);
    header().steps.swap(0, Relaxed)
}
