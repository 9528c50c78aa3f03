//! Reads a whole script, and works its stimuli out to milliseconds.

use std::collections::BTreeMap;

use super::definitions::{Scope, client_number};
use super::statements::{Leave, Phrase, phrase};
use super::times::Sum;
use super::tokens::{Cursor, Fault, Kind, Parsed, Token, same_word, tokenize};
use super::{
    Condition, Expectation, Item, Paragraph, Purpose, Script, ScriptError, Timing, survivors,
};
use crate::model::World;
use crate::plan::{Act, Manner, Plan, Stimulus};
use crate::words::{Actor, Client, MAX_COLLABORATORS, Section, Site, Status, Step, Time};

/// The most stimuli that a script may come to, once its conditions are written out.
const MAX_STIMULI: usize = 1_000_000;

const DEFINITIONS: &[&str] = &[
    "Title",
    "Actor",
    "Condition",
    "Event",
    "Data",
    "Timing",
    "Action",
];

#[derive(Clone, Copy, PartialEq)]
enum Heading {
    Definition(&'static str),
    Step(Purpose),
}

impl Script {
    /// Reads ACDATE text.
    ///
    /// ```
    /// use mergelens_scenario::Script;
    ///
    /// let error = Script::parse("1. stimuli: C1.edit(S1).moveMouseOff(S1)#at(t1);").unwrap_err();
    /// assert_eq!((error.line, error.column), (1, 45));
    /// ```
    pub fn parse(source: &str) -> Result<Self, ScriptError> {
        let source = source.trim_start_matches('\u{feff}');
        tokenize(source)
            .and_then(|tokens| script(&tokens))
            .map_err(|fault| fault.locate(source))
    }
}

/// Cuts the tokens at each `@Name:` and each `1. purpose:`.
fn blocks(tokens: &[Token]) -> Parsed<Vec<(Heading, Cursor<'_>)>> {
    let mut heads = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let mut at = Cursor::new(&tokens[index + 1..], token);
        let numbered = index >= 2
            && matches!(tokens[index - 2].kind, Kind::Number(_))
            && matches!(tokens[index - 1].kind, Kind::Mark('.' | ')'));
        let purpose = |word| match word {
            _ if same_word(word, "stimulus") => Some(Purpose::Stimuli),
            _ => Purpose::ALL
                .iter()
                .copied()
                .find(|purpose| same_word(word, purpose.name())),
        };
        let (start, heading) = if token.is('@') {
            (index, Heading::Definition(at.keyword(DEFINITIONS)?))
        } else if let Some(purpose) = token.word().filter(|_| at.sees(':')).and_then(purpose) {
            (
                if numbered { index - 2 } else { index },
                Heading::Step(purpose),
            )
        } else if numbered && token.word().is_some() && at.sees(':') {
            return Err(
                Cursor::new(&tokens[index..], token).expected("`setup`, `stimuli` or `verify`")
            );
        } else {
            continue;
        };
        at.eat(':');
        heads.push((start, heading, tokens.len() - at.rest.len()));
    }
    if let Some(first) = tokens
        .first()
        .filter(|_| heads.first().is_none_or(|(start, ..)| *start > 0))
    {
        return Err(
            Cursor::new(tokens, first).expected("a heading such as `@Actor:` or `1. stimuli:`")
        );
    }
    let ends = heads
        .iter()
        .skip(1)
        .map(|(start, ..)| *start)
        .chain([tokens.len()]);
    let cut = heads.iter().zip(ends).map(|(&(_, heading, body), end)| {
        (
            heading,
            Cursor::new(&tokens[body..end.max(body)], &tokens[body - 1]),
        )
    });
    Ok(cut.collect())
}

/// The highest client under `@Actor` or, without that block, anywhere.
fn client_count(tokens: &[Token], mut lists: Vec<Cursor>) -> Parsed<usize> {
    let mut named: Vec<&Token> = if lists.is_empty() {
        tokens.iter().collect()
    } else {
        lists.iter().flat_map(|at| at.rest).collect()
    };
    named.retain(|token| client_number(token).is_some());
    let limit = u32::from(MAX_COLLABORATORS);
    if let Some(token) = named
        .iter()
        .find(|token| client_number(token).is_some_and(|number| number == 0 || number > limit))
    {
        return Err(Fault(
            token.offset,
            format!("collaborators go from 1 to {limit}"),
        ));
    }
    for at in &mut lists {
        while !at.is_done() {
            if !(at.take(client_number).is_some()
                || at.eat_word("CS")
                || at.eat_word("NW")
                || at.eat(';')
                || at.eat(','))
            {
                return Err(at.expected("an actor such as `C1`, `CC1`, `CS` or `NW`"));
            }
        }
    }
    Ok(named
        .into_iter()
        .filter_map(client_number)
        .fold(2, u32::max) as usize)
}

fn script(tokens: &[Token]) -> Parsed<Script> {
    let blocks = blocks(tokens)?;
    let under = |name| {
        blocks
            .iter()
            .filter(move |(heading, _)| *heading == Heading::Definition(name))
            .map(|(_, at)| *at)
    };
    let scope = Scope::read(
        client_count(tokens, under("Actor").collect())?,
        under("Data"),
    )?;
    let mut reader = Reader {
        scope,
        conditions: Vec::new(),
        scenes: Vec::new(),
        typing: BTreeMap::new(),
        edits: 0,
        stimuli: Vec::new(),
    };

    let mut title = String::new();
    for mut at in under("Title") {
        title = at.text().ok_or_else(|| at.expected("a title in quotes"))?;
        at.end_statement()?;
        if !at.is_done() {
            return Err(at.expected("the next heading"));
        }
    }
    for mut at in under("Timing").chain(under("Action")) {
        declarations(&mut at)?;
    }
    for mut at in under("Event") {
        while !at.is_done() {
            phrase(&reader.scope, &mut at)?;
            reader.scope.timing(&mut at)?;
            at.end_statement()?;
        }
    }
    for mut at in under("Condition") {
        while !at.is_done() {
            reader.condition(&mut at)?;
        }
    }
    let mut paragraphs = Vec::new();
    for (heading, mut at) in blocks.iter().copied() {
        if let Heading::Step(purpose) = heading {
            paragraphs.push(Paragraph {
                purpose,
                items: reader.items(purpose, &mut at)?,
            });
            if !at.is_done() {
                return Err(at.expected("a statement"));
            }
        }
    }
    reader.check_nobody_types()?;
    if paragraphs.is_empty() {
        let end = tokens.last().map_or(0, |token| token.offset);
        return Err(Fault(end, "the script has no steps; add one such as `1. stimuli: C1.edit(S1).moveMouseOff(S1)#at(0);`".to_owned()));
    }
    reader.finish(title, paragraphs)
}

/// `during(from, to); push();` These only tell the reader what the script uses.
fn declarations(at: &mut Cursor) -> Parsed<()> {
    while !at.is_done() {
        at.word("a name such as `push()`")?;
        at.expect('(')?;
        while at.take(Token::word).is_some() && at.eat(',') {}
        at.expect(')')?;
        if !at.eat(',') {
            at.end_statement()?;
        }
    }
    Ok(())
}

/// An edit whose section has yet to be left.
struct Typing {
    section: Section,
    text: Option<String>,
    begin: Sum,
    end: Time,
    offset: usize,
}

/// A stimulus, and where the script has it.
type Placed = (Stimulus, usize);

struct Reader {
    scope: Scope,
    conditions: Vec<Condition>,
    /// The stimuli of each condition.
    scenes: Vec<Vec<Placed>>,
    typing: BTreeMap<Client, Typing>,
    /// How many edits have had their text made up.
    edits: usize,
    stimuli: Vec<Placed>,
}

impl Reader {
    fn condition(&mut self, at: &mut Cursor) -> Parsed<()> {
        let offset = at.offset();
        let name = at.word("the name of a condition")?.to_owned();
        if self
            .conditions
            .iter()
            .any(|other| same_word(&other.name, &name))
        {
            return Err(Fault(offset, format!("`{name}` is defined twice")));
        }
        at.expect('{')?;
        let mut items = Vec::new();
        for item in self.items(Purpose::Setup, at)? {
            match item {
                Item::Condition(index) => items.extend_from_slice(&self.conditions[index].items),
                _ => items.push(item),
            }
        }
        at.expect('}')?;
        while at.eat(';') {}
        self.check_nobody_types()?;
        self.conditions.push(Condition { name, items });
        self.scenes.push(std::mem::take(&mut self.stimuli));
        Ok(())
    }

    fn items(&mut self, purpose: Purpose, at: &mut Cursor) -> Parsed<Vec<Item>> {
        let mut items = Vec::new();
        while at.eat(';') {}
        while !at.is_done() && !at.sees('}') {
            let offset = at.offset();
            let is_name = !at
                .rest
                .get(1)
                .is_some_and(|next| next.is('.') || next.is('('));
            if purpose != Purpose::Verify && is_name {
                items.push(self.use_condition(at)?);
            } else {
                let phrase = phrase(&self.scope, at)?;
                let timing_offset = at.offset();
                let timing = self.scope.timing(at)?;
                if purpose == Purpose::Verify {
                    items.push(
                        expectation(phrase, timing).map_err(|why| Fault(offset, why.to_owned()))?,
                    );
                } else {
                    let timing = timing.ok_or_else(|| {
                        Fault(
                            timing_offset,
                            "a stimulus needs a timing, such as `#at(t1)`".to_owned(),
                        )
                    })?;
                    items.extend(self.stimulus(phrase, timing, offset)?);
                }
            }
            at.end_statement()?;
        }
        Ok(items)
    }

    fn use_condition(&mut self, at: &mut Cursor) -> Parsed<Item> {
        let offset = at.offset();
        let name = at.word("a stimulus or the name of a condition")?;
        let index = self
            .conditions
            .iter()
            .position(|condition| same_word(&condition.name, name));
        let index = index.ok_or_else(|| {
            Fault(
                offset,
                format!("there is no condition `{name}` under @Condition"),
            )
        })?;
        if self.stimuli.len() + self.scenes.iter().map(Vec::len).sum::<usize>() > MAX_STIMULI {
            return Err(Fault(
                offset,
                format!("the conditions come to more than {MAX_STIMULI} stimuli"),
            ));
        }
        self.stimuli.extend_from_slice(&self.scenes[index]);
        Ok(Item::Condition(index))
    }

    /// When a stimulus begins and ends.
    fn ends(&self, timing: &Timing, offset: usize) -> Parsed<(Time, Time)> {
        let exact = |sum| match self.scope.value(sum) {
            span if span.is_exact() => Ok(span.ends().0),
            span => Err(Fault(
                offset,
                format!(
                    "a stimulus needs an exact time, but this one can be anywhere from {} to {} ms",
                    span.first, span.last
                ),
            )),
        };
        match timing {
            Timing::At(time) => exact(time).map(|time| (time, time)),
            Timing::Before(time) => {
                exact(time).map(|time| (time.saturating_sub(1), time.saturating_sub(1)))
            }
            Timing::During(from, to) => Ok((exact(from)?, exact(to)?)),
        }
    }

    /// Gives nothing for typing that goes on.
    fn stimulus(&mut self, phrase: Phrase, timing: Timing, offset: usize) -> Parsed<Option<Item>> {
        let refuse = |why: &str| Err(Fault(offset, why.to_owned()));
        let (act, timing) = match phrase {
            Phrase::Act(act) => (act, timing),
            Phrase::Mouse {
                client,
                edit,
                leave,
            } => match self.mouse(client, edit, leave, timing, offset)? {
                Some(timed) => timed,
                None => return Ok(None),
            },
            Phrase::Step(Expectation {
                site,
                status: Status::Failed,
                data: None,
                ..
            }) => match site {
                Site { step, .. } if !step.can_fail() => {
                    return refuse(
                        "this step is part of another, and cannot be made to fail on its own",
                    );
                }
                Site {
                    step,
                    section: None,
                    ..
                } if step.has_section() => {
                    return refuse("name the section on which this step fails");
                }
                _ => (Act::Fail(site), timing),
            },
            Phrase::Step(Expectation {
                site:
                    Site {
                        actor: Actor::Client(client),
                        step: Step::Refresh,
                        ..
                    },
                ..
            }) => (Act::Refresh(client), timing),
            Phrase::Step(_) | Phrase::NothingElse(_) => {
                return refuse(
                    "this is a response, so it belongs under `verify`; as a stimulus, a step can only be `.failed()`",
                );
            }
        };
        let (from, time) = self.ends(&timing, offset)?;
        let manner = match (&timing, &act) {
            (Timing::At(_), _) => Manner::At,
            (Timing::Before(_), _) => Manner::Before,
            (Timing::During(..), Act::Start(_) | Act::Fail(_)) => {
                return refuse("this happens at one instant, so time it with `#at` or `#before`");
            }
            (Timing::During(..), Act::Stop(actor)) => {
                self.stimuli.push((Stimulus::at(from, act.clone()), offset));
                self.stimuli
                    .push((Stimulus::at(time, Act::Start(*actor)), offset));
                return Ok(Some(Item::Do(act, timing)));
            }
            (Timing::During(..), _) => Manner::During(from),
        };
        self.stimuli.push((
            Stimulus {
                time,
                manner,
                act: act.clone(),
            },
            offset,
        ));
        Ok(Some(Item::Do(act, timing)))
    }

    /// Joins typing with the move that ends it.
    fn mouse(
        &mut self,
        client: Client,
        edit: Option<(Section, Option<String>)>,
        leave: Option<Leave>,
        timing: Timing,
        offset: usize,
    ) -> Parsed<Option<(Act, Timing)>> {
        let (_, time) = self.ends(&timing, offset)?;
        let (first, last) = match &timing {
            Timing::At(at) => (at.clone(), at.clone()),
            Timing::Before(_) => (Sum::millis(time), Sum::millis(time)),
            Timing::During(from, to) => (from.clone(), to.clone()),
        };
        let to = match leave {
            Some(Leave::To(to)) => Some(to),
            _ => None,
        };
        let earlier = self.typing.remove(&client);
        let continued = earlier.is_some();
        let mut typing = match (earlier, &edit) {
            (Some(typing), _) => typing,
            (None, Some((section, _))) => Typing {
                section: *section,
                text: None,
                begin: first,
                end: time,
                offset,
            },
            (None, None) => return Ok(Some((Act::Move { client, to }, timing))),
        };
        let section = typing.section;
        let elsewhere = edit.as_ref().is_some_and(|(edited, _)| *edited != section)
            || matches!(leave, Some(Leave::Off(Some(left))) if left != section);
        if elsewhere || to == Some(section) {
            return Err(Fault(
                offset,
                format!(
                    "{client} is typing in {section}; leave it with `moveMouseOff({section})`, or `moveMouse` to another section"
                ),
            ));
        }
        if time < typing.end {
            return Err(Fault(
                offset,
                format!(
                    "this is at {time} ms, but {client} types in {section} until {} ms",
                    typing.end
                ),
            ));
        }
        (typing.text, typing.end) = (edit.and_then(|(_, text)| text).or(typing.text), time);
        if leave.is_none() {
            self.typing.insert(client, typing);
            return Ok(None);
        }
        let text = typing.text.unwrap_or_else(|| {
            self.edits += 1;
            format!("edit {} by {client}", self.edits)
        });
        let timing = if continued {
            Timing::During(typing.begin, last)
        } else {
            timing
        };
        Ok(Some((
            Act::Edit {
                client,
                section,
                text,
                to,
            },
            timing,
        )))
    }

    fn check_nobody_types(&self) -> Parsed<()> {
        match self.typing.first_key_value() {
            Some((
                client,
                Typing {
                    section, offset, ..
                },
            )) => Err(Fault(
                *offset,
                format!(
                    "{client} never leaves {section}, so this edit is never pushed; add `{client}.moveMouseOff({section})`"
                ),
            )),
            None => Ok(()),
        }
    }

    fn finish(mut self, title: String, paragraphs: Vec<Paragraph>) -> Parsed<Script> {
        self.stimuli.sort_by_key(|(stimulus, _)| stimulus.time);
        let (stimuli, offsets): (Vec<Stimulus>, Vec<usize>) = self.stimuli.into_iter().unzip();
        let Scope {
            parameters,
            times,
            spans,
            ..
        } = self.scope;
        let mut plan = Plan {
            parameters,
            stimuli,
        };
        plan.check()
            .map_err(|(index, why)| Fault(offsets[index], why))?;
        let mut script = Script {
            title,
            times,
            conditions: self.conditions,
            paragraphs,
            spans,
            plan: plan.clone(),
            survivors: Vec::new(),
        };

        let timings = script
            .expectations()
            .filter_map(|(_, expected)| expected.timing.as_ref());
        let expected = timings.map(|timing| timing.span(&plan.parameters, &script.spans).ends().1);
        let end = expected
            .chain(plan.stimuli.last().map(|last| last.time))
            .max()
            .unwrap_or(0);
        plan.pair_stops(end + 1);
        script.survivors = survivors(&plan, &World::play(&plan));
        script.plan = plan;
        Ok(script)
    }
}

fn expectation(phrase: Phrase, timing: Option<Timing>) -> Result<Item, &'static str> {
    match phrase {
        Phrase::Step(expected) => Ok(Item::Expect(Expectation { timing, ..expected })),
        Phrase::NothingElse(actor) if timing.is_none() => Ok(Item::NothingElse(actor)),
        Phrase::NothingElse(_) => {
            Err("`nothingElse` holds for the whole scenario, and takes no timing")
        }
        Phrase::Act(_) | Phrase::Mouse { .. } => {
            Err("this is a stimulus, so it belongs under `setup` or `stimuli`")
        }
    }
}
