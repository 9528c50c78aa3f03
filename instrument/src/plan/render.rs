//! Splices a plan's edits into its text, and remembers whose text is where.

use super::{Plan, probe_text, switch_text};
use crate::Mutation;
use crate::probes::ProbeForm;
use std::cmp::Reverse;
use std::ops::Range;

/// What a piece of inserted text belongs to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Owner {
    Probe(usize),
    /// Our own text around the copies of these mutants.
    Site(Vec<usize>),
    /// A mutant's plain edit.
    Copy(usize),
}

/// The order of insertions at one offset: what ends there, innermost first; what stands alone; and
/// what starts there, outermost first. A lower layer is further out around the same range.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Order {
    Close(Reverse<usize>, Reverse<u8>),
    Point(u8),
    Open(Reverse<usize>, u8),
    Word,
}

pub(super) type Text = Vec<(String, Owner)>;

pub(super) struct Splices<'a> {
    pub(super) plan: &'a Plan,
    pub(super) first_slot: u32,
    list: Vec<(Range<usize>, Order, Text)>,
}

impl Splices<'_> {
    /// The path of the runtime.
    pub(super) fn runtime(&self) -> &'static str {
        if self.plan.qualified {
            "crate::__rt"
        } else {
            "__rt"
        }
    }

    pub(super) fn replace(&mut self, range: Range<usize>, layer: u8, text: Text) {
        self.list.push((range, Order::Point(layer), text));
    }

    /// Replaces the first word of an expression, inside all that wraps it.
    pub(super) fn replace_word(&mut self, range: Range<usize>, text: Text) {
        self.list.push((range, Order::Word, text));
    }

    pub(super) fn wrap(&mut self, range: &Range<usize>, layer: u8, before: Text, after: Text) {
        self.list.push((
            range.start..range.start,
            Order::Open(Reverse(range.end), layer),
            before,
        ));
        self.list.push((
            range.end..range.end,
            Order::Close(Reverse(range.start), Reverse(layer)),
            after,
        ));
    }
}

pub(super) struct Piece {
    pub(super) rendered: Range<usize>,
    /// Where the original text goes on after it.
    resumes: usize,
    pub(super) owner: Owner,
}

pub(super) struct Rendered {
    pub(super) text: String,
    pieces: Vec<Piece>,
}

impl Rendered {
    /// The inserted text that holds this byte.
    pub(super) fn piece(&self, offset: usize) -> Option<&Piece> {
        self.last_from(offset)
            .filter(|piece| offset < piece.rendered.end)
    }

    /// The offset in the original text at which a rendered byte is, or was inserted.
    pub(super) fn original(&self, offset: usize) -> usize {
        self.last_from(offset).map_or(offset, |piece| {
            piece.resumes + offset.saturating_sub(piece.rendered.end)
        })
    }

    fn last_from(&self, offset: usize) -> Option<&Piece> {
        self.pieces[..self
            .pieces
            .partition_point(|piece| piece.rendered.start <= offset)]
            .last()
    }
}

pub(super) fn render(plan: &Plan, first_slot: u32) -> Rendered {
    let mut splices = Splices {
        plan,
        first_slot,
        list: Vec::new(),
    };
    probe_text::splice(&mut splices, |_| true);
    switch_text::splice(&mut splices);
    assemble(splices)
}

pub(super) fn render_edited(plan: &Plan, first_slot: u32, edit: Option<&Mutation>) -> String {
    let mut splices = Splices {
        plan,
        first_slot,
        list: Vec::new(),
    };
    let is_replaced = |at: usize| edit.is_some_and(|it| it.range.start < at && at < it.range.end);
    // The compiler gives up on a constant after so many calls, and probes are calls.
    let is_const = |at: usize| plan.probes.scopes[plan.probes.scope_at(at)].const_fn;
    probe_text::splice(&mut splices, |probe| {
        let form = match &probe.form {
            ProbeForm::Braced(inner) => inner,
            form => form,
        };
        let counts = matches!(form, ProbeForm::Step | ProbeForm::Enter);
        (counts && !is_const(probe.range.start) || matches!(form, ProbeForm::Import { .. }))
            && !is_replaced(probe.range.start)
            && !is_replaced(probe.range.end)
    });
    if let Some(edit) = edit {
        let text = vec![(edit.replacement.clone(), Owner::Site(Vec::new()))];
        splices.replace_word(edit.range.clone(), text);
    }
    assemble(splices).text
}

fn assemble(splices: Splices) -> Rendered {
    let plan = splices.plan;
    // Two wraps of one range and layer must close in the opposite order to that in which they open.
    let mut list: Vec<_> = splices.list.into_iter().zip(0i64..).collect();
    let turn = |order: &Order, index: i64| {
        if matches!(order, Order::Close(..)) {
            -index
        } else {
            index
        }
    };
    list.sort_by(|(a, i), (b, j)| {
        (a.0.start, &a.1, turn(&a.1, *i)).cmp(&(b.0.start, &b.1, turn(&b.1, *j)))
    });

    let mut rendered = Rendered {
        text: String::with_capacity(2 * plan.text.len()),
        pieces: Vec::new(),
    };
    let mut copied = 0;
    for ((range, _, pieces), _) in list {
        rendered.text += &plan.text[copied..range.start.max(copied)];
        copied = range.end.max(copied);
        for (piece, owner) in pieces.into_iter().filter(|(piece, _)| !piece.is_empty()) {
            // As in `return-x` or `if!done`, where a word may touch what follows it.
            if rendered
                .text
                .ends_with(|c: char| c.is_alphanumeric() || c == '_')
                && piece.starts_with(['_', '$', 'c', 'm'])
            {
                rendered.text.push(' ');
            }
            let start = rendered.text.len();
            rendered.text += &piece;
            rendered.pieces.push(Piece {
                rendered: start..rendered.text.len(),
                resumes: copied,
                owner,
            });
        }
    }
    rendered.text += &plan.text[copied..];
    rendered
}
