//! Asking git a question.

use mergelens_harness::process::{self, Limits};
use std::process::Command;

/// All that `git` prints, or its complaint.
pub(crate) fn output(git: &mut Command, input: &[u8]) -> anyhow::Result<Vec<u8>> {
    let finished = process::run(
        git,
        input,
        &Limits {
            output: usize::MAX,
            ..Limits::default()
        },
    )?;
    anyhow::ensure!(
        finished.exit.success(),
        "git says: {}",
        finished.stderr.text().trim()
    );
    Ok(finished.stdout.bytes)
}
