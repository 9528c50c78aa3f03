//! The commands of `localize`, a module each.

mod changes;
mod isolate;
mod scenario;
mod shrink;

use crate::console::Console;
use crate::exit::Status;
use crate::flags::Printing;
use crate::start::Program;

/// Find the line that is wrong when tests fail
#[derive(clap::Parser)]
#[command(name = "localize", version)]
pub(crate) struct Localize {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    printing: Printing,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Find the smallest input that fails in the same way
    Shrink(shrink::Shrink),
    /// Find the closest pair of a passing and a failing input
    Isolate(isolate::Isolate),
    /// Find the hunks between two git revisions that cause a failure
    Changes(changes::Changes),
    /// Generate, run and draw timed scenarios for collaborative editors
    Scenario(scenario::Scenario),
}

impl Program for Localize {
    fn printing(&self) -> &Printing {
        &self.printing
    }

    fn run(self, console: &Console) -> anyhow::Result<Status> {
        match self.command {
            Command::Shrink(command) => command.run(console),
            Command::Isolate(command) => command.run(console),
            Command::Changes(command) => command.run(console),
            Command::Scenario(command) => command.run(console),
        }
    }
}
