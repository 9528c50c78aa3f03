//! `localize slice`: the statements that a failure needs.

use mergelens_harness::process::interrupted;

use crate::console::Console;
use crate::engine::{Choice, Engine, slicing};
use crate::exit::Status;
use crate::flags::Format;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  localize slice --failing parses_dates")]
pub(crate) struct Slice {
    /// Slice a failing test whose name holds this text [default: the shortest failure]
    #[arg(long, value_name = "TEXT")]
    failing: Option<String>,
    /// How to print the result
    #[arg(long, default_value = "table", help_heading = "Printing")]
    format: Format,
    #[command(flatten)]
    pub(super) choice: Choice,
}

impl Slice {
    pub(crate) fn run(self, console: &Console) -> anyhow::Result<Status> {
        anyhow::ensure!(
            self.choice.shard.is_none(),
            "a slice is of one test, so it cannot be split with --shard"
        );
        self.choice.running.start_threads()?;
        let engine = Engine::open(self.choice.project()?, &self.choice, console)?;
        let slice = slicing::slice(
            &engine,
            self.failing.as_deref().unwrap_or_default(),
            self.choice.running.jobs(),
        )?;
        if slice.message.contains("assertion failed: ") {
            console.note("this assertion prints no values, so any wrong value counts as the same failure; `assert_eq!` gives a truer slice");
        }
        match self.format {
            Format::Table => console.print(&slice.text())?,
            Format::Json => console.print_raw(slice.json())?,
        }
        Ok(if interrupted() {
            Status::Interrupted
        } else {
            Status::Done
        })
    }
}
