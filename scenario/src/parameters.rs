//! The delays and the policy of one scenario.

use crate::words::{Choice, Client, Resolution, StaleEdit, Time};

/// The longest delay, and the longest time between pulls: one day.
pub(crate) const MAX_DELAY: Time = 86_400_000;

/// What the server does for each pair of choices by the global and the pending author.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Policy([[Resolution; 3]; 3]);

impl Default for Policy {
    fn default() -> Self {
        use Resolution::{Delete, Keep, Promote, Swap};
        // Down: the global author pends, accepts, rejects. Across: the pending author does.
        Self([
            [Keep, Delete, Swap],
            [Swap, Keep, Promote],
            [Delete, Delete, Keep],
        ])
    }
}

impl Policy {
    /// The nine rows.
    pub fn rows(&self) -> impl Iterator<Item = ([Choice; 2], Resolution)> {
        let pairs = Choice::ALL
            .iter()
            .flat_map(|global| Choice::ALL.iter().map(|pending| [*global, *pending]));
        pairs.map(|pair| (pair, self.get(pair)))
    }

    /// The rows that differ from the default policy.
    pub(crate) fn replaced(&self) -> impl Iterator<Item = ([Choice; 2], Resolution)> {
        self.rows()
            .filter(|(pair, resolution)| Self::default().get(*pair) != *resolution)
    }

    pub(crate) fn get(&self, [global, pending]: [Choice; 2]) -> Resolution {
        self.0[global as usize][pending as usize]
    }

    pub(crate) fn set(&mut self, pair: [Choice; 2], resolution: Resolution) -> Result<(), String> {
        if pair == [Choice::Pend; 2] && resolution == Resolution::Swap {
            return Err(
                "pend and pend cannot swap: a swap leaves the conflict open without flags, \
                        so the server would swap for ever"
                    .to_owned(),
            );
        }
        self.0[pair[0] as usize][pair[1] as usize] = resolution;
        Ok(())
    }
}

/// The delays and rules that all clients share.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rules {
    /// How long a client takes to send a push.
    pub push_time: Time,
    /// How long the network takes to carry it.
    pub transfer_time: Time,
    /// How long the server takes to apply it.
    pub processing_time: Time,
    /// From a pull to the display.
    pub pull_time: Time,
    /// The rule for stale edits.
    pub stale_edit: StaleEdit,
    /// How conflicts are settled.
    pub policy: Policy,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            push_time: 20,
            transfer_time: 50,
            processing_time: 30,
            pull_time: 40,
            stale_edit: StaleEdit::Overwrite,
            policy: Policy::default(),
        }
    }
}

impl Rules {
    /// From a push to the server's update.
    pub fn window(&self) -> Time {
        self.push_time + self.transfer_time + self.processing_time
    }

    pub(crate) fn check_window(&self) -> Result<(), String> {
        if self.window() == 0 {
            return Err(
                "the push, transfer and processing times are all 0, so an update would not \
                        come after its push; make one of them at least 1"
                    .to_owned(),
            );
        }
        Ok(())
    }
}

/// Pulls each second, unless the settings say otherwise.
pub(crate) const DEFAULT_PULL_RATE: f64 = 2.0;

pub(crate) fn check_rate(rate: f64) -> Result<(), String> {
    if rate.is_finite() && rate > 0.0 && interval(rate) <= MAX_DELAY {
        return Ok(());
    }
    Err(format!(
        "a pull rate of {rate} a second is impossible: a client must pull at least once a day, and a finite number of times"
    ))
}

/// The time between pulls at `rate` pulls a second.
pub(crate) fn interval(rate: f64) -> Time {
    ((1000.0 / rate).round() as Time).max(1)
}

/// Everything about a scenario but its events.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Parameters {
    pub(crate) rules: Rules,
    /// One for each client.
    pub(crate) pull_rates: Vec<f64>,
    /// The time of each client's first pull. Without them, the phases are *open*.
    pub(crate) pull_phases: Option<Vec<Time>>,
}

impl Parameters {
    pub(crate) fn clients(&self) -> impl Iterator<Item = Client> + Clone + use<> {
        (1..=self.pull_rates.len() as u8).map(Client)
    }

    pub(crate) fn interval(&self, client: Client) -> Time {
        interval(self.pull_rates[client.index()])
    }

    pub(crate) fn slowest(&self) -> Client {
        self.clients()
            .max_by_key(|client| self.interval(*client))
            .expect("a scenario has a client")
    }

    pub(crate) fn has_one_rate(&self) -> bool {
        self.pull_rates
            .iter()
            .all(|rate| *rate == self.pull_rates[0])
    }

    pub(crate) fn is_open(&self) -> bool {
        self.pull_phases.is_none()
    }

    /// The earliest and the latest time for the first pull of `client` at or after `from`.
    pub(crate) fn next_pull(&self, client: Client, from: Time) -> (Time, Time) {
        let interval = self.interval(client);
        let Some(phases) = &self.pull_phases else {
            return (from, from + interval);
        };
        let phase = phases[client.index()];
        let pull = if from <= phase {
            phase
        } else {
            from + (interval - (from - phase) % interval) % interval
        };
        (pull, pull)
    }
}
