//! The commands of `localize`, a module each.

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
enum Command {}

impl Program for Localize {
    fn printing(&self) -> &Printing {
        &self.printing
    }

    fn run(self, console: &Console) -> anyhow::Result<Status> {
        let _ = console;
        match self.command {}
    }
}
