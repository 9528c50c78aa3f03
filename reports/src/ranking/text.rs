//! A ranking for the terminal: the answer first, then what it rests on.

use super::Ranking;
use crate::source::{changed_lines, excerpt};
use crate::terminal::{
    BAD, FAINT, GOOD, NOTABLE, STRONG, clipped, counted, folded, indented, number, some_of, styled,
    table, width, wrapped,
};
use mergelens_coverage_data::Outcome;
use mergelens_localize::{Group, Suspect};
use unicode_width::UnicodeWidthStr;

/// How many entries the table has by default, and how many of them are shown in their source.
pub(super) const ROWS: usize = 10;
const IN_SOURCE: usize = 3;
/// How many failures or groups are named before "and N more".
const NAMED: usize = 5;

impl Ranking<'_> {
    /// The whole report.
    pub fn text(&self) -> String {
        let mut parts = vec![self.counts()];
        if let Some((first, others)) = self.groups.split_first() {
            parts.extend([
                self.lead(first),
                self.causes(first),
                self.suspects(first, IN_SOURCE),
                self.fix(first),
                self.table(first),
                self.failures(first),
            ]);
            parts.extend(first.advice.as_deref().map(|advice| wrapped(advice, "")));
            parts.extend(others.iter().take(NAMED).map(|group| self.brief(group)));
        }
        parts.push(self.footer());
        parts.retain(|part| !part.is_empty());
        parts.join("\n")
    }

    /// One line with the tests' outcomes.
    pub fn counts(&self) -> String {
        let failed = self.run.count(Outcome::Failed);
        let lead = match failed {
            0 => styled(GOOD.bold(), "No test failed"),
            _ => styled(BAD.bold(), format!("{} failed", counted(failed, "test"))),
        };
        let others = [
            (Outcome::Passed, "passed"),
            (Outcome::Inconclusive, "inconclusive"),
            (Outcome::Ignored, "ignored"),
            (Outcome::Flaky, "flaky"),
            (Outcome::NotRun, "not run"),
        ];
        let others = others.map(|(outcome, word)| (self.run.count(outcome), word));
        let others = others
            .iter()
            .filter(|(count, word)| *count > 0 || *word == "passed");
        format!(
            "{lead}; {}.\n",
            others
                .map(|(count, word)| format!("{} {word}", number(*count)))
                .collect::<Vec<_>>()
                .join(", ")
        )
    }

    /// A group's first `count` entries in their source, each with its reason.
    pub fn suspects(&self, group: &Group, count: usize) -> String {
        let suspect = |entry: &Suspect| {
            let place = entry.place.as_ref()?;
            let code = excerpt(self.run.source(&place.file)?, place.line);
            let function = entry
                .function
                .as_deref()
                .filter(|name| !name.is_empty())
                .map(|name| format!(" in {name}"))
                .unwrap_or_default();
            let heading = format!(
                "{} {}",
                rank(group, entry),
                clipped(&place.to_string(), usize::MAX)
            );
            let function = clipped(&function, width().saturating_sub(heading.width()).max(12));
            Some(format!(
                "{}{function}\n{code}{}",
                styled(NOTABLE, heading),
                wrapped(entry.reason.as_deref()?, "     ")
            ))
        };
        let suspects = group
            .ranking
            .iter()
            .filter(|entry| entry.is_suspected())
            .take(count.min(self.limit(ROWS)));
        suspects.filter_map(suspect).collect::<Vec<_>>().join("\n")
    }

    /// A group's likeliest fix, if it has one.
    fn fix(&self, group: &Group) -> String {
        let Some((fix, text)) = group
            .fixes
            .first()
            .and_then(|fix| Some((fix, self.run.source(&fix.edit.place.file)?)))
        else {
            return String::new();
        };
        let passing = match fix.passing_reach {
            0 => "no passing test runs this line".to_owned(),
            1 => "the one passing test that runs this line still passes".to_owned(),
            all => format!(
                "all {} that run this line still pass",
                counted(all, "passing test")
            ),
        };
        let others = if group.fixes.len() > 1 {
            format!(" (1 of {})", group.fixes.len())
        } else {
            String::new()
        };
        let checked = wrapped(
            &format!("fixes {}; {passing}", counted(fix.fixed, "failing test")),
            "     ",
        );
        let place = clipped(&fix.edit.place.to_string(), usize::MAX);
        format!(
            "{}{others} at {place}\n{}{checked}",
            styled(STRONG, "Possible fix"),
            changed_lines(&fix.edit, text)
        )
    }

    fn table(&self, group: &Group) -> String {
        let shown = group
            .ranking
            .iter()
            .filter(|entry| entry.is_suspected() || self.top.is_some())
            .take(self.limit(ROWS));
        let room = width().saturating_sub(
            36 + shown
                .clone()
                .map(|entry| entry.name.width())
                .max()
                .unwrap_or(0),
        );
        let digits = digits(&Vec::from_iter(shown.clone()));
        let row = |entry: &Suspect| {
            let detail = match (&entry.place, &entry.function) {
                (Some(place), _)
                    if self.run.origin.is_some() && entry.name != place.to_string() =>
                {
                    place.to_string()
                }
                (_, function) => function
                    .clone()
                    .filter(|_| self.run.origin.is_some())
                    .unwrap_or_default(),
            };
            let cells = [
                format!("{:.digits$}", entry.score),
                number(entry.ef),
                number(entry.ep),
                clipped(&entry.name, usize::MAX),
                clipped(&detail, room.max(8)),
            ];
            std::iter::once(rank(group, entry)).chain(cells).collect()
        };
        let rows: Vec<Vec<String>> = shown.map(row).collect();
        let Some(last) = rows.len().checked_sub(1).map(|last| &group.ranking[last]) else {
            return String::new();
        };
        let more = match group.ranking[rows.len()..]
            .iter()
            .take_while(|entry| entry.rank == last.rank)
            .count()
        {
            0 => String::new(),
            tied => {
                styled(
                    FAINT,
                    format!("  and {} more tied at rank {}", number(tied), last.rank),
                ) + "\n"
            }
        };
        table(
            &[">rank", ">score", ">failed", ">passed", "where", ""],
            rows,
        ) + &more
    }

    /// What a group's failures are: their smallest example, or else the first few with their messages.
    pub fn failures(&self, group: &Group) -> String {
        let heading = format!(
            "{}: {}",
            styled(STRONG, clipped(&group.signature, 56)),
            counted(group.tests.len(), "failure")
        );
        if let Some(example) = self.run.examples.get(&group.signature) {
            return format!(
                "{heading}; the smallest, from {}:\n{}",
                clipped(&example.test, 30),
                indented(&example.explanation, "  ", 40)
            );
        }
        let mut text = heading + "\n";
        for (position, &id) in group.tests.iter().take(NAMED).enumerate() {
            let test = self.run.test(id);
            text += &format!("  {}\n", styled(BAD, clipped(&test.name, width() - 2)));
            let message = test.failure.as_ref().map_or("", |failure| &failure.message);
            // The first line may be an assertion, whose end says what was checked.
            let (head, rest) = message.split_once('\n').unwrap_or((message, ""));
            text += &folded(head, "    ", 3);
            // Where there is room for three lines, none is spent on a rule or a blank.
            let has_words = |line: &&str| line.contains(char::is_alphanumeric);
            let brief = || Vec::from_iter(rest.lines().filter(has_words)).join("\n");
            text += &match position {
                0 => indented(rest, "    ", 15),
                _ => indented(&brief(), "    ", 3),
            };
            if let Some((_, place, passed @ 1..)) = group.failed_parts.iter().find(|it| it.0 == id)
            {
                let parts = counted(*passed, "other part");
                let note =
                    format!("It failed at {place}; what ran for {parts} of it counts as passing.");
                text += &wrapped(&note, "    ");
            }
        }
        if group.tests.len() > NAMED {
            text += &format!("  and {} more\n", number(group.tests.len() - NAMED));
        }
        text
    }

    fn brief(&self, group: &Group) -> String {
        let top = group
            .ranking
            .iter()
            .filter(|entry| entry.is_suspected())
            .take(3)
            .map(|entry| format!("{} {}", rank(group, entry), entry.name));
        self.failures(group)
            + &wrapped(
                &format!("suspects: {}", top.collect::<Vec<_>>().join(", ")),
                "  ",
            )
    }

    fn footer(&self) -> String {
        let run = self.run;
        let mut lines: Vec<String> = Vec::new();
        let flaky: Vec<_> = run
            .tests
            .iter()
            .filter(|test| test.outcome == Outcome::Flaky)
            .map(|test| test.name.as_str())
            .collect();
        lines.extend(
            (!flaky.is_empty()).then(|| format!("Flaky, and left out: {}.", some_of(&flaky))),
        );
        if run.origin.as_ref().is_some_and(|origin| origin.interrupted) {
            lines.push(
                "The run was interrupted; this rests on the tests that had finished.".to_owned(),
            );
        } else if run.evidence.cut {
            lines.push("The budget ran out before all the evidence was in.".to_owned());
        } else if let Some(untried @ 1..) = self.groups.first().map(|it| it.untried_mutants) {
            let tried = run.evidence.mutants.len();
            lines.push(format!(
                "Trials were cut: {} of {} were tried, the likeliest first.",
                number(tried),
                counted(tried + untried, "mutant")
            ));
        }
        lines.extend(self.compared());
        if !run.skipped.is_empty() && !self.groups.is_empty() {
            lines.push(format!(
                "Not probed, so not ranked: {}. `--format json` lists them.",
                counted(run.skipped.len(), "place")
            ));
        }
        if self.groups.len() > NAMED + 1 {
            lines.push(format!(
                "Not shown: {}. `--format json` has all.",
                counted(self.groups.len() - NAMED - 1, "further group")
            ));
        }
        match self.groups.get(1) {
            Some(next) => lines.push(format!(
                "Next: localize rank --group '{}'",
                next.signature.replace('\'', r"'\''")
            )),
            None if run.origin.is_none() => {}
            None if self.groups.is_empty() => {
                lines.push("Next: `mutate` shows which faults these tests would miss.".to_owned())
            }
            None => lines.push("Next: localize rank --level function, or --top 30".to_owned()),
        }
        lines.iter().map(|line| wrapped(line, "")).collect()
    }
}

/// How many decimals it takes for only the scores of a tie to print alike.
pub(super) fn digits(entries: &[&Suspect]) -> usize {
    let tells_apart = |digits: &usize| {
        let shown = |entry: &Suspect| format!("{:.digits$}", entry.score);
        (entries.windows(2))
            .all(|pair| pair[0].rank == pair[1].rank || shown(pair[0]) != shown(pair[1]))
    };
    (3..12).find(tells_apart).unwrap_or(12)
}

/// `3.`, or `3=` inside a tie.
pub(super) fn rank(group: &Group, entry: &Suspect) -> String {
    let tied = group
        .ranking
        .get(entry.rank)
        .is_some_and(|next| next.rank == entry.rank);
    format!("{}{}", entry.rank, if tied { '=' } else { '.' })
}
