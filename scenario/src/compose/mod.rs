//! Makes up one scenario: a chain of atomic ones, each chosen by looking at the model.

mod dice;
mod timing;

use crate::factors::{Level, Levels};
use crate::model::World;
use crate::plan::{Act, Plan, Stimulus};
use crate::settings::Settings;
use crate::words::{Actor, Choice, Client, Section, Site, Step, Time};
pub(crate) use dice::Dice;
use dice::parameters;

const EDITS: Levels = Levels::of(&[Level::MoveMouse, Level::MoveMouseOff]);
const ANSWERS: Levels = Levels::of(&[Level::Accept, Level::Reject, Level::Pend, Level::Negotiate]);
const MANNERS: Levels = Levels::of(&[Level::During, Level::At, Level::Before]);
const TROUBLES: Levels = Levels::of(&[
    Level::ClientStopped,
    Level::NetworkDown,
    Level::ServerStopped,
    Level::PushFailed,
    Level::PullFailed,
    Level::ClientCheckFailed,
    Level::DisplayFailed,
    Level::WarnFailed,
    Level::RefreshDone,
    Level::RefreshFailed,
    Level::UpdateFailed,
    Level::ServerCheckFailed,
]);

pub(crate) struct Draft {
    pub(crate) plan: Plan,
    /// How many of the stimuli only set the scene.
    pub(crate) setup: usize,
    pub(crate) levels: Levels,
}

/// Makes up a scenario that the settings allow, and that is likely to hold `wanted`.
pub(crate) fn compose(settings: &Settings, wanted: Levels, dice: &mut Dice) -> Draft {
    // A scenario can come out with a level that the settings leave out: a failure that delays an
    // edit into a conflict, say. One without any trouble cannot, so the loop ends.
    let mut allowed = settings.levels;
    for attempt in 0.. {
        if attempt == 20 {
            allowed = allowed - TROUBLES;
        }
        let parameters = parameters(settings, dice);
        let conflicts = allowed.has(Level::WithConflict)
            && !wanted.has(Level::WithoutConflict)
            && (!allowed.has(Level::WithoutConflict)
                || !(wanted & Levels::NEED_CONFLICT).is_empty()
                || dice.percent(80));
        let mut composer = Composer {
            world: World::new(&parameters),
            dice,
            allowed,
            wanted,
            conflicts,
            sections: settings.sections,
            stimuli: Vec::new(),
            queue: parameters.clients().collect(),
            free_since: vec![0; parameters.pull_rates.len()],
            stopped: Vec::new(),
            last_edit: None,
            last_edits: vec![None; settings.sections.into()],
        };
        let setup = composer.write(settings.events);
        let (levels, certain, stimuli) = (
            composer.world.levels(),
            composer.world.certain,
            composer.stimuli,
        );
        if certain && (levels - settings.levels).is_empty() {
            return Draft {
                plan: Plan {
                    parameters,
                    stimuli,
                },
                setup,
                levels,
            };
        }
    }
    unreachable!("the attempts have no end")
}

struct Composer<'a> {
    world: World<'a>,
    dice: &'a mut Dice,
    allowed: Levels,
    /// Levels to work in as soon as they fit.
    wanted: Levels,
    conflicts: bool,
    sections: u16,
    stimuli: Vec<Stimulus>,
    /// The collaborators, in the order in which their last events ended.
    queue: Vec<Client>,
    free_since: Vec<Time>,
    stopped: Vec<Actor>,
    last_edit: Option<Section>,
    /// Who last pushed each section, and when.
    last_edits: Vec<Option<(Client, Time)>>,
}

impl Composer<'_> {
    /// Writes the stimuli, and returns how many of them are the setup.
    fn write(&mut self, (fewest, most): (u64, u64)) -> usize {
        for index in 1..self.queue.len() {
            let other = self.dice.between(0, index as u64);
            self.queue.swap(index, other as usize);
        }
        let events = if self.dice.percent(10) {
            fewest
        } else {
            self.dice.between(fewest, most)
        };
        let needs_conflict = !self.allowed.has(Level::WithoutConflict)
            || !(self.wanted & Levels::NEED_CONFLICT).is_empty();
        if self.conflicts && (needs_conflict || events == 1 || self.dice.percent(60)) {
            self.set_up_conflict();
        }
        // What an atomic scenario has no room for goes into its setup.
        for _ in events..self.wanted.len() as u64 + 1 {
            self.atomic();
        }
        let setup = self.stimuli.len();
        for _ in 0..events {
            self.atomic();
        }
        while !self.stopped.is_empty() {
            self.restart();
        }
        self.world.settle_down();
        setup
    }

    /// Two or more collaborators edit one section before any of them can see the others' text.
    /// They are then the first to act.
    fn set_up_conflict(&mut self) {
        let section = self.any_section();
        let count = if self.dice.percent(60) {
            2
        } else {
            self.queue.len().min(4)
        };
        let rules = self.world.parameters.rules;
        let mut time = self.dice.between(1, 9) * 100;
        let mut parties = self.queue[..count].to_vec();
        for &client in &parties {
            let act = self.edit(client, section);
            self.add(time, act);
            time += self
                .dice
                .between(0, (rules.window() + rules.pull_time) / count as u64);
        }
        if self.dice.percent(50) {
            parties.reverse();
        }
        self.queue.retain(|client| !parties.contains(client));
        self.queue.splice(0..0, parties);
    }

    /// One event by the collaborator whose last event ended first, perhaps amid some trouble.
    fn atomic(&mut self) {
        let open = self.world.parameters.is_open();
        let client = *self
            .queue
            .iter()
            .find(|client| self.world.is_up(Actor::Client(**client)))
            .expect("one client always runs");
        let troubled = !(self.wanted & TROUBLES).is_empty() || self.dice.percent(25);
        let trouble = troubled.then(|| self.level(TROUBLES)).flatten();
        // With open phases, trouble is only ever combined with an edit.
        let may_answer = self.conflicts && !(open && trouble.is_some());
        let answers = may_answer && (!(self.wanted & ANSWERS).is_empty() || self.dice.percent(65));
        let disputed = (answers || trouble == Some(Level::WarnFailed))
            .then(|| self.await_conflict(client))
            .flatten();
        let section = disputed.unwrap_or_else(|| self.section_to_edit());
        if let Some(trouble) = trouble {
            self.cause(trouble, client, section, disputed.is_some());
        }
        // Now and then an answer comes from somebody who has no conflict on display.
        let idle_answer = answers && self.dice.percent(15) && self.world.had_conflict();
        let answer = (answers && (disputed.is_some() || idle_answer))
            .then(|| self.answer(client, section))
            .flatten();
        let act = answer.unwrap_or_else(|| self.edit(client, section));
        let time = match act {
            Act::Edit { .. } if !self.conflicts => self.time_without_conflict(client, section),
            _ => self.time_for(client, section),
        };
        self.add(time, act);
        while !self.stopped.is_empty() && (open || !self.conflicts || self.dice.percent(60)) {
            self.restart();
        }
    }

    /// Chooses among the allowed levels in `among`, a wanted one first.
    fn level(&mut self, among: Levels) -> Option<Level> {
        let allowed = among & self.allowed;
        let wanted = allowed & self.wanted;
        let choices: Vec<Level> = if wanted.is_empty() { allowed } else { wanted }
            .iter()
            .collect();
        let level = *self.dice.pick(&choices)?;
        self.wanted = self.wanted - Levels::of(&[level]);
        Some(level)
    }

    fn any_section(&mut self) -> Section {
        Section(self.dice.between(1, self.sections.into()) as u16)
    }

    fn any_client(&mut self) -> Client {
        self.dice.one_of(&self.queue)
    }

    fn section_to_edit(&mut self) -> Section {
        let again = self.dice.percent(if self.conflicts { 75 } else { 40 });
        self.last_edit
            .filter(|_| again)
            .unwrap_or_else(|| self.any_section())
    }

    /// Lets time pass until `client` warns of a conflict, if one is on its way.
    fn await_conflict(&mut self, client: Client) -> Option<Section> {
        let patient = !(self.wanted & Levels::NEED_CONFLICT).is_empty() || self.dice.percent(70);
        loop {
            let warns = |section: &Section| {
                self.world
                    .shown(client, *section)
                    .is_some_and(|data| data.involves(client))
            };
            let disputed: Vec<Section> = (1..=self.sections).map(Section).filter(warns).collect();
            if !disputed.is_empty() || !patient || !self.world.step() {
                return self.dice.pick(&disputed).copied();
            }
        }
    }

    fn text(&mut self, client: Client) -> String {
        let awkward = if self.dice.percent(3) { " \"é\\" } else { "" };
        format!(
            "{}{}{awkward}",
            char::from(b'a' + client.0 - 1),
            self.stimuli.len() + 1
        )
    }

    fn edit(&mut self, client: Client, section: Section) -> Act {
        let moves = self.level(EDITS) == Some(Level::MoveMouse);
        let to = moves.then(|| Section(section.0 % self.sections + 1));
        Act::Edit {
            client,
            section,
            text: self.text(client),
            to,
        }
    }

    fn answer(&mut self, client: Client, section: Section) -> Option<Act> {
        let votes = ANSWERS & Levels::of(&[Level::Accept, Level::Reject]) & self.allowed;
        let likes_to_vote =
            !votes.is_empty() && (self.wanted & ANSWERS).is_empty() && self.dice.percent(55);
        let level = self.level(if likes_to_vote { votes } else { ANSWERS })?;
        let shown = self
            .world
            .shown(client, section)
            .filter(|data| data.author == Some(client));
        let entries: Vec<Client> = shown
            .iter()
            .flat_map(|data| data.entries())
            .map(|entry| entry.author)
            .collect();
        let other = self
            .dice
            .pick(&entries)
            .copied()
            .filter(|_| entries.len() > 1 && self.dice.percent(80));
        let choice = match level {
            Level::Accept => Choice::Accept,
            Level::Reject => Choice::Reject,
            Level::Pend => Choice::Pend,
            _ => {
                return Some(Act::Negotiate {
                    client,
                    section,
                    other,
                    text: format!("about {}", self.text(client)),
                });
            }
        };
        Some(Act::Choose {
            client,
            section,
            other,
            choice,
        })
    }

    /// Brings about `trouble` for the event that `client` is about to have on `section`.
    fn cause(&mut self, trouble: Level, client: Client, section: Section, disputed: bool) {
        let anyone = self.any_client();
        let fail = |client, step| Act::Fail(Site::client(client, step, section));
        let acts = match trouble {
            Level::ClientStopped if anyone != client => vec![Act::Stop(Actor::Client(anyone))],
            Level::ClientStopped => vec![Act::Stop(Actor::Client(Client(
                client.0 % self.queue.len() as u8 + 1,
            )))],
            Level::NetworkDown => vec![Act::Stop(Actor::Network)],
            Level::ServerStopped => vec![Act::Stop(Actor::Server)],
            Level::PushFailed => vec![fail(client, Step::Push)],
            Level::PullFailed => vec![fail(anyone, Step::Pull)],
            Level::ClientCheckFailed => vec![fail(anyone, Step::Check)],
            Level::DisplayFailed => vec![fail(anyone, Step::Display)],
            Level::WarnFailed if disputed => vec![fail(client, Step::DisplayWarn)],
            Level::UpdateFailed => vec![Act::Fail(Site::server(Step::Update, section))],
            Level::ServerCheckFailed => vec![Act::Fail(Site::server(Step::Check, section))],
            Level::RefreshDone => vec![Act::Refresh(client)],
            Level::RefreshFailed => vec![fail(client, Step::Refresh), Act::Refresh(client)],
            _ => Vec::new(),
        };
        for act in acts {
            if matches!(act, Act::Stop(actor) if self.stopped.contains(&actor)) {
                continue;
            }
            let time = self.soon();
            self.add(time, act);
        }
        // A refresh is also how a user tries to get through an outage, or to shake off a failure.
        let may_refresh =
            self.allowed.has(Level::RefreshFailed) && !self.world.parameters.is_open();
        if may_refresh && self.dice.percent(8) {
            let time = self.soon();
            self.add(time, Act::Refresh(client));
        }
    }

    fn restart(&mut self) {
        let actor = self.dice.one_of(&self.stopped);
        // The first of the pushes that an outage held back fails again, and must not be overtaken.
        let open = self.world.parameters.is_open();
        if !open && self.conflicts && self.allowed.has(Level::PushFailed) && self.dice.percent(20) {
            let since_stop = self
                .stimuli
                .iter()
                .rev()
                .take_while(|stimulus| stimulus.act != Act::Stop(actor));
            let pushes = since_stop.filter_map(|stimulus| {
                Some(Site::client(
                    stimulus.act.collaborator()?,
                    Step::Push,
                    stimulus.act.section()?,
                ))
            });
            if let Some(first) = pushes.last() {
                self.add(self.world.earliest(), Act::Fail(first));
            }
        }
        let time = if self.dice.percent(50) {
            self.soon()
        } else {
            self.world.earliest() + self.pause()
        };
        self.add(time, Act::Start(actor));
    }

    /// Applies `act` at `time`, or as soon after as its outcome does not depend on open phases.
    fn add(&mut self, time: Time, act: Act) {
        let mut stimulus = Stimulus::at(time.max(self.world.earliest()), act);
        self.world.advance(stimulus.time);
        if let (false, Some(client), Some(section)) = (
            self.world.is_certain(&stimulus),
            stimulus.act.collaborator(),
            stimulus.act.section(),
        ) {
            let displayed = self.world.displayed_by(client, section, stimulus.time);
            stimulus.time = stimulus.time.max(displayed.map_or(0, |time| time + 1));
            self.world.advance(stimulus.time);
        }
        if !self.world.is_certain(&stimulus) {
            stimulus.time = stimulus.time.max(self.world.settle_down()) + self.dice.between(0, 100);
        }
        let time = stimulus.time;
        stimulus.manner = self.manner(time, &stimulus.act);
        self.world.apply(&stimulus);
        match stimulus.act {
            Act::Stop(actor) => self.stopped.push(actor),
            Act::Start(actor) => {
                self.stopped.retain(|other| *other != actor);
                if let Actor::Client(client) = actor {
                    self.free_since[client.index()] = time;
                }
            }
            Act::Edit {
                client, section, ..
            } => {
                self.last_edit = Some(section);
                self.last_edits[usize::from(section.0 - 1)] = Some((client, time));
            }
            _ => {}
        }
        if let Some(client) = stimulus.act.collaborator() {
            self.free_since[client.index()] = time;
            self.queue.retain(|other| *other != client);
            self.queue.push(client);
        }
        self.stimuli.push(stimulus);
    }
}
