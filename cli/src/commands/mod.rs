//! The commands of `localize`, a module each.

mod changes;
mod isolate;
mod merge;
mod scenario;
mod shrink;

use crate::console::Console;
use crate::exit::Status;
use crate::flags::Printing;
use crate::start::Program;
use clap::CommandFactory;
use std::ffi::OsString;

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
    /// Merge two versions of a file that started from a common base
    Merge(merge::Merge),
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

    fn starts_processes(&self) -> bool {
        !matches!(self.command, Command::Merge(_))
    }

    /// Status 1 from `merge` would tell its caller that there is a result with conflicts.
    fn usage_status(arguments: &[OsString]) -> Status {
        let names = |word: &&OsString| Self::command().find_subcommand(word).is_some();
        match arguments.iter().skip(1).find(names) {
            Some(command) if command == "merge" => merge::TROUBLE,
            _ => Status::BadInput,
        }
    }

    fn run(self, console: &Console) -> anyhow::Result<Status> {
        match self.command {
            Command::Merge(command) => command.run(console),
            Command::Shrink(command) => command.run(console),
            Command::Isolate(command) => command.run(console),
            Command::Changes(command) => command.run(console),
            Command::Scenario(command) => command.run(console),
        }
    }
}
