//! Chooses a mutation's site: the smallest expression around it that can be a choice of two values
//! without changing what the unmutated program does.

use super::tree::{COMPARISON, ExprKind, Node, Returns, Role, Tree, precedence};
use super::{Change, Encoding, Encodings, Mutation, SwitchForm, constants};
use crate::probes::fit;
use crate::source::Source;

/// Arithmetic longer than this many bytes has its operands bound, not copied.
const BIND_ABOVE: usize = 160;
/// A site is widened by choice only up to this many bytes.
const WIDEN_UP_TO: usize = 600;

pub(crate) fn encode(source: &Source, mutation: &Mutation) -> Encodings {
    let mut result = encode_in_place(source, mutation);
    let mut macros = source.tree().macros.iter();
    if let Some(definition) = macros.find(|it| it.range.contains(&mutation.range.start)) {
        let fits = |it: &Encoding| fit(&definition.repetitions, it.start..it.end).is_some();
        result.encodings.retain(fits);
    } else if result.constant {
        result.encodings.extend(constants::encode(source, mutation));
    }
    result
}

fn encode_in_place(source: &Source, mutation: &Mutation) -> Encodings {
    let tree = source.tree();
    let mut result = Encodings::default();
    if mutation.change == Change::Body {
        // No method can be called on a value whose type is still unknown. The compiler would say so,
        // but only once for each function and round.
        result.unviable = mutation.replacement.contains("Default::default().");
        // Nothing then tells which type the `impl Trait` is.
        let returns = tree.bodies.get(&mutation.range.start).map(|it| &it.returns);
        result.unviable |= ["None", "vec![]"].contains(&mutation.replacement.as_str())
            && matches!(returns, Some(Returns::Iterator(..) | Returns::Opaque));
        if !result.unviable {
            result.encodings = body(tree, mutation);
        }
        return result;
    }
    // A statement's semicolon belongs to no expression.
    let start = mutation.range.start;
    let found = match mutation.change {
        Change::Statement => tree.around(&(start..start + 1)).and_then(|inner| {
            tree.upwards(inner)
                .find(|&node| tree.nodes[node].role == Role::Statement(mutation.range.end))
        }),
        _ => tree.around(&mutation.range),
    };
    let enclosing = found
        .into_iter()
        .flat_map(|node| tree.upwards(node))
        .map(|node| &tree.nodes[node]);
    let mut contexts =
        enclosing.filter(|node| node.kind == ExprKind::Closure || node.role == Role::Constant);
    result.constant = contexts
        .next()
        .is_none_or(|context| context.kind != ExprKind::Closure);
    let Some(node) = found.filter(|_| !result.constant) else {
        return result;
    };

    let sites = Sites {
        tree,
        text: &source.text,
    };
    result.reroutes = matches!(mutation.change, Change::Statement | Change::Arm)
        || tree.nodes[node].kind == ExprKind::Jump;
    match mutation.change {
        Change::Arm if !sites.is_quoted(node) => {
            let guard = tree.guards.get(&start);
            result.encodings.extend(guard.map(|&at| Encoding {
                start: at,
                end: at,
                form: SwitchForm::Guard,
                typed: true,
            }));
            // A guard keeps the pattern's borrows alive in the arms after it, which a copy does not.
            if guard.is_some() && tree.nodes[node].range.len() <= WIDEN_UP_TO {
                result
                    .encodings
                    .extend(sites.copies(node, false).into_iter().take(1));
            }
        }
        Change::Operator if sites.breaks_syntax(node, mutation) => result.unviable = true,
        Change::Operator => result.encodings = sites.operator(node, mutation),
        // The variables of a `let` would outlive it in the copy's neighbour, but not in the plain edit.
        _ if tree.nodes[node].has_let && tree.nodes[node].range == mutation.range => {}
        _ => result.encodings = sites.copies(node, mutation.change == Change::Retyped),
    }
    result
}

fn body(tree: &Tree, mutation: &Mutation) -> Vec<Encoding> {
    let Some(body) = tree.bodies.get(&mutation.range.start) else {
        return Vec::new();
    };
    let returning = |ty| Encoding {
        start: body.start,
        end: body.start,
        form: SwitchForm::Return { ty },
        typed: true,
    };
    match &body.returns {
        Returns::Named(None) => vec![returning(None)],
        Returns::Named(ty) => vec![returning(ty.clone()), returning(None)],
        Returns::Iterator(site, variant) => {
            let variant = variant.unwrap_or_default();
            let value = mutation
                .replacement
                .strip_prefix(variant)
                .unwrap_or_default();
            let is_iterator = value.trim_start_matches('(').starts_with("::std::iter::");
            Vec::from_iter(is_iterator.then(|| Encoding {
                start: site.start,
                end: site.end,
                form: SwitchForm::Items {
                    function: body.start,
                    variant: variant.to_owned(),
                },
                typed: true,
            }))
        }
        Returns::Opaque => Vec::new(),
    }
}

struct Sites<'a> {
    tree: &'a Tree,
    text: &'a str,
}

impl Sites<'_> {
    fn node(&self, id: usize) -> &Node {
        &self.tree.nodes[id]
    }

    fn parent(&self, id: usize) -> Option<&Node> {
        self.node(id).parent.map(|parent| self.node(parent))
    }

    fn is_quoted(&self, id: usize) -> bool {
        self.tree
            .upwards(id)
            .any(|node| self.node(node).role == Role::Quoted)
    }

    /// Whether a new operator makes `let .. || ..`, or `x as usize < ..` with its unclosed generics.
    fn breaks_syntax(&self, id: usize, mutation: &Mutation) -> bool {
        let Some((mut left, _)) = self.node(id).operands else {
            return false;
        };
        if mutation.replacement.trim() == "||" {
            let chain = self
                .tree
                .upwards(id)
                .take_while(|&node| matches!(self.node(node).kind, ExprKind::Binary(2, ..)));
            let open = chain.scan(true, |goes_on, node| {
                std::mem::replace(goes_on, !self.node(node).parenthesized).then_some(node)
            });
            return open.last().is_some_and(|top| self.node(top).has_let);
        }
        while let Some((_, right)) = self
            .node(left)
            .operands
            .filter(|_| !self.node(left).parenthesized)
        {
            left = right;
        }
        let last = self.node(left);
        let ends_in_name = !self.text[last.range.clone()].ends_with([')', ']', '>', '_']);
        matches!(mutation.replacement.trim(), "<" | "<<")
            && last.kind == ExprKind::Cast
            && ends_in_name
    }

    fn operator(&self, id: usize, mutation: &Mutation) -> Vec<Encoding> {
        let node = self.node(id);
        let (ExprKind::Binary(old, from, to), Some((left, right))) = (node.kind, node.operands)
        else {
            return Vec::new();
        };
        let new = precedence(&mutation.replacement);
        let binds = |id: usize| match self.node(id).kind {
            ExprKind::Binary(level, ..) if !self.node(id).parenthesized => level,
            _ => u8::MAX,
        };
        // A looser operator gives its operands up to its neighbours; a tighter one takes from its own.
        let mut top = id;
        while let Some(parent) = self.parent(top).filter(|_| !self.node(top).parenthesized)
            && let (ExprKind::Binary(level, ..), Some((first, _))) = (parent.kind, parent.operands)
            && new < old
            && (level > new || level == new && first != top)
        {
            top = self.node(top).parent.unwrap_or(top);
        }
        let regroups = top != id || new > old && (binds(left) < new || binds(right) <= new);

        let equality = |operator: &str| matches!(operator.trim(), "==" | "!=");
        let form = if equality(&self.text[from..to]) && equality(&mutation.replacement) {
            Some(SwitchForm::Flip)
        } else {
            let worthwhile =
                node.range.len() > BIND_ABOVE || node.temporaries && !self.ends_temporaries(id);
            (old > COMPARISON && !regroups && !node.promotable && worthwhile).then_some(
                SwitchForm::Bound {
                    operator: (from, to),
                },
            )
        };
        let first = form.filter(|_| !self.is_quoted(id)).map(|form| Encoding {
            start: node.range.start,
            end: node.range.end,
            form,
            typed: node.typed,
        });
        first.into_iter().chain(self.copies(top, false)).collect()
    }

    fn ends_temporaries(&self, id: usize) -> bool {
        matches!(
            self.node(id).role,
            Role::Statement(_) | Role::Whole | Role::Initializer
        )
    }

    /// The smallest site, and the whole expression around it to fall back on.
    fn copies(&self, id: usize, retyped: bool) -> Vec<Encoding> {
        let Some((site, retyped)) = self.lift(id, retyped) else {
            return Vec::new();
        };
        if retyped {
            return self
                .encoding(site, Some(SwitchForm::Iterator))
                .into_iter()
                .collect();
        }
        let whole = self
            .tree
            .upwards(site)
            .find(|&node| self.ends_temporaries(node) || self.node(node).role == Role::Tail);
        let whole = whole
            .and_then(|whole| self.lift(whole, false))
            .map(|(whole, _)| whole);
        let whole =
            whole.filter(|&whole| whole != site && self.node(whole).range.len() <= WIDEN_UP_TO);
        let mut sites: Vec<usize> = std::iter::once(site).chain(whole).collect();
        // A copy drops its temporaries at its own end, which is right only for the whole.
        if self.node(site).temporaries {
            sites.reverse();
        }
        sites
            .into_iter()
            .filter_map(|site| self.encoding(site, None))
            .collect()
    }

    /// Climbs to the first expression that can be a site. Says whether the copy's type still differs
    /// there, which is so only for what a `for` iterates over.
    fn lift(&self, mut id: usize, mut retyped: bool) -> Option<(usize, bool)> {
        if let Some(quoted) = self
            .tree
            .upwards(id)
            .filter(|&node| self.node(node).role == Role::Quoted)
            .last()
        {
            (id, retyped) = (self.node(quoted).parent?, false);
        }
        let mut was_place = false;
        loop {
            let node = self.node(id);
            let parent = self.parent(id)?;
            let stands_alone = self.ends_temporaries(id) || node.role == Role::Tail;
            let climbs = match node.role {
                Role::Statement(_) => return Some((id, false)),
                Role::Constant => return None,
                _ if node.has_let => true,
                Role::ElseIf => true,
                Role::Iterated
                    if retyped || node.unnameable || node.kind == ExprKind::Place || was_place =>
                {
                    return Some((id, true));
                }
                _ if stands_alone => return (!retyped).then_some((id, false)),
                _ if retyped || node.unnameable => true,
                _ if node.kind == ExprKind::Place => true,
                // `&[1, 2]` may be `'static`, and a literal takes its type from a `-` or a cast.
                _ if node.promotable && self.is_promoted(id) => true,
                _ => {
                    node.promotable
                        && matches!(node.kind, ExprKind::Literal | ExprKind::Sign)
                        && matches!(parent.kind, ExprKind::Sign | ExprKind::Cast)
                }
            };
            if !climbs {
                return Some((id, false));
            }
            // Only `if let` and `match` have their scrutinee as a child; a `let` statement is no node.
            let is_child = node.role != Role::Scrutinee
                || parent.kind == ExprKind::Let
                || self.text[parent.range.clone()]
                    .trim_start_matches('(')
                    .starts_with("match");
            if !is_child
                || (node.has_let || matches!(node.role, Role::Scrutinee | Role::ElseIf))
                    && parent.range.len() > WIDEN_UP_TO
            {
                return None;
            }
            was_place |= node.kind == ExprKind::Place;
            retyped &= matches!(
                parent.kind,
                ExprKind::Adapter | ExprKind::Aggregate | ExprKind::Reference
            );
            id = node.parent?;
        }
    }

    /// Whether a constant is part of one that is borrowed.
    fn is_promoted(&self, id: usize) -> bool {
        let mut constants = self
            .tree
            .upwards(id)
            .take_while(|&node| self.node(node).promotable);
        constants.any(|node| match (self.node(node).role, self.parent(node)) {
            (Role::InPlace, Some(parent)) => {
                parent.kind == ExprKind::Reference || parent.kind == ExprKind::Place
            }
            (Role::Receiver, _) => self.node(node).kind == ExprKind::Aggregate,
            _ => false,
        })
    }

    fn encoding(&self, id: usize, form: Option<SwitchForm>) -> Option<Encoding> {
        let node = self.node(id);
        let mut end = node.range.end;
        let keeps_temporaries = node.temporaries && !self.ends_temporaries(id);
        let form = match (form, node.role, node.kind) {
            (_, Role::Statement(statement_end), _) => {
                end = statement_end;
                SwitchForm::Statement
            }
            (Some(_), ..) if node.jumps => return None,
            (Some(form), ..) => form,
            _ if keeps_temporaries && node.jumps => return None,
            _ if keeps_temporaries => SwitchForm::Labelled,
            (_, _, ExprKind::Binary(1.., ..) | ExprKind::Sign) => SwitchForm::Assigned,
            (_, _, ExprKind::Call | ExprKind::Adapter | ExprKind::Cast) if !node.typed => {
                SwitchForm::Assigned
            }
            // An arm's body that ends in a brace may have no comma after it.
            _ => SwitchForm::Arms {
                parenthesized: !(node.role == Role::Whole && self.text[..end].ends_with('}'))
                    || self.parent(id)?.operands.is_some(),
            },
        };
        let typed = node.typed
            || matches!(
                node.kind,
                ExprKind::Jump | ExprKind::Binary(0..=COMPARISON, ..)
            )
            || form == SwitchForm::Statement;
        Some(Encoding {
            start: node.range.start,
            end,
            form,
            typed,
        })
    }
}
