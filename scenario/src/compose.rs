//! Makes up one scenario: a chain of atomic ones, each chosen by looking at the model.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use crate::factors::{Level, Levels};
use crate::model::World;
use crate::parameters::{Parameters, interval};
use crate::plan::{Act, Manner, Plan, Stimulus};
use crate::settings::{PullPhases, Settings, for_client};
use crate::words::{Actor, Choice, Client, Resolution, Section, Site, StaleEdit, Step, Time};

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

/// Seeded randomness that does not change with the version of a library.
pub(crate) struct Dice(ChaCha8Rng);

impl Dice {
    pub(crate) fn new(seed: u64, stream: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(stream);
        Self(rng)
    }

    /// Both ends are included.
    fn between(&mut self, least: u64, most: u64) -> u64 {
        least + self.0.next_u64() % (most - least + 1)
    }

    fn percent(&mut self, chance: u64) -> bool {
        self.between(1, 100) <= chance
    }

    pub(crate) fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        let last = items.len().checked_sub(1)?;
        items.get(self.between(0, last as u64) as usize)
    }

    fn one_of<T: Copy>(&mut self, items: &[T]) -> T {
        *self.pick(items).expect("there is something to choose from")
    }
}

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

fn parameters(settings: &Settings, dice: &mut Dice) -> Parameters {
    // Small groups meet in more ways for each event, so they come more often.
    let (fewest, most) = settings.collaborators;
    let count = (0..3)
        .map(|_| dice.between(fewest, most))
        .min()
        .unwrap_or(fewest) as usize;
    let mut rules = settings.rules;
    let mut pull_rates: Vec<f64> = (0..count)
        .map(|index| for_client(&settings.pull_rates, index))
        .collect();
    if settings.vary && dice.percent(50) {
        rules.push_time = dice.one_of(&[0, 5, 20, 70]);
        rules.transfer_time = dice.between(1, 300);
        rules.processing_time = dice.one_of(&[0, 3, 30]);
        rules.pull_time = dice.one_of(&[0, 15, 40, 600]);
        rules.stale_edit = dice.one_of(StaleEdit::ALL);
        pull_rates.fill_with(|| dice.one_of(&[0.5, 2.0, 3.0, 10.0]));
        for _ in 0..dice.between(0, 4) {
            let pair = [dice.one_of(Choice::ALL), dice.one_of(Choice::ALL)];
            // The one row that is impossible stays as it was.
            rules.policy.set(pair, dice.one_of(Resolution::ALL)).ok();
        }
    }
    let pull_phases = match &settings.pull_phases {
        PullPhases::Open => None,
        PullPhases::Mixed if dice.percent(25) => None,
        PullPhases::Given(phases) => {
            Some((0..count).map(|index| for_client(phases, index)).collect())
        }
        PullPhases::Mixed | PullPhases::Drawn => {
            // Clients that pull at the same instant are a case of their own.
            let together = dice.percent(10);
            Some(
                pull_rates
                    .iter()
                    .map(|rate| {
                        if together {
                            0
                        } else {
                            dice.between(0, interval(*rate) - 1)
                        }
                    })
                    .collect(),
            )
        }
    };
    Parameters {
        rules,
        pull_rates,
        pull_phases,
    }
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

    /// While the last push is still under way, or just as it arrives.
    fn soon(&mut self) -> Time {
        let window = self.world.parameters.rules.window();
        let any = self.dice.between(0, 2 * window);
        self.world.earliest() + self.dice.one_of(&[0, window, any, any])
    }

    /// Up to a little more than the time that a lone vote takes to show.
    fn pause(&mut self) -> Time {
        let parameters = self.world.parameters;
        let round = parameters.rules.window()
            + parameters.rules.pull_time
            + parameters.interval(parameters.slowest());
        self.dice.between(1, 2 * round)
    }

    /// The earliest and the latest end of the region of the last push on `section`.
    fn region_end(&self, client: Client, section: Section) -> Option<(Time, Time)> {
        let (_, pushed) = self.last_edits[usize::from(section.0 - 1)]?;
        let parameters = self.world.parameters;
        let (first, last) = parameters.next_pull(client, pushed + parameters.rules.window());
        Some((
            first + parameters.rules.pull_time,
            last + parameters.rules.pull_time,
        ))
    }

    /// Aims at an instant where an outcome changes, give or take a millisecond, or else anywhere.
    fn time_for(&mut self, client: Client, section: Section) -> Time {
        let (parameters, earliest) = (self.world.parameters, self.world.earliest());
        let window = parameters.rules.window();
        let mut edges = Vec::new();
        if let Some((first, last)) = self.region_end(client, section) {
            edges.extend([first, first, last]);
        }
        match self.stimuli.last() {
            // The last instant at which this vote still crosses that one.
            Some(Stimulus {
                act: Act::Choose { .. },
                time,
                ..
            }) => edges.extend([time + window + parameters.interval(client); 4]),
            Some(last) => edges.push(last.time),
            None => {}
        }
        // The push arrives just as somebody pulls.
        let puller = self.any_client();
        edges.push(parameters.next_pull(puller, earliest + window).0 - window);
        edges.retain(|edge| *edge >= earliest);
        match self.dice.pick(&edges) {
            Some(edge) if !self.stimuli.is_empty() && self.dice.percent(60) => {
                (edge + self.dice.between(0, 2)).saturating_sub(1)
            }
            _ if self.dice.percent(40) => self.soon(),
            _ if self.dice.percent(3) => earliest + 3_600_000,
            _ => earliest + self.pause(),
        }
    }

    fn time_without_conflict(&mut self, client: Client, section: Section) -> Time {
        let by_other =
            self.last_edits[usize::from(section.0 - 1)].is_some_and(|(author, _)| author != client);
        if !by_other {
            return self.time_for(client, section);
        }
        // Wait until this client shows the last edit, and go at once or after a pause.
        let last_text = self
            .stimuli
            .iter()
            .rev()
            .find_map(|stimulus| match &stimulus.act {
                Act::Edit {
                    section: edited,
                    text,
                    ..
                } if *edited == section => Some(text),
                _ => None,
            });
        while self
            .world
            .shown(client, section)
            .and_then(|data| data.text.as_ref())
            != last_text
            && self.world.step()
        {}
        let after = self
            .world
            .displayed_by(client, section, Time::MAX)
            .map_or(0, |time| time + 1);
        after.max(self.world.earliest())
            + if self.dice.percent(50) {
                0
            } else {
                self.pause()
            }
    }

    fn manner(&mut self, time: Time, act: &Act) -> Manner {
        let (Some(client), Some(section)) = (act.collaborator(), act.section()) else {
            return Manner::At;
        };
        match self.level(MANNERS) {
            Some(Level::During) => {
                let parameters = self.world.parameters;
                let mut from = time.saturating_sub(self.pause());
                // Under the strict rule, it is the beginning that must miss the region.
                if parameters.rules.stale_edit == StaleEdit::Conflict
                    && let Some(displayed) = self.world.displayed_by(client, section, time)
                {
                    if !self.conflicts || parameters.is_open() {
                        from = from.max(displayed + 1);
                    } else if self.dice.percent(50) {
                        from = displayed + self.dice.between(0, 1);
                    }
                }
                from = from.max(self.free_since[client.index()]).min(time);
                if from == time && self.allowed.has(Level::At) {
                    Manner::At
                } else {
                    Manner::During(from)
                }
            }
            Some(Level::Before) => Manner::Before,
            _ => Manner::At,
        }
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
