//! The text of each form of probe.

use super::render::{Owner, Splices};
use crate::probes::{Joint, Probe, ProbeForm, TraceForm};

/// Probes wrap switches, whose layers start here.
pub(super) const LAYERS: u8 = 5;

pub(super) fn splice(splices: &mut Splices, is_wanted: impl Fn(&Probe) -> bool) {
    let plan = splices.plan;
    for (index, probe) in plan
        .probes
        .list
        .iter()
        .enumerate()
        .filter(|(_, probe)| probe.withdrawn.is_none() && is_wanted(probe))
    {
        let rt = if probe.exported {
            "$crate::__rt"
        } else {
            splices.runtime()
        };
        let n = splices.first_slot + probe.slot;
        let range = &probe.range;
        let own = |text: String| vec![(text, Owner::Probe(index))];
        let statement = |form: &ProbeForm| match form {
            ProbeForm::Step => format!("{rt}::step();"),
            ProbeForm::Hit { attributes } => format!("{attributes}{rt}::hit({n});"),
            _ => format!("{rt}::enter({n});"),
        };
        let mut wrap = |range, layer, before: String, after: String| {
            splices.wrap(range, layer, own(before), own(after))
        };
        match &probe.form {
            // The parentheses keep `match a {} + b` from being read as two statements.
            ProbeForm::Braced(inner) => {
                wrap(range, 0, format!("{{{}(", statement(inner)), ")}".into())
            }
            ProbeForm::Before => wrap(range, 1, format!("{rt}::p!({n},"), ")".into()),
            ProbeForm::Order {
                sides: [left, right],
            } => wrap(
                range,
                4,
                format!("{rt}::order!({n},{left},{right},"),
                ")".into(),
            ),
            ProbeForm::After => wrap(range, 4, format!("{rt}::after({n},"), ")".into()),
            ProbeForm::Condition => wrap(range, 1, format!("{rt}::cond({n},"), ")".into()),
            ProbeForm::Else => wrap(range, 0, String::new(), format!("else{{{rt}::hit({n})}}")),
            ProbeForm::Paths { conditions } => {
                wrap(
                    range,
                    2,
                    format!("{{let mut __p={n};{rt}::path("),
                    ",__p)}".into(),
                );
                for (condition, weight) in conditions {
                    wrap(
                        condition,
                        3,
                        format!("{rt}::turn("),
                        format!(",&mut __p,{weight})"),
                    );
                }
            }
            ProbeForm::LoopExit => {
                let keyword = range.start..range.start + "while".len();
                wrap(
                    &(keyword.end..range.end),
                    0,
                    String::new(),
                    format!("else{{{rt}::hit({n});break}}}}"),
                );
                splices.replace_word(keyword, own("loop{if".into()));
            }
            ProbeForm::Step | ProbeForm::Enter => {
                splices.replace(range.clone(), 0, own(statement(&probe.form)))
            }
            ProbeForm::Hit { .. } => {
                splices.replace(range.clone(), LAYERS + 1, own(statement(&probe.form)))
            }
            ProbeForm::Seen => splices.replace(
                range.clone(),
                LAYERS + 1,
                own(format!(" {rt}::seen({n})&& ")),
            ),
            ProbeForm::Alternative { pattern } => splices.replace(
                range.clone(),
                0,
                own(format!("{pattern} if!{rt}::seen({n})=>loop{{}},")),
            ),
            ProbeForm::Split { place, cuts } => {
                let binding = place.is_none().then_some((range.start, "mut __s"));
                let parts = binding.into_iter().chain(cuts.iter().map(|&at| (at, "_")));
                let place = place.as_deref().unwrap_or("__s");
                for (at, pattern) in parts.clone() {
                    splices.replace(at..at, 0, own(format!("{pattern}=>match {place}{{")));
                }
                splices.replace(range.end..range.end, 0, own("}".repeat(parts.count())));
            }
            ProbeForm::Trace(form, joint) => {
                let call = trace_call(form, rt, splices.first_slot, n);
                let text = match joint {
                    Joint::Statement(attributes) => format!("{attributes}{call};"),
                    Joint::And => format!(" {call}&& "),
                    Joint::Block => {
                        splices.wrap(range, 0, own(format!("{{{call};(")), own(")}".into()));
                        continue;
                    }
                };
                // Before all else at a function's entry, and otherwise where a hit would go.
                let layer = match form {
                    TraceForm::Call | TraceForm::WatchPanics => 0,
                    _ => LAYERS + 1,
                };
                splices.replace(range.clone(), layer, own(text));
            }
            ProbeForm::Import { public } => {
                let newline = if plan.text.ends_with('\n') { "" } else { "\n" };
                let visibility = if *public { "#[doc(hidden)] pub " } else { "" };
                splices.replace(
                    range.clone(),
                    0,
                    own(format!("{newline}{visibility}extern crate __rt;\n")),
                );
            }
        }
    }
}

fn trace_call(form: &TraceForm, rt: &str, first_slot: u32, n: u32) -> String {
    match form {
        TraceForm::Call => format!("let __f={rt}::call({n})"),
        TraceForm::WatchPanics => {
            format!("{rt}::watch_panics({{extern crate std as __s;__s::thread::panicking}})")
        }
        TraceForm::At { is_part: false } => format!("{rt}::at({n})"),
        TraceForm::At { is_part: true } => format!("{rt}::part({n})"),
        TraceForm::Values { slot, places } => {
            let n = first_slot + slot;
            let see = |(index, place)| format!("{rt}::see({n},{index},&{place})");
            let calls: Vec<_> = places.iter().enumerate().map(see).collect();
            format!("{rt}::id({rt}::blind()||{})", calls.join("&&"))
        }
    }
}
