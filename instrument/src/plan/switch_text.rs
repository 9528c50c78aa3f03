//! The text of each form of switch.

use super::probe_text::LAYERS;
use super::render::{Owner, Splices, Text};
use super::{Plan, SwitchedMutation};
use crate::probes;
use crate::source::lexical::one_line;
use crate::switches::{Encoding, SwitchForm};
use std::collections::BTreeMap;

/// One call of `pick` asks for mutants whose slots are this close together.
const MASK_BITS: u32 = 32;

pub(super) fn splice(splices: &mut Splices) {
    let plan = splices.plan;
    let mut sites: BTreeMap<&Encoding, Vec<usize>> = BTreeMap::new();
    for (index, mutant) in plan.mutants.iter().enumerate() {
        if let Some(encoding) = mutant.encoding() {
            sites.entry(encoding).or_default().push(index);
        }
    }
    let counts_step = |probe: &&probes::Probe| {
        probe.withdrawn.is_none()
            && matches!(
                probe.form,
                probes::ProbeForm::Step | probes::ProbeForm::Enter
            )
    };
    let mut steps: Vec<usize> = plan
        .probes
        .list
        .iter()
        .filter(counts_step)
        .map(|probe| probe.range.start)
        .collect();
    steps.sort_unstable();

    for (encoding, mut members) in sites {
        members.sort_by_key(|&member| plan.mutants[member].slot);
        let mut macros = plan.probes.macros.iter();
        let is_exported =
            macros.any(|(range, _, exported)| *exported && range.contains(&encoding.start));
        let site = SiteText {
            plan,
            encoding,
            steps: &steps,
            rt: if is_exported {
                "$crate::__rt"
            } else {
                splices.runtime()
            },
            first_slot: splices.first_slot,
            members,
        };
        site.splice(splices);
    }
}

struct SiteText<'a> {
    plan: &'a Plan,
    encoding: &'a Encoding,
    /// Where steps are counted, in order.
    steps: &'a [usize],
    rt: &'static str,
    first_slot: u32,
    /// By slot.
    members: Vec<usize>,
}

impl SiteText<'_> {
    fn splice(&self, splices: &mut Splices) {
        let rt = self.rt;
        let pick = self.pick();
        let range = self.encoding.start..self.encoding.end;
        let own = |text: &str| vec![(text.to_owned(), Owner::Site(self.members.clone()))];
        let arms =
            |before: &str, after: &str, last: &str| [self.arms(before, after), own(last)].concat();
        let (before, after) = match &self.encoding.form {
            SwitchForm::Return { ty } => {
                let returns = match ty {
                    Some(ty) => arms(&format!("return {rt}::id::<{ty}>("), ")", "_=>{}};"),
                    None => arms("return ", "", "_=>{}};"),
                };
                return splices.replace(
                    range,
                    LAYERS,
                    [own(&format!("match {pick}{{")), returns].concat(),
                );
            }
            SwitchForm::Constant {
                name,
                ty,
                after,
                uses,
            } => return self.constant(splices, name, ty, *after, uses),
            SwitchForm::Guard => {
                return splices.replace(range, LAYERS, own(&format!(" if {pick}==0")));
            }
            SwitchForm::Items { function, variant } => {
                let returns = arms(
                    &format!("return {variant}({rt}::Items::Few(Some(||"),
                    ".next())))",
                    "_=>{}};",
                );
                splices.replace(
                    *function..*function,
                    LAYERS,
                    [own(&format!("match {pick}{{")), returns].concat(),
                );
                (own(&format!("{rt}::Items::Original(")), own(")"))
            }
            SwitchForm::Statement => {
                let end = if self.plan.text[..range.end].ends_with(';') {
                    "};"
                } else {
                    "}"
                };
                (
                    own(&format!("match {pick}{{0=>{{")),
                    [own("}"), arms("{", "}", end)].concat(),
                )
            }
            SwitchForm::Iterator => {
                let copies = self
                    .members
                    .iter()
                    .enumerate()
                    .flat_map(|(depth, &member)| {
                        let before = format!(
                            "{}=>{}{rt}::left(",
                            self.number(member),
                            format!("{rt}::right(").repeat(depth)
                        );
                        self.arm(member, before, &")".repeat(depth + 1))
                    });
                let depth = self.members.len();
                let before = [
                    own(&format!("({rt}::choose!({pick};")),
                    copies.collect(),
                    own(&format!(";{}", format!("{rt}::right(").repeat(depth))),
                ];
                (before.concat(), own(&")".repeat(depth + 2)))
            }
            SwitchForm::Labelled => (
                [own(&format!("({rt}::choose!({pick};")), arms("", "", ";")].concat(),
                own("))"),
            ),
            SwitchForm::Arms { parenthesized } => {
                let (open, close) = if *parenthesized {
                    ("(", "})")
                } else {
                    (" ", "}")
                };
                (
                    own(&format!("{open}match {pick}{{0=>(")),
                    [own("),"), arms("(", ")", close)].concat(),
                )
            }
            SwitchForm::Assigned => (
                own(&format!("({{let __t;match {pick}{{0=>__t= ")),
                [own(","), arms("__t= ", "", "}__t})")].concat(),
            ),
            &SwitchForm::Bound {
                operator: (from, to),
            } => {
                splices.replace(from..to, LAYERS, own(","));
                let original = format!(
                    "){{(__l,__r)=>{{let __t;match {pick}{{0=>__t=__l{}__r,",
                    &self.plan.text[from..to]
                );
                (
                    own("(match("),
                    [own(&original), arms("__t= ", "", "}__t}})")].concat(),
                )
            }
            SwitchForm::Flip => (
                own(&format!(
                    "{rt}::flip({},",
                    self.first_slot + self.plan.mutants[self.members[0]].slot
                )),
                own(")"),
            ),
        };
        // Sites come in the order of their forms, which decides between those of one range.
        splices.wrap(&range, LAYERS, before, after);
    }

    fn constant(
        &self,
        splices: &mut Splices,
        name: &str,
        ty: &str,
        after: usize,
        uses: &[(usize, usize)],
    ) {
        let mut arms = String::new();
        for &member in &self.members {
            let own = Owner::Site(vec![member]);
            let number = self.number(member);
            let check = match uses.is_empty() {
                true => format!("const _:()=[()][(__M{number}!={name})as usize];"),
                false => String::new(),
            };
            let text = vec![
                (format!("const __M{number}:{ty}= "), own.clone()),
                (self.copy(&self.plan.mutants[member]), Owner::Copy(member)),
                (format!(";{check}"), own),
            ];
            splices.replace(after..after, LAYERS, text);
            arms += &format!("{number}=>__M{number},");
        }
        let all = |text: String| vec![(text, Owner::Site(self.members.clone()))];
        for &(start, end) in uses {
            let before = format!("(match {}{{{arms}_=>", self.pick());
            splices.wrap(&(start..end), LAYERS + 1, all(before), all("})".to_owned()));
        }
    }

    /// The slots that each call of `pick` covers start at these.
    fn windows(&self) -> Vec<u32> {
        let mut starts: Vec<u32> = Vec::new();
        for slot in self
            .members
            .iter()
            .map(|&member| self.plan.mutants[member].slot)
        {
            if starts.last().is_none_or(|start| slot - start >= MASK_BITS) {
                starts.push(slot);
            }
        }
        starts
    }

    /// An expression that gives the [`SiteText::number`] of the mutant that is on, or zero.
    fn pick(&self) -> String {
        let call = |start: u32| {
            let bits = self
                .members
                .iter()
                .filter_map(|&member| self.plan.mutants[member].slot.checked_sub(start));
            let mask: u32 = bits
                .filter(|&bit| bit < MASK_BITS)
                .map(|bit| 1 << bit)
                .sum();
            format!("{}::pick({},{mask})", self.rt, self.first_slot + start)
        };
        match self
            .windows()
            .into_iter()
            .map(call)
            .collect::<Vec<String>>()
            .as_slice()
        {
            [only] => only.clone(),
            several => format!("({})", several.join("|")),
        }
    }

    /// A mutant's slot, plus one.
    fn number(&self, member: usize) -> u32 {
        self.first_slot + self.plan.mutants[member].slot + 1
    }

    fn arms(&self, before: &str, after: &str) -> Text {
        // Where the original is an arm too, the last copy completes the match.
        let completes = matches!(
            self.encoding.form,
            SwitchForm::Statement
                | SwitchForm::Arms { .. }
                | SwitchForm::Assigned
                | SwitchForm::Bound { .. }
        );
        let arm = |&member: &usize| {
            let pattern = if completes && self.members.last() == Some(&member) {
                "_".into()
            } else {
                self.number(member).to_string()
            };
            self.arm(member, format!("{pattern}=>{before}"), after)
        };
        self.members.iter().flat_map(arm).collect()
    }

    fn arm(&self, member: usize, before: String, after: &str) -> Text {
        let own = Owner::Site(vec![member]);
        vec![
            (before, own.clone()),
            (self.copy(&self.plan.mutants[member]), Owner::Copy(member)),
            (format!("{after},"), own),
        ]
    }

    /// The site with the plain edit made, on one line. Its loops still count steps.
    fn copy(&self, mutant: &SwitchedMutation) -> String {
        let edit = &mutant.mutation;
        let text = &self.plan.text;
        let stepping = |from: usize, to: usize| {
            let inside = &self.steps[self.steps.partition_point(|&at| at < from)
                ..self.steps.partition_point(|&at| at < to)];
            let cuts: Vec<usize> = [&[from], inside, &[to]].concat();
            cuts.windows(2)
                .map(|cut| &text[cut[0]..cut[1]])
                .collect::<Vec<&str>>()
                .join(&format!("{}::step();", self.rt))
        };
        one_line(&match &self.encoding.form {
            SwitchForm::Return { .. } => edit.replacement.clone(),
            SwitchForm::Items { variant, .. } => edit.replacement[variant.len()..].to_owned(),
            SwitchForm::Bound { .. } => format!("__l{}__r", edit.replacement),
            _ => {
                stepping(self.encoding.start, edit.range.start)
                    + &edit.replacement
                    + &stepping(edit.range.end, self.encoding.end)
            }
        })
    }
}
