//! The edits of one file, and what they measure.

mod blame;
mod comparisons;
mod probe_text;
mod progress;
mod render;
mod switch_text;
mod withdrawal;

pub use comparisons::Difference;
pub use progress::{ConstantSwitch, SwitchProgress};

use crate::probes::{self, Probes};
use crate::source::cfg::{self, Cfg};
use crate::source::lexical::Lines;
use crate::switches::{self, Encoding, Encodings, SwitchForm, Variables};
use crate::{
    CompileError, Condition, Decision, Element, Function, Mutation, Skipped, Source, Statement,
    Switch, Tracing,
};
use serde::{Deserialize, Serialize};
use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

/// A function's copies may add this many bytes, and [`COPIES_PER_BYTE`] for each of its own. Only a
/// table or a very long formula reaches that, where copying would take longer than separate builds.
const COPIES_FREE: usize = 64_000;
const COPIES_PER_BYTE: usize = 40;

/// What to build into a file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Whether to add elements, conditions and decisions. Steps are always counted.
    pub probes: bool,
    /// The mutations to put behind switches.
    pub mutations: &'a [Mutation],
    /// Whether the file is a crate's root, which names the runtime for exported macros.
    pub crate_root: bool,
    /// The file's module, such as `merge::window`; empty at the root.
    pub module_path: &'a str,
    /// The [`Source::plain_macros`] of the crate's other files.
    pub plain_macros: &'a [String],
}

/// A file's text with the edits planned for it. It renders without being parsed again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    text: String,
    lines: Lines,
    probes: Probes,
    mutants: Vec<SwitchedMutation>,
    /// How many have probes, whose slots come last.
    comparisons: u32,
    regions: Vec<(Range<usize>, Cfg)>,
    /// Whether the runtime is named `crate::__rt`, for modules without the implicit prelude.
    qualified: bool,
    /// For each scope, how many rounds failed with no proof against a mutant.
    guesses: BTreeMap<usize, u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SwitchedMutation {
    mutation: Mutation,
    slot: u32,
    scope: usize,
    /// Those that have not failed yet.
    switching: Encodings,
    /// The plain edit may lose a capture or a type that the switch keeps.
    may_differ: bool,
    compared: Option<comparisons::Compared>,
}

impl SwitchedMutation {
    fn encoding(&self) -> Option<&Encoding> {
        self.switching.encodings.first()
    }
}

impl Plan {
    /// Plans the edits. A step is counted at every loop head, in test code too, and at the entry of
    /// every other function and closure.
    pub fn new(source: &Source, options: &Options) -> Plan {
        Plan::with_probes(source, options, Probes::new(source, options, None))
    }

    /// Plans a build whose [`statements`](Self::statements) report to a trace, in place of elements
    /// and decisions. Traced functions have their conditions.
    pub fn traced(source: &Source, options: &Options, tracing: &Tracing) -> Plan {
        Plan::with_probes(source, options, Probes::new(source, options, Some(tracing)))
    }

    fn with_probes(source: &Source, options: &Options, probes: Probes) -> Plan {
        let variables = LazyCell::new(|| Variables::new(source.syntax()));
        let mutant = |mutation: &Mutation| SwitchedMutation {
            mutation: mutation.clone(),
            slot: 0,
            scope: probes.scope_at(mutation.range.start),
            switching: switches::encode(source, mutation),
            may_differ: variables.may_differ(mutation),
            compared: None,
        };
        let mut mutants: Vec<SwitchedMutation> = options.mutations.iter().map(mutant).collect();
        limit_copies(&mut mutants, &probes);
        // The mutants of one site get neighbouring slots, so that one call can ask for them all.
        let mut by_site: Vec<&mut SwitchedMutation> = mutants.iter_mut().collect();
        by_site.sort_by(|a, b| a.encoding().cmp(&b.encoding()));
        by_site
            .into_iter()
            .zip(probes.slots..)
            .for_each(|(mutant, slot)| mutant.slot = slot);
        Plan {
            text: source.text.clone(),
            lines: source.lines.clone(),
            probes,
            mutants,
            comparisons: 0,
            regions: cfg::regions(source.syntax()),
            qualified: false,
            guesses: BTreeMap::new(),
        }
    }

    /// How many slots the file takes. Withdrawing an edit does not change it.
    pub fn slots(&self) -> u32 {
        self.probes.slots + self.mutants.len() as u32 + self.comparisons * comparisons::SLOTS
    }

    /// Whether it was given any mutations to switch.
    pub fn has_mutations(&self) -> bool {
        !self.mutants.is_empty()
    }

    /// The rewritten text, with slots numbered from `first_slot`. Every line keeps its number.
    pub fn render(&self, first_slot: u32) -> String {
        render::render(self, first_slot).text
    }

    /// The text with no switches, and with the plain `edit` made if there is one. Of the probes it keeps
    /// those that count steps and entries, except in a `const fn`.
    pub fn render_edited(&self, first_slot: u32, edit: Option<&Mutation>) -> String {
        render::render_edited(self, first_slot, edit)
    }

    /// Takes out the edits that are to blame for one failed run of rustc on the last render. Returns
    /// false if nothing in this file could be blamed.
    ///
    /// An error that no edit touches is put down to the edits of its function, in widening circles
    /// as it comes back: deleted statements, the edits around it, all mutants, and at last the probes.
    pub fn withdraw(&mut self, first_slot: u32, errors: &[CompileError]) -> bool {
        withdrawal::withdraw(self, first_slot, errors)
    }

    /// Takes out every edit that starts on these lines.
    pub fn withdraw_lines(&mut self, lines: RangeInclusive<u32>, reason: &str) {
        let within = |offset: usize| lines.contains(&self.lines.line(offset));
        for probe in &mut self.probes.list {
            if within(probe.range.start) && !matches!(probe.form, probes::ProbeForm::Import { .. })
            {
                probe.withdrawn.get_or_insert_with(|| reason.to_owned());
            }
        }
        for mutant in &mut self.mutants {
            if mutant.encoding().is_some_and(|encoding| {
                within(encoding.start) || within(mutant.mutation.range.start)
            }) {
                mutant.switching.encodings.clear();
            }
        }
    }

    /// The elements whose probes are in, by line.
    pub fn elements(&self) -> Vec<Element> {
        let element = |mark: &probes::Mark| {
            let function = self.probes.scopes[mark.scope].name.clone();
            Some(Element {
                slot: self.probes.live_slot(mark.probe)?,
                line: mark.line,
                function,
                frame: mark.frame,
            })
        };
        self.probes.marks.iter().filter_map(element).collect()
    }

    /// The statements whose probes are in.
    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        let live =
            (self.probes.statements.iter()).filter(|it| self.probes.live_slot(it.0).is_some());
        live.map(|(_, statement)| statement)
    }

    /// The conditions that can be inverted.
    pub fn conditions(&self) -> Vec<Condition> {
        let live = self
            .probes
            .conditions
            .iter()
            .filter(|(probe, _)| self.probes.live_slot(*probe).is_some());
        live.map(|(_, condition)| condition.clone()).collect()
    }

    /// The decisions whose evaluations are recorded, by line.
    pub fn decisions(&self) -> Vec<Decision> {
        let live = self.probes.decisions.iter().filter(|(probes, _)| {
            probes
                .iter()
                .all(|&probe| self.probes.live_slot(probe).is_some())
        });
        let mut decisions: Vec<Decision> = live.map(|(_, decision)| decision.clone()).collect();
        decisions.sort_by_key(|decision| decision.line);
        decisions
    }

    /// The functions that are not test code.
    pub fn functions(&self) -> Vec<Function> {
        let functions = self
            .probes
            .scopes
            .iter()
            .filter(|scope| scope.entry.is_some());
        let function = |scope: &probes::Scope| Function {
            name: scope.name.clone(),
            first_line: self.lines.line(scope.range.start),
            last_line: self.lines.line(scope.range.end - 1),
        };
        functions.map(function).collect()
    }

    /// The code that has no probe of its own, by line.
    pub fn skipped(&self) -> Vec<Skipped> {
        let marked = self.probes.marks.iter().map(|mark| (mark.probe, mark.line));
        let decided = self
            .probes
            .decisions
            .iter()
            .flat_map(|(probes, decision)| probes.iter().map(|&probe| (probe, decision.line)));
        let withdrawn = marked.chain(decided).filter_map(|(probe, line)| {
            Some(Skipped {
                line,
                reason: self.probes.list[probe].withdrawn.clone()?,
            })
        });
        let mut skipped: Vec<Skipped> = withdrawn
            .chain(self.probes.skipped.iter().cloned())
            .collect();
        skipped.sort();
        skipped.dedup();
        skipped
    }

    /// How to try the mutation with this index in [`Options::mutations`].
    pub fn switch(&self, mutation: usize) -> Switch {
        let mutant = &self.mutants[mutation];
        match mutant.encoding() {
            _ if mutant.switching.unviable => Switch::Unviable,
            Some(_) if !mutant.switching.constant => Switch::Slot(mutant.slot),
            _ => self.own_build(mutant),
        }
    }

    /// [`Plan::switch`], for when the outcome must be that of the plain edit. A switch keeps the
    /// original text, and with it a closure's capture or a variable's type that the edit would lose.
    /// Where that might be so, this asks for a build.
    pub fn exact_switch(&self, mutation: usize) -> Switch {
        let mutant = &self.mutants[mutation];
        match self.switch(mutation) {
            Switch::Slot(_) if mutant.may_differ => self.own_build(mutant),
            switch => switch,
        }
    }

    fn own_build(&self, mutant: &SwitchedMutation) -> Switch {
        let scope = &self.probes.scopes[mutant.scope];
        let entry = scope
            .entry
            .filter(|_| !mutant.switching.constant && !scope.const_fn);
        Switch::OwnBuild {
            reach: entry.and_then(|entry| self.probes.live_slot(entry)),
        }
    }

    /// The lines of each function that has edits, with how many it has. If the compiler crashes and
    /// names no place, those with the most are the likeliest cause.
    pub fn edits_by_function(&self) -> Vec<(RangeInclusive<u32>, usize)> {
        let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
        let probes = self.probes.list.iter().filter(|it| it.withdrawn.is_none());
        let switched = self.mutants.iter().filter(|it| it.encoding().is_some());
        let scopes = probes.map(|probe| self.probes.scope_at(probe.range.start));
        // The first scope is the whole file.
        for scope in scopes
            .chain(switched.map(|it| it.scope))
            .filter(|&it| it != 0)
        {
            *counts.entry(scope).or_default() += 1;
        }
        let lines =
            |range: &Range<usize>| self.lines.line(range.start)..=self.lines.line(range.end - 1);
        let counts = counts.into_iter();
        counts
            .map(|(scope, count)| (lines(&self.probes.scopes[scope].range), count))
            .collect()
    }

    /// Whether a mutation is in a `const fn`. Its switch does not reach the calls that the compiler
    /// evaluates, so if it survives, only a build of its own settles its outcome.
    pub fn in_const_fn(&self, mutation: usize) -> bool {
        self.probes.scopes[self.mutants[mutation].scope].const_fn
    }

    /// Whether the code at an offset is compiled, given which `name` and `name = "value"` are set.
    pub fn is_built(&self, offset: usize, cfg: &dyn Fn(&str, Option<&str>) -> bool) -> bool {
        let mut around = self
            .regions
            .iter()
            .filter(|(range, _)| range.contains(&offset));
        around.all(|(_, predicate)| {
            predicate.holds(&|name, value| Some(cfg(name, value))) != Some(false)
        })
    }

    /// [`Plan::is_built`] for the first code on a line.
    pub fn is_line_built(&self, line: u32, cfg: &dyn Fn(&str, Option<&str>) -> bool) -> bool {
        let rest = self.text[self.lines.start(line)..].trim_start();
        self.is_built(self.text.len() - rest.len(), cfg)
    }
}

/// Keeps each function's copies within its allowance, leaving out the largest.
fn limit_copies(mutants: &mut [SwitchedMutation], probes: &Probes) {
    let size = |encoding: Option<&Encoding>| match encoding {
        Some(Encoding {
            form: SwitchForm::Bound { .. } | SwitchForm::Flip | SwitchForm::Items { .. },
            ..
        })
        | None => 0,
        Some(encoding) => encoding.end - encoding.start,
    };
    let mut left: Vec<usize> = probes
        .scopes
        .iter()
        .map(|scope| COPIES_FREE + COPIES_PER_BYTE * scope.range.len())
        .collect();
    let mut by_size: Vec<&mut SwitchedMutation> = mutants.iter_mut().collect();
    by_size.sort_by_key(|mutant| size(mutant.encoding()));
    for mutant in by_size {
        match left[mutant.scope].checked_sub(size(mutant.encoding())) {
            Some(rest) => left[mutant.scope] = rest,
            None => mutant.switching.encodings.clear(),
        }
    }
}
