//! What one running test has to itself: the map that it shares with us, a temporary folder, and
//! the bounds that keep it there.

#[path = "../../runtime/layout.rs"]
pub(super) mod layout;

use super::{Trace, Trial, Visit, Watch, trace};
use crate::confinement::{Bounds, Observe};
use crate::error::IoContext;
use crate::process::Exit;
use crate::sys::{self, MapPlace, SharedMemory};
use crate::wrapper::nested::run_variable;
use crate::{Error, Sandbox, paths};
use layout::{Event, Header, Slot};
use std::ffi::OsString;
use std::process::Command;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

/// Only the pages that a trace writes to take memory.
const RING_BYTES: usize = Trace::LONGEST as usize * size_of::<Event>();

const TUNABLES: &str = "GLIBC_TUNABLES";

pub(super) struct TestSlot {
    memory: SharedMemory,
    /// The name by which a test opens it.
    memory_name: OsString,
    slots: usize,
    observe: Observe,
    pub(super) bounds: Bounds,
    temporary: tempfile::TempDir,
    /// The switches that are on now.
    switches: Vec<u32>,
    /// How many it has been prepared for.
    runs: u64,
}

/// The test slots that are not in use.
pub(super) struct TestSlots<'w> {
    pub(super) sandbox: &'w Sandbox,
    slots: u32,
    idle: Mutex<Vec<TestSlot>>,
}

impl<'w> TestSlots<'w> {
    pub(super) fn new(sandbox: &'w Sandbox, slots: u32) -> Self {
        TestSlots {
            sandbox,
            slots,
            idle: Mutex::default(),
        }
    }

    pub(super) fn take(&self, observe: Observe) -> Result<TestSlot, Error> {
        let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let fitting = idle.iter().rposition(|it| it.observe == observe);
        let taken = fitting.map(|position| idle.swap_remove(position));
        drop(idle);
        taken.map_or_else(
            || TestSlot::new(self.sandbox, self.slots as usize, observe),
            Ok,
        )
    }

    pub(super) fn give_back(&self, test_slot: TestSlot) {
        self.idle
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(test_slot);
    }
}

impl TestSlot {
    fn new(sandbox: &Sandbox, slots: usize, observe: Observe) -> Result<TestSlot, Error> {
        let length = size_of::<Header>() + slots * size_of::<Slot>() + RING_BYTES;
        let place = MapPlace {
            variable: &sandbox.map_variable(),
            links: &sandbox.map_links().into_std_path_buf(),
            scratch: sandbox.scratch.path(),
        };
        let memory = SharedMemory::new(length as u64, &place).to("create", "shared memory")?;
        let temporary = tempfile::tempdir_in(sandbox.scratch.path())
            .to("create a folder in", sandbox.scratch.path())?;
        let mut bounds = sandbox.test_bounds(temporary.path(), observe)?;
        Ok(TestSlot {
            memory_name: bounds.launcher.share(&memory),
            memory,
            slots,
            observe,
            bounds,
            temporary,
            switches: Vec::new(),
            runs: 0,
        })
    }

    #[allow(unsafe_code, reason = "our side of the probe runtime's map")]
    fn map(&self) -> (&Header, &[Slot]) {
        let header = self.memory.as_ptr().cast::<Header>();
        // SAFETY: the mapping is page-aligned, lives as long as `self`, and was sized for a header and
        // `slots` slots. They hold only atomics, so other processes may write to them at any time.
        unsafe {
            (
                &*header,
                std::slice::from_raw_parts(header.add(1).cast(), self.slots),
            )
        }
    }

    #[allow(unsafe_code, reason = "our side of the probe runtime's map")]
    fn ring(&self) -> &[Event] {
        let start = self.map().1.as_ptr_range().end.cast();
        // SAFETY: as in `map`; the mapping was sized for this many events after the slots.
        unsafe { std::slice::from_raw_parts(start, Trace::LONGEST as usize) }
    }

    /// Has the last `length` events recorded, until [`take_trace`](Self::take_trace).
    pub(super) fn start_trace(&self, length: u32) {
        let header = self.map().0;
        header.events.store(0, Relaxed);
        header.parts.store(0, Relaxed);
        header.ring.store(length.min(Trace::LONGEST), Relaxed);
    }

    pub(super) fn take_trace(&self) -> Trace {
        let header = self.map().0;
        let ring = u64::from(header.ring.swap(0, Relaxed).min(Trace::LONGEST));
        let end = header.events.load(Relaxed);
        let kept = end.saturating_sub(ring)..end;
        Trace {
            is_cut: kept.start > 0,
            test_statements: header.parts.load(Relaxed),
            events: (kept.filter_map(|n| trace::decode(&self.ring()[(n % ring) as usize])))
                .collect(),
        }
    }

    /// Sets everything up for `command` to run `trial`, whatever the last process left behind.
    pub(super) fn prepare(
        &mut self,
        sandbox: &Sandbox,
        trial: &Trial,
        watch: Watch,
        command: &mut Command,
    ) -> Result<(), Error> {
        self.runs += 1;
        let was_on = std::mem::replace(&mut self.switches, trial.switches.to_vec());
        let (header, slots) = self.map();
        header.slots.store(slots.len() as u32, Relaxed);
        header.steps.store(0, Relaxed);
        header
            .budget
            .store(trial.steps.unwrap_or(u64::MAX), Relaxed);
        header.watch.store(watch.cycles_from.unwrap_or(0), Relaxed);
        header.state.store(0, Relaxed);
        header.has_paused.store(0, Relaxed);
        header.instance.store(trial.instance, Relaxed);
        let sole = match (trial.record, trial.switches) {
            (false, []) => u32::MAX,
            (false, [slot]) => slot + 1,
            _ => 0,
        };
        header.sole.store(sole, Relaxed);
        if trial.record || watch.entries {
            slots.iter().for_each(|slot| slot.count.store(0, Relaxed));
        }
        for (numbers, on) in [(&was_on, 0), (&self.switches, 1)] {
            for slot in numbers
                .iter()
                .filter_map(|&number| slots.get(number as usize))
            {
                slot.on.store(on, Relaxed);
                slot.count.store(0, Relaxed);
            }
        }
        let folder = self.temporary.path();
        // The folder itself must stay: the right to write in it would not pass to a new one.
        paths::make_real_folder(folder)?;
        for left in paths::entries(folder) {
            // A test may have made its files impossible to remove; that is no reason to stop.
            let _ = paths::remove(left);
        }
        // Linux would keep the number of the thread's core in its memory, so that no state repeats.
        if watch.cycles_from.is_some() && std::env::var_os(TUNABLES).is_none() {
            command.env(TUNABLES, "glibc.pthread.rseq=0");
        }
        // A backtrace makes a failing test fifty times slower.
        let backtrace = if trial.backtrace { "full" } else { "0" };
        sys::with_temporary_folder(command, folder)
            .env(sandbox.map_variable(), &self.memory_name)
            .env(run_variable(&sandbox.map_variable()), self.compiler_mark())
            .env("RUST_BACKTRACE", backtrace);
        Ok(())
    }

    /// The folder that [`prepare`](Self::prepare) empties.
    pub(super) fn folder(&self) -> &std::path::Path {
        self.temporary.path()
    }

    /// The file that exists if this run has had cargo compile something.
    pub(super) fn compiler_mark(&self) -> std::path::PathBuf {
        self.folder().join(format!(".compiled-{}", self.runs))
    }

    pub(super) fn steps(&self) -> u64 {
        self.map().0.steps.load(Relaxed)
    }

    /// A child of the test may be the one that ran out, so the count decides, not only the exit status.
    pub(super) fn ran_out_of_steps(&self, exit: Exit) -> bool {
        let budget = self.map().0.budget.load(Relaxed);
        self.steps() > budget
            || (exit == Exit::Code(layout::OUT_OF_STEPS) && self.steps() > budget / 2)
    }

    pub(super) fn visits(&self, are_wanted: bool) -> Vec<Visit> {
        let slots = if are_wanted { self.map().1 } else { &[] };
        let visit = |(slot, cell): (u32, &Slot)| Visit {
            slot,
            count: cell.count.load(Relaxed),
            last: cell.last.load(Relaxed),
        };
        (0..)
            .zip(slots)
            .map(visit)
            .filter(|visit| visit.count > 0)
            .collect()
    }
}
