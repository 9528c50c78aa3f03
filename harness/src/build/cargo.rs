//! Runs cargo on the mirror and reads what it says.

use super::{Flavor, Site};
use crate::process::{self, Exit, LimitWhen, Limits};
use crate::{Error, paths, project, wrapper};
use camino::Utf8PathBuf;
use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{Artifact, Message};
use std::process::Command;
use std::time::Duration;

/// What a run of cargo that got through its build left behind.
#[derive(Default)]
pub(super) struct Report {
    pub(super) artifacts: Vec<Artifact>,
    /// What was printed after the build: rustdoc's results.
    pub(super) rest: String,
    pub(super) stderr: String,
}

impl Report {
    pub(super) fn files(&self) -> Vec<Utf8PathBuf> {
        self.artifacts
            .iter()
            .flat_map(|artifact| artifact.filenames.iter().cloned())
            .collect()
    }
}

impl Site<'_> {
    /// Where finished programs go, so that they never replace the user's.
    pub(super) fn out(&self) -> Utf8PathBuf {
        self.folder.join("out")
    }

    /// Cargo runs in the user's folder, for their config files and toolchain, on the mirror's manifest.
    /// It shares their build directory, so dependencies are not built again; members do not collide
    /// there, since the wrapper's path is part of their names.
    pub(super) fn cargo(&self, subcommand: &str) -> Command {
        let project = &self.workshop.project;
        let setting = |key: &str, path: &str| format!("--config={key}={}", toml::Value::from(path));
        let mut command = project::cargo(&project.folder);
        command
            .args([
                subcommand,
                "--message-format=json",
                "--manifest-path",
                self.workshop.mirrored(&project.manifest).as_str(),
            ])
            .args(["--target-dir", self.out().as_str()])
            .arg(setting("build.build-dir", project.build_dir.as_str()))
            .arg(setting(
                "build.rustc-workspace-wrapper",
                self.folder.join(wrapper::NAME).as_str(),
            ))
            .args(
                project
                    .selection
                    .target
                    .iter()
                    .map(|target| format!("--target={target}")),
            )
            .args(&project.selection.build_flags)
            .env_remove("RUSTC_WORKSPACE_WRAPPER")
            .env_remove("CARGO_TARGET_TMPDIR");
        command
    }

    /// Runs cargo, telling `progress` each thing that it starts on.
    pub(super) fn run(
        &self,
        command: &mut Command,
        progress: &dyn Fn(&str),
    ) -> Result<Report, Error> {
        let mut mirror = self.workshop.own_mirror()?;
        let mut watch = |stderr: &[u8]| {
            let line = stderr
                .trim_ascii_end()
                .rsplit(|&byte| byte == b'\n')
                .next()
                .unwrap_or_default();
            // Cargo indents what it is doing, and not its warnings.
            if line.starts_with(b" ") {
                progress(
                    String::from_utf8_lossy(line)
                        .split(" (")
                        .next()
                        .unwrap_or_default()
                        .trim(),
                );
            }
        };
        // A mutant in a `const fn` or a proc macro can make the compiler loop for ever.
        let (is_mutant, record) = (
            self.flavor == Flavor::Edited,
            self.workshop.folder.join("slowest-build"),
        );
        let slowest: Duration = paths::load(&record).unwrap_or_default();
        let limits = Limits {
            time: is_mutant.then(|| slowest * 5 + Duration::from_secs(20)),
            output: usize::MAX,
            ..Limits::default()
        };
        let finished = process::run_with(command, b"", &limits, LimitWhen::BeforeStart, &mut watch);
        mirror.adopt()?;
        let finished = finished?;
        if finished.exit == Exit::TimedOut {
            return Err(Error::BuildTimedOut);
        } else if !is_mutant && finished.elapsed > slowest {
            paths::save(record, &finished.elapsed)?;
        }

        let mut report = Report {
            stderr: self.workshop.unmirror(&finished.stderr.text()),
            ..Report::default()
        };
        let (mut errors, mut built) = (Vec::new(), None);
        let mut blames_code = report.stderr.contains("failed to run custom build command");
        for line in finished.stdout.text().lines() {
            match serde_json::from_str(line) {
                _ if built.is_some() => report.rest.extend([line, "\n"]),
                Ok(Message::CompilerArtifact(artifact)) => report.artifacts.push(artifact),
                Ok(Message::BuildFinished(end)) => built = Some(end.success),
                Ok(Message::CompilerMessage(said))
                    if matches!(
                        said.message.level,
                        DiagnosticLevel::Error | DiagnosticLevel::Ice
                    ) =>
                {
                    blames_code |= !said.message.spans.is_empty();
                    // A library and its unit tests report each error twice.
                    errors.extend(said.message.rendered.filter(|text| !errors.contains(text)));
                }
                _ => {}
            }
        }
        match built {
            Some(true) => Ok(report),
            // A full disk or a killed linker says nothing about a mutant.
            Some(false) if is_mutant && !blames_code => {
                Err(Error::Refused(errors.concat() + &report.complaint()))
            }
            Some(false) if !errors.is_empty() => Err(Error::Build(
                self.workshop.unmirror(errors.concat().trim_end()),
            )),
            Some(false) => Err(Error::Build(report.complaint())),
            None => Err(Error::Refused(report.complaint())),
        }
    }
}

impl Report {
    /// Cargo's own words, from its first error on.
    pub(super) fn complaint(&self) -> String {
        let from_error: Vec<_> = self
            .stderr
            .lines()
            .skip_while(|line| !line.starts_with("error"))
            .collect();
        if from_error.is_empty() {
            self.stderr.trim_end().to_owned()
        } else {
            from_error.join("\n")
        }
    }
}
