//! Where things go in a time-line: across by time, and up or down so that labels do not meet.

use mergelens_scenario::Time;

/// The least room between two instants, which is what a rotated label needs.
const LEAST_GAP: f64 = 15.0;
/// The most room for a time in which nothing happens.
const MOST_GAP: f64 = 110.0;
/// The room for one window.
const WINDOW: f64 = 62.0;

/// Maps time to x. Faults hang on single milliseconds while scenarios last for seconds or hours,
/// so the scale is not linear: short gaps are stretched and long ones cut.
pub(super) struct Axis {
    pub(super) stops: Vec<(Time, f64)>,
}

impl Axis {
    pub(super) fn new(mut times: Vec<Time>, window: Time, left: f64) -> Self {
        times.push(0);
        times.sort_unstable();
        times.dedup();
        let mut stops = vec![(0, left)];
        let mut x = left;
        for pair in times.windows(2) {
            let windows = (pair[1] - pair[0]) as f64 / window as f64;
            x += (WINDOW * windows.min(windows.cbrt())).clamp(LEAST_GAP, MOST_GAP);
            stops.push((pair[1], x.round()));
        }
        Self { stops }
    }

    pub(super) fn x(&self, time: Time) -> f64 {
        let next = self.stops.partition_point(|(stop, _)| *stop <= time);
        let (from, left) = self.stops[next - 1];
        self.stops.get(next).map_or(left, |(to, right)| {
            (left + (right - left) * (time - from) as f64 / (to - from) as f64).round()
        })
    }

    pub(super) fn right(&self) -> f64 {
        self.x(Time::MAX)
    }

    /// The places of something that recurs, wherever they are far enough apart to tell.
    pub(super) fn recurring(&self, first: Time, interval: Time) -> impl Iterator<Item = f64> {
        let roomy = self.stops.windows(2).filter(move |pair| {
            (pair[1].1 - pair[0].1) * interval as f64 >= 6.0 * (pair[1].0 - pair[0].0) as f64
        });
        roomy.flat_map(move |pair| {
            let start = first + pair[0].0.saturating_sub(first).next_multiple_of(interval);
            (start..pair[1].0)
                .step_by(interval as usize)
                .map(|time| self.x(time))
        })
    }
}

/// Puts things that come from left to right in the first row that has room.
#[derive(Default)]
pub(super) struct Rows(Vec<f64>);

impl Rows {
    pub(super) fn place(&mut self, left: f64, right: f64) -> usize {
        let row = self
            .0
            .iter()
            .position(|end| *end + 6.0 <= left)
            .unwrap_or(self.0.len());
        self.0.resize(self.0.len().max(row + 1), right);
        self.0[row] = right;
        row
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }
}

/// About how wide `text` is at 11 px, erring on the wide side.
pub(super) fn text_width(text: &str) -> f64 {
    text.chars()
        .map(|c| if c < '\u{1100}' { 6.6 } else { 11.5 })
        .sum()
}
