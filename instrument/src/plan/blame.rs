//! Finds the edits that are to blame for rustc's errors.
//!
//! A mutant is called unviable only on proof that its plain edit fails too. In every other case it
//! moves on to its next encoding, and in the end to a build of its own.

use super::Plan;
use super::render::{Owner, Rendered};
use crate::switches::SwitchForm;
use crate::{Change, CompileError};
use std::collections::BTreeSet;
use std::ops::Range;

/// Errors that a copy's early end of its temporaries can cause.
const TEMPORARIES: [&str; 5] = ["E0492", "E0493", "E0515", "E0597", "E0716"];
/// Errors that a copy whose type differs from the original's can cause.
const MISMATCHES: [&str; 4] = ["E0271", "E0277", "E0308", "E0631"];
/// Errors between a move or borrow and a later use.
const CONFLICTS: [&str; 6] = ["E0382", "E0499", "E0502", "E0503", "E0505", "E0506"];
/// Errors of a path that lacks a value, or has one too many.
const PATHS: [&str; 5] = ["E0069", "E0308", "E0317", "E0381", "E0384"];
/// After this many rounds of guesses, a function loses all its mutants at once.
const MOST_GUESSES: u32 = 4;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Action {
    Unviable(usize),
    NextEncoding(usize),
    OwnBuild(usize),
    /// With the reason.
    Withdraw(usize, String),
}

/// How surely an edit is to blame. Only a function's surest findings are acted on, since its other
/// errors may only follow from those.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Confidence {
    Direct,
    Guess,
}

pub(super) struct Blame<'a> {
    pub(super) plan: &'a Plan,
    pub(super) rendered: &'a Rendered,
    pub(super) errors: &'a [CompileError],
}

fn is_one_of(error: &CompileError, codes: &[&str]) -> bool {
    error
        .code
        .as_deref()
        .is_some_and(|code| codes.contains(&code))
}

impl Blame<'_> {
    pub(super) fn misses_runtime(&self, error: &CompileError) -> bool {
        let at_path = |span: &Range<usize>| {
            self.rendered
                .text
                .get(span.start..)
                .is_some_and(|rest| rest.starts_with("__rt"))
        };
        is_one_of(error, &["E0433"]) && error.primary.iter().any(at_path)
    }

    pub(super) fn scope(&self, span: &Range<usize>) -> usize {
        self.plan
            .probes
            .scope_at(self.rendered.original(span.start))
    }

    /// The mutant whose copy holds a span, and whether the span is all of the copy.
    fn copy(&self, span: &Range<usize>) -> Option<(usize, bool)> {
        // An expression's span takes in the parentheses that we put around it.
        let ours = |offset| {
            matches!(
                self.rendered.piece(offset).map(|piece| &piece.owner),
                Some(Owner::Site(_))
            )
        };
        let parenthesized = ours(span.start)
            && self
                .rendered
                .text
                .get(span.clone())
                .is_some_and(|text| text.starts_with('(') && text.ends_with(')'));
        let span = if parenthesized {
            span.start + 1..span.end - 1
        } else {
            span.clone()
        };
        let piece = self
            .rendered
            .piece(span.start)
            .filter(|piece| span.end <= piece.rendered.end)?;
        let Owner::Copy(mutant) = piece.owner else {
            return None;
        };
        let text = self.rendered.text[piece.rendered.clone()].trim_matches(['(', ')', ' ']);
        Some((mutant, span.len() >= text.len()))
    }

    pub(super) fn actions(&self, error: &CompileError) -> (Confidence, Vec<Action>) {
        // A clash of lifetimes is reported at any one link of its chain, so its place proves nothing.
        if error.message.starts_with("lifetime may not live")
            || is_one_of(error, &["E0521", "E0621"])
        {
            let exchanges = self.exchanges(error);
            if !exchanges.is_empty() {
                return (Confidence::Guess, exchanges);
            }
        }
        if let Some((mutant, whole)) = error.primary.iter().find_map(|span| self.copy(span)) {
            return self.in_copy(error, mutant, whole);
        }
        let copies: BTreeSet<usize> = error
            .others
            .iter()
            .filter_map(|span| Some(self.copy(span)?.0))
            .collect();
        if is_one_of(error, &CONFLICTS)
            && let [mutant] = &Vec::from_iter(copies.iter().copied())[..]
            && !error.primary.is_empty()
            && !self.touches_site(&error.primary, *mutant)
        {
            return (Confidence::Direct, vec![Action::Unviable(*mutant)]);
        }
        if let Some(mutant) = self.lost_assignment(error) {
            return (Confidence::Direct, vec![Action::Unviable(mutant)]);
        }
        let direct = [
            copies.into_iter().map(Action::NextEncoding).collect(),
            self.touched(error, &error.primary),
        ];
        match direct.into_iter().find(|actions| !actions.is_empty()) {
            Some(actions) => (Confidence::Direct, actions),
            None => (Confidence::Guess, self.guess(error)),
        }
    }

    /// The likeliest edits for an error that lies in none: a few, or else all of its function.
    fn guess(&self, error: &CompileError) -> Vec<Action> {
        let has_guesses_left = error.primary.iter().all(|span| {
            let guesses = self.plan.guesses.get(&self.scope(span));
            guesses.is_none_or(|&count| count < MOST_GUESSES)
        });
        let narrow: [&dyn Fn() -> Vec<Action>; 4] = [
            &|| self.touched(error, &error.others),
            &|| self.rerouting(error),
            &|| self.exchanges(error),
            &|| self.innermost(error),
        ];
        let wide: [&dyn Fn() -> Vec<Action>; 2] = [
            &|| self.mutants_near(error).map(Action::OwnBuild).collect(),
            &|| {
                self.probes_near(error)
                    .map(|probe| self.withdraw_probe(probe, error))
                    .collect()
            },
        ];
        let searches = narrow.into_iter().filter(|_| has_guesses_left).chain(wide);
        searches
            .map(|search| search())
            .find(|actions| !actions.is_empty())
            .unwrap_or_default()
    }

    /// What to do about an error inside a mutant's copy.
    fn in_copy(
        &self,
        error: &CompileError,
        mutant: usize,
        whole: bool,
    ) -> (Confidence, Vec<Action>) {
        let next = vec![Action::NextEncoding(mutant)];
        let Some(encoding) = self.plan.mutants[mutant].encoding() else {
            return (Confidence::Guess, next);
        };
        // If the text that was copied has the same error, something else has caused both.
        let site = encoding.start..encoding.end;
        let in_original = |span: &Range<usize>| {
            self.rendered.piece(span.start).is_none()
                && site.contains(&self.rendered.original(span.start))
        };
        if self
            .errors
            .iter()
            .any(|other| other.message == error.message && other.primary.iter().any(in_original))
        {
            return (Confidence::Guess, Vec::new());
        }
        if is_one_of(error, &CONFLICTS) || is_one_of(error, &["E0381"]) {
            // The move may be in another mutant, which the plain edit does not have.
            let other = error
                .others
                .iter()
                .filter_map(|span| self.copy(span))
                .find(|&(other, _)| other != mutant);
            if let Some((other, _)) = other {
                return (Confidence::Guess, vec![Action::NextEncoding(other)]);
            }
            if let Some(deletion) = self.lost_assignment(error) {
                return (Confidence::Direct, vec![Action::Unviable(deletion)]);
            }
        }
        let holds_iterator = self
            .plan
            .mutants
            .iter()
            .filter_map(|it| it.encoding())
            .any(|it| {
                matches!(it.form, SwitchForm::Items { .. })
                    && site.start < it.start
                    && it.end < site.end
            });
        let may_be_the_switch = match encoding.form {
            // The original's iterator is of our type, and the copy's is not.
            _ if holds_iterator => true,
            SwitchForm::Return { .. } | SwitchForm::Statement | SwitchForm::Constant { .. } => {
                false
            }
            SwitchForm::Items { .. } => !is_one_of(error, &["E0277", "E0308", "E0433", "E0599"]),
            _ if is_one_of(error, &TEMPORARIES) => true,
            // Bound operands are moved, and are not coerced as they were in place.
            SwitchForm::Bound { .. } if !is_one_of(error, &["E0277", "E0369"]) => true,
            _ => {
                whole && !encoding.typed && is_one_of(error, &MISMATCHES)
                    || error.message.contains("incompatible types") && !encoding.typed
            }
        };
        (
            Confidence::Direct,
            if may_be_the_switch {
                next
            } else {
                vec![Action::Unviable(mutant)]
            },
        )
    }

    /// Whether a span is in the text that a mutant replaces, which its plain edit no longer has.
    fn touches_site(&self, spans: &[Range<usize>], mutant: usize) -> bool {
        let encoding = self.plan.mutants[mutant].encoding();
        spans.iter().any(|span| {
            encoding.is_some_and(|site| {
                (site.start..=site.end).contains(&self.rendered.original(span.start))
            })
        })
    }

    /// The one deleted assignment without which the variable that an error names has no value.
    fn lost_assignment(&self, error: &CompileError) -> Option<usize> {
        let name = error
            .message
            .split('`')
            .nth(1)
            .filter(|_| is_one_of(error, &["E0381", "E0382"]))?;
        let assigns = |mutant: &usize| {
            let mutation = &self.plan.mutants[*mutant].mutation;
            let rest = self.plan.text[mutation.range.clone()]
                .strip_prefix(name)
                .map(str::trim_start);
            let named = error
                .others
                .iter()
                .any(|span| mutation.range.contains(&self.rendered.original(span.start)));
            mutation.change == Change::Statement
                && named
                && rest.is_some_and(|rest| rest.starts_with('='))
        };
        let mut deletions = self.mutants_near(error).filter(assigns);
        deletions.next().filter(|_| deletions.next().is_none())
    }

    /// The edits in whose text a span starts or ends.
    fn touched(&self, error: &CompileError, spans: &[Range<usize>]) -> Vec<Action> {
        let ends = spans
            .iter()
            .flat_map(|span| [span.start, span.end.saturating_sub(1).max(span.start)]);
        match ends
            .filter_map(|offset| self.rendered.piece(offset))
            .next()
            .map(|piece| &piece.owner)
        {
            Some(Owner::Probe(probe)) => vec![self.withdraw_probe(*probe, error)],
            Some(Owner::Site(mutants)) => mutants
                .iter()
                .map(|&mutant| Action::NextEncoding(mutant))
                .collect(),
            Some(Owner::Copy(mutant)) => vec![Action::NextEncoding(*mutant)],
            None => Vec::new(),
        }
    }

    /// The function's deleted statements and arms and changed jumps: those in the error's spans, or
    /// else those that name its variable, or else all.
    fn rerouting(&self, error: &CompileError) -> Vec<Action> {
        if !is_one_of(error, &CONFLICTS) && !is_one_of(error, &PATHS) {
            return Vec::new();
        }
        let remoteness = |mutant: usize| {
            let range = &self.plan.mutants[mutant].mutation.range;
            let overlaps = |span: &Range<usize>| {
                self.rendered.original(span.start) < range.end
                    && range.start < self.rendered.original(span.end)
            };
            let mut words =
                self.plan.text[range.clone()].split(|c: char| !c.is_alphanumeric() && c != '_');
            let variable = error
                .message
                .split('`')
                .nth(1)
                .map(|name| name.trim_start_matches('*'));
            (
                !error.primary.iter().chain(&error.others).any(overlaps),
                !words.any(|word| Some(word) == variable),
            )
        };
        let suspects: Vec<usize> = self
            .mutants_near(error)
            .filter(|&mutant| self.plan.mutants[mutant].switching.reroutes)
            .collect();
        let nearest = suspects.iter().map(|&mutant| remoteness(mutant)).min();
        // A wider copy of a statement or a jump would have the same paths.
        let action = |mutant: usize| match self.plan.mutants[mutant].mutation.change {
            Change::Arm => Action::NextEncoding(mutant),
            _ => Action::OwnBuild(mutant),
        };
        suspects
            .into_iter()
            .filter(|&mutant| Some(remoteness(mutant)) == nearest)
            .map(action)
            .collect()
    }

    /// The function's mutants that put one variable in another's place.
    fn exchanges(&self, error: &CompileError) -> Vec<Action> {
        let is_exchange =
            |mutant: &usize| self.plan.mutants[*mutant].mutation.change == Change::Exchange;
        self.mutants_near(error)
            .filter(is_exchange)
            .map(Action::OwnBuild)
            .collect()
    }

    /// The smallest site or probe around the error.
    fn innermost(&self, error: &CompileError) -> Vec<Action> {
        let holds = |range: &Range<usize>| {
            error
                .primary
                .iter()
                .any(|span| range.contains(&self.rendered.original(span.start)))
        };
        let sites = self.mutants_near(error).filter_map(|mutant| {
            let encoding = self.plan.mutants[mutant].encoding()?;
            Some((encoding.start..encoding.end, Action::NextEncoding(mutant)))
        });
        let probes = self.probes_near(error).map(|probe| {
            (
                self.plan.probes.list[probe].range.clone(),
                self.withdraw_probe(probe, error),
            )
        });
        let mut around: Vec<(Range<usize>, Action)> =
            sites.filter(|(range, _)| holds(range)).collect();
        if self.mutants_near(error).next().is_none() {
            around.extend(probes.filter(|(range, _)| holds(range)));
        }
        let smallest = around.iter().map(|(range, _)| range.len()).min();
        around
            .into_iter()
            .filter(|(range, _)| Some(range.len()) == smallest)
            .map(|(_, action)| action)
            .collect()
    }

    /// The switched mutants in the functions that hold the error's primary spans.
    fn mutants_near(&self, error: &CompileError) -> impl Iterator<Item = usize> {
        let scopes: Vec<usize> = error.primary.iter().map(|span| self.scope(span)).collect();
        let mutants = self.plan.mutants.iter().enumerate();
        mutants
            .filter(move |(_, mutant)| {
                mutant.encoding().is_some() && scopes.contains(&mutant.scope)
            })
            .map(|(index, _)| index)
    }

    fn probes_near(&self, error: &CompileError) -> impl Iterator<Item = usize> {
        let probes = &self.plan.probes;
        // The first scope is the whole file.
        let scopes: Vec<usize> = error
            .primary
            .iter()
            .map(|span| self.scope(span))
            .filter(|&scope| scope != 0)
            .collect();
        let near = move |probe: &crate::probes::Probe| {
            scopes
                .iter()
                .any(|&scope| probes.scopes[scope].range.contains(&probe.range.start))
        };
        probes
            .list
            .iter()
            .enumerate()
            .filter(move |(_, probe)| probe.withdrawn.is_none() && near(probe))
            .map(|(index, _)| index)
    }

    fn withdraw_probe(&self, probe: usize, error: &CompileError) -> Action {
        Action::Withdraw(
            probe,
            format!("its probe did not compile: {}", error.message),
        )
    }
}
