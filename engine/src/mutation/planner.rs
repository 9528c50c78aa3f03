//! Plans the build that holds the mutants, and outlines the sources while they are parsed anyway.

use super::cache::key;
use super::filter::Finder;
use crate::code::{Code, Probes, SlotId, mutations_of, plan};
use crate::threads::locked;
use mergelens_harness::{Project, Sandbox, SourceFile};
use mergelens_instrument::{Plan, Source, SwitchProgress};
use mergelens_mutate::{FileOutline, FileRole, ItemId, Mutant, Outline};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Mutex;

pub(super) struct Planner<'a> {
    sandbox: &'a Sandbox,
    finder: &'a Finder<'a>,
    /// None once they have been taken.
    outlines: Mutex<Option<BTreeMap<String, FileOutline>>>,
    /// By the mutants' keys.
    switches: Mutex<HashMap<String, SwitchProgress>>,
}

impl<'a> Planner<'a> {
    pub(super) fn new(sandbox: &'a Sandbox, finder: &'a Finder<'a>) -> Self {
        Planner {
            sandbox,
            finder,
            outlines: Mutex::new(Some(BTreeMap::new())),
            switches: Mutex::default(),
        }
    }

    pub(super) fn plan(&self, file: &SourceFile, source: &Source) -> Option<(Plan, Vec<Mutant>)> {
        if locked(&self.outlines).is_some() {
            let outline = outline_of(self.sandbox.project(), file, source);
            let mut outlines = locked(&self.outlines);
            outlines.as_mut()?.insert(file.path.to_string(), outline);
        }
        let mutants = self.finder.mutants(file, source)?;
        let mut plan = plan(
            self.sandbox,
            file,
            source,
            Probes::Off,
            &mutations_of(&mutants),
        )?;
        plan.watch_comparisons(source);
        let switches = locked(&self.switches);
        for (number, mutant) in mutants.iter().enumerate() {
            if let Some(&progress) = switches.get(&key(mutant)) {
                plan.resume(number, progress);
            }
        }
        Some((plan, mutants))
    }

    /// Of the files that have been planned so far. It can be had once.
    pub(super) fn take_outline(&self) -> Outline {
        Outline::new(locked(&self.outlines).take().unwrap_or_default())
    }

    /// Has the plans from now on start from what earlier builds have shown.
    pub(super) fn resume(&self, switches: HashMap<String, SwitchProgress>) {
        *locked(&self.switches) = switches;
    }
}

pub(super) fn outline_of(project: &Project, file: &SourceFile, source: &Source) -> FileOutline {
    let role = match (file.test_only, file.crate_root) {
        (true, true) => FileRole::TestRoot,
        (true, false) => FileRole::TestModule,
        _ if project.packages[file.package].runs_at_build_time => FileRole::BuildTime,
        _ if project.packages[file.package].is_test_helper => FileRole::TestModule,
        _ if super::filter::is_mutated(project, file) => FileRole::Product,
        _ => FileRole::Unprobed,
    };
    FileOutline::new(source, file.path.as_str(), &file.module_path, role)
}

/// Tells which functions a run has entered, from the slots that it reached.
pub(super) struct Entries {
    by_slot: HashMap<SlotId, ItemId>,
    /// The functions that have lost their probe, and so count as entered by every run.
    pub(super) unprobed: BTreeSet<ItemId>,
}

impl Entries {
    /// `code` must have been built.
    pub(super) fn new(code: &Code, outline: &Outline) -> Entries {
        let mut entries = Entries {
            by_slot: HashMap::new(),
            unprobed: BTreeSet::new(),
        };
        for file in code.files() {
            for (offset, slot) in file.plan.entries() {
                let item = outline.item_at(file.source.path.as_str(), offset);
                match slot.map(|slot| SlotId::in_file(file, slot)) {
                    Some(slot) => entries.by_slot.extend(item.map(|item| (slot, item))),
                    None => entries.unprobed.extend(item),
                }
            }
        }
        entries
    }

    pub(super) fn of(&self, slots: impl Iterator<Item = u32>) -> impl Iterator<Item = ItemId> {
        slots.filter_map(|slot| self.by_slot.get(&SlotId(slot)).copied())
    }
}
