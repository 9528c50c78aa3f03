//! The clients' part of the model.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem;
use std::sync::Arc;

use super::server::{Edit, Load, Parcel, State};
use super::{Delay, Moment, MomentId, Stamp, Turn, World};
use crate::words::{Actor, Choice, Client, Data, Section, Site, StaleEdit, Status, Step, Time};

/// A state of a section, as some client gets to see it.
#[derive(Clone, Debug)]
struct Sight {
    at: MomentId,
    stamp: Stamp,
    data: Arc<Data>,
}

/// What a pull brings.
#[derive(Debug)]
struct Delivery {
    at: MomentId,
    pages: Vec<(Section, State)>,
    mail: Vec<(Section, String)>,
    whole: bool,
}

#[derive(Debug, Default)]
pub(super) struct Seat {
    /// Every display so far, oldest first.
    history: BTreeMap<Section, Vec<Sight>>,
    unsent: VecDeque<(Section, Stamp, Load)>,
    sending: VecDeque<(MomentId, Section)>,
    deliveries: VecDeque<Delivery>,
    /// Messages that the server holds for this client.
    pub(super) mail: Vec<(Section, String)>,
    pulled: Stamp,
    missed: BTreeSet<Section>,
    owes_pull: bool,
    owes_refresh: bool,
}

impl World<'_> {
    fn sights(&self, client: Client, section: Section) -> &[Sight] {
        self.seats[client.index()]
            .history
            .get(&section)
            .map_or(&[], Vec::as_slice)
    }

    /// The last display before the stimuli at `time`.
    fn sight_before(&self, client: Client, section: Section, time: Time) -> Option<&Sight> {
        let sights = self.sights(client, section);
        sights[..sights.partition_point(|sight| self.moment(sight.at).time < time)].last()
    }

    /// The latest time of the last display that can come before the stimuli at `time`.
    pub(crate) fn displayed_by(
        &self,
        client: Client,
        section: Section,
        time: Time,
    ) -> Option<Time> {
        self.sight_before(client, section, time)
            .map(|sight| self.moment(sight.at).latest)
    }

    pub(crate) fn shown(&self, client: Client, section: Section) -> Option<&Data> {
        self.sights(client, section)
            .last()
            .map(|sight| &*sight.data)
    }

    /// Where the conflict region of `edit` ends for `client`.
    pub(crate) fn region_end(&self, edit: &Edit, client: Client) -> Option<Moment> {
        let sights = self.sights(client, edit.section);
        let first = sights.get(sights.partition_point(|sight| sight.stamp < edit.stamp))?;
        Some(self.moment(first.at))
    }

    fn known(&self, client: Client, section: Section, time: Time) -> Stamp {
        self.sight_before(client, section, time)
            .map_or(0, |sight| sight.stamp)
    }

    pub(super) fn edit(&mut self, client: Client, section: Section, text: &str, begun: Time) {
        let decisive = match self.parameters.rules.stale_edit {
            StaleEdit::Overwrite => self.clock.0,
            StaleEdit::Conflict => begun,
        };
        let knew = self.known(client, section, decisive);
        self.submit(client, (section, knew, Load::Text(text.to_owned())));
    }

    /// The global and the pending author of the conflict that `client` means.
    fn parties(
        &self,
        client: Client,
        section: Section,
        other: Option<Client>,
    ) -> Option<[Client; 2]> {
        let data = self.shown(client, section)?;
        let global = data.author?;
        let meant = |author: &Client| {
            if client == global {
                other.is_none_or(|other| other == *author)
            } else {
                *author == client
            }
        };
        Some([
            global,
            data.entries()
                .iter()
                .map(|entry| entry.author)
                .find(meant)?,
        ])
    }

    pub(super) fn choose(
        &mut self,
        client: Client,
        section: Section,
        other: Option<Client>,
        choice: Choice,
    ) {
        if choice != Choice::Pend
            && let Some([_, entry]) = self.parties(client, section, other)
        {
            let knew = self.known(client, section, self.clock.0);
            self.submit(client, (section, knew, Load::Vote { entry, choice }));
        }
    }

    pub(super) fn negotiate(
        &mut self,
        client: Client,
        section: Section,
        other: Option<Client>,
        text: &str,
    ) {
        if let Some([global, pending]) = self.parties(client, section, other) {
            let to = if client == global { pending } else { global };
            self.submit(
                client,
                (
                    section,
                    0,
                    Load::Message {
                        to,
                        text: text.to_owned(),
                    },
                ),
            );
        }
    }

    pub(super) fn refresh(&mut self, client: Client) {
        self.seats[client.index()].owes_refresh = true;
        if self.reaches_server(client) {
            self.fetch(client);
        } else {
            self.record(
                Site::client(client, Step::Refresh, None),
                Status::Failed,
                None,
            );
        }
    }

    fn reaches_server(&self, client: Client) -> bool {
        [Actor::Client(client), Actor::Network, Actor::Server]
            .into_iter()
            .all(|actor| self.is_up(actor))
    }

    fn submit(&mut self, client: Client, push: (Section, Stamp, Load)) {
        let site = Site::client(client, Step::Push, push.0);
        self.seats[client.index()].unsent.push_back(push);
        if self.reaches_server(client) {
            self.send(client);
        } else {
            self.record(site, Status::Failed, None);
        }
    }

    fn send(&mut self, from: Client) {
        while let Some((section, ..)) = self.seats[from.index()].unsent.front() {
            let site = Site::client(from, Step::Push, *section);
            if self.trips(site) {
                return self.wake(from);
            }
            self.record(site, Status::Start, None);
            let sent = self.now;
            let (done, arrival) = (
                self.later(sent, Delay::PushTime),
                self.later(sent, Delay::Window),
            );
            self.alarm(Turn::Screen(from), done);
            self.alarm(Turn::Server, arrival);
            let key = (self.moment(arrival).time, from, arrival.0);
            let seat = &mut self.seats[from.index()];
            if let Some((section, knew, load)) = seat.unsent.pop_front() {
                seat.sending.push_back((done, section));
                self.wire.insert(
                    key,
                    Parcel {
                        from,
                        section,
                        knew,
                        load,
                        sent,
                        arrival,
                    },
                );
            }
        }
    }

    /// There is something for the next pull of `client` to do.
    pub(super) fn wake(&mut self, client: Client) {
        let missed = self.clock.1 >= Turn::Pull(client);
        let pull = self.later(self.now, Delay::NextPull { client, missed });
        self.alarm(Turn::Pull(client), pull);
    }

    pub(super) fn pull(&mut self, client: Client) {
        let seat = &self.seats[client.index()];
        let idle = seat.unsent.is_empty()
            && seat.mail.is_empty()
            && seat.pulled == self.stamp
            && !(seat.owes_pull || seat.owes_refresh || self.stalled);
        if !idle && self.reaches_server(client) {
            self.send(client);
            self.fetch(client);
        }
    }

    fn fetch(&mut self, client: Client) {
        let whole = self.seats[client.index()].owes_refresh;
        let site = Site::client(client, if whole { Step::Refresh } else { Step::Pull }, None);
        if self.trips(site) {
            self.seats[client.index()].owes_pull = true;
            return self.wake(client);
        }
        self.record(site, Status::Done, None);
        if self.stalled {
            self.work();
        }
        let at = self.later(self.now, Delay::PullTime);
        self.alarm(Turn::Screen(client), at);
        let pages = self
            .pages
            .iter()
            .map(|(section, page)| (*section, page.state.clone()))
            .collect();
        let seat = &mut self.seats[client.index()];
        (seat.pulled, seat.owes_pull, seat.owes_refresh) = (self.stamp, false, false);
        let mail = mem::take(&mut seat.mail);
        seat.deliveries.push_back(Delivery {
            at,
            pages,
            mail,
            whole,
        });
    }

    /// Ends the pushes and makes the displays that are due.
    pub(super) fn screen(&mut self, client: Client) {
        if !self.is_up(Actor::Client(client)) {
            return;
        }
        let (release, time, index) = (self.now, self.clock.0, client.index());
        while let Some((at, section)) = self.seats[index]
            .sending
            .pop_front_if(|(at, _)| self.moments[at.0].time <= time)
        {
            self.take_up(at);
            self.record(
                Site::client(client, Step::Push, section),
                Status::Done,
                None,
            );
            self.now = release;
        }
        while let Some(delivery) = self.seats[index]
            .deliveries
            .pop_front_if(|next| self.moments[next.at.0].time <= time)
        {
            self.take_up(delivery.at);
            for (section, State { stamp, data, root }) in delivery.pages {
                let first = self.facts.len();
                let is_new = self
                    .sights(client, section)
                    .last()
                    .is_none_or(|last| last.stamp < stamp);
                if self.seats[index].missed.remove(&section) || is_new || delivery.whole {
                    self.display(
                        client,
                        section,
                        Sight {
                            at: self.now,
                            stamp,
                            data,
                        },
                    );
                }
                // The pull may have been due for an earlier update.
                for fact in &mut self.facts[first..] {
                    fact.root = fact.root.max(root);
                }
            }
            for (section, text) in delivery.mail {
                let data = Arc::new(Data {
                    text: Some(text),
                    ..Data::default()
                });
                self.record(
                    Site::client(client, Step::DisplayMessage, section),
                    Status::Done,
                    Some(data),
                );
            }
            self.now = release;
        }
    }

    fn display(&mut self, client: Client, section: Section, sight: Sight) {
        let warns = sight.data.involves(client);
        let steps = [
            Some((Step::Check, Status::conflict(warns), None)),
            warns.then_some((Step::DisplayWarn, Status::Done, None)),
            Some((Step::Display, Status::Done, Some(Arc::clone(&sight.data)))),
        ];
        for (step, status, data) in steps.into_iter().flatten() {
            let site = Site::client(client, step, section);
            if self.trips(site) {
                let seat = &mut self.seats[client.index()];
                seat.missed.insert(section);
                seat.owes_pull = true;
                return self.wake(client);
            }
            self.record(site, status, data);
        }
        self.seats[client.index()]
            .history
            .entry(section)
            .or_default()
            .push(sight);
    }
}
