//! One build: the sources are rewritten into an overlay, and cargo compiles that through the wrapper.

mod adapter;
pub(crate) mod capture;
mod cargo;
mod doctests;
mod program;
mod tests;

use crate::error::Error;
use crate::sources::{Visited, Walk};
use crate::tree::overlay;
use crate::wrapper::{self, Config, Plans, Unit};
use crate::{SourceFile, Workshop, paths};
pub use adapter::{Call, CallKind};
use camino::{Utf8Path, Utf8PathBuf};
use mergelens_instrument::{ParseError, Plan, Source};
use std::collections::{BTreeMap, BTreeSet};
pub use tests::Wanted;

/// What a build is for. Each is kept apart, so that one never makes cargo redo another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavor {
    /// Probes.
    Coverage,
    /// Switches in the code that failing tests ran.
    Evidence,
    /// Switches everywhere.
    Mutation,
    /// The user's own code, with line tables for backtraces.
    Plain,
    /// The user's own code with one plain edit.
    Edited,
}

/// Gives a file's plan, with anything else that the caller wants to keep; or none to leave it as it is.
type Planner<'w, T> = Box<dyn Fn(&SourceFile, &Source) -> Option<(Plan, T)> + Sync + 'w>;

/// The project's sources with a plan for each, ready to build.
pub struct Rewritten<'w, T> {
    workshop: &'w Workshop,
    flavor: Flavor,
    optimize: bool,
    /// None for a plain build.
    planner: Option<Planner<'w, T>>,
    edit: Option<(Utf8PathBuf, String)>,
    walk: Walk<'w>,
    files: Vec<RewrittenFile<T>>,
    unparsed: Vec<(SourceFile, ParseError)>,
    /// The units of the builds so far.
    units: Vec<Unit>,
}

/// A file that has a plan.
pub struct RewrittenFile<T> {
    /// The file.
    pub source: SourceFile,
    /// Its plan; after a build, without the edits that did not compile.
    pub plan: Plan,
    /// What to add to the plan's slot numbers.
    pub first_slot: u32,
    /// What the planner kept.
    pub extra: T,
}

/// The settings under which a file was compiled: one set for each crate that read it.
pub struct Compiled<'a>(Vec<&'a [String]>);

/// Whether a `cfg` name, with its value if it has one, is set.
pub type IsSet<'a> = &'a dyn Fn(&str, Option<&str>) -> bool;

impl Compiled<'_> {
    /// Whether `check` holds under any of the sets. Never, for a file that no crate read.
    pub fn under_any(&self, check: impl Fn(IsSet) -> bool) -> bool {
        self.0.iter().any(|set| {
            check(&|name, value| {
                set.contains(
                    &value.map_or_else(|| name.to_owned(), |value| format!("{name}=\"{value}\"")),
                )
            })
        })
    }
}

impl Workshop {
    /// Parses the sources and has `planner` plan each one's edits. With `optimize`, the workspace's own
    /// crates are optimized even in a debug profile, their checks kept.
    pub fn rewrite<'w, T: Send>(
        &'w self,
        flavor: Flavor,
        optimize: bool,
        planner: impl Fn(&SourceFile, &Source) -> Option<(Plan, T)> + Sync + 'w,
    ) -> Rewritten<'w, T> {
        let mut rewritten = Rewritten::new(self, flavor, optimize);
        rewritten.planner = Some(Box::new(planner));
        rewritten.plan();
        rewritten
    }

    /// The sources as they are, or with one file's text replaced.
    pub fn plain<T: Send>(
        &self,
        edit: Option<(&Utf8Path, String)>,
        optimize: bool,
    ) -> Rewritten<'_, T> {
        let flavor = if edit.is_some() {
            Flavor::Edited
        } else {
            Flavor::Plain
        };
        Rewritten {
            edit: edit.map(|(path, text)| (path.to_owned(), text)),
            ..Rewritten::new(self, flavor, optimize)
        }
    }

    /// Where we remember the files that only the compiler could name, to spare later runs a second build.
    fn unannounced_list(&self) -> Utf8PathBuf {
        self.folder.join("unannounced")
    }

    pub(crate) fn map_variable(&self) -> String {
        format!(
            "MERGELENS_MAP_{}",
            &paths::short_hash(self.folder.as_str())[..8]
        )
    }
}

impl<'w, T: Send> Rewritten<'w, T> {
    fn new(workshop: &'w Workshop, flavor: Flavor, optimize: bool) -> Self {
        let walk = Walk::new(
            &workshop.project,
            &workshop.mirrored(&workshop.project.root),
        );
        Rewritten {
            workshop,
            flavor,
            optimize,
            planner: None,
            edit: None,
            walk,
            files: Vec::new(),
            unparsed: Vec::new(),
            units: Vec::new(),
        }
    }

    /// The files that have plans, in the order of their paths.
    pub fn files(&self) -> &[RewrittenFile<T>] {
        &self.files
    }

    /// How a file was compiled with its edits in the builds so far.
    pub fn compiled(&self, path: &Utf8Path) -> Compiled<'_> {
        let readers = self
            .units
            .iter()
            .filter(|unit| unit.files.iter().any(|file| file == path));
        Compiled(
            readers
                .map(|unit| unit.cfg.as_deref().unwrap_or_default())
                .collect(),
        )
    }

    /// Files other than test code that got no edits though they might have: path, line and reason.
    pub fn left_as_they_are(&self) -> Vec<(Utf8PathBuf, u32, String)> {
        let was_read =
            |file: &SourceFile| !file.test_only && !self.compiled(&file.path).0.is_empty();
        let unparsed = self.unparsed.iter().filter(|(file, _)| was_read(file));
        let unparsed = unparsed.map(|(file, error)| {
            (
                file.path.clone(),
                error.line,
                format!("the file cannot be parsed: {}", error.message),
            )
        });
        let product = self.units.iter().filter(|unit| unit.product);
        let plain: BTreeSet<_> = product.flat_map(|unit| &unit.plain_files).collect();
        let reason = "the compiler reads this file by a path that cannot be redirected";
        unparsed
            .chain(
                plain
                    .into_iter()
                    .map(|path| (path.clone(), 1, reason.to_owned())),
            )
            .collect()
    }

    /// Reads and plans all sources afresh.
    fn plan(&mut self) {
        let (Some(planner), workshop) = (&self.planner, self.workshop) else {
            return;
        };
        self.walk = Walk::new(
            &workshop.project,
            &workshop.mirrored(&workshop.project.root),
        );
        let found = self.walk.follow_crate_roots(planner);
        self.files.clear();
        self.unparsed.clear();
        self.add(found);
        self.add_unannounced(paths::load(workshop.unannounced_list()).unwrap_or_default());
    }

    fn add(&mut self, found: Vec<Visited<Option<(Plan, T)>>>) {
        for (source, made) in found {
            match made {
                Ok(Some((plan, extra))) => self.files.push(RewrittenFile {
                    source,
                    plan,
                    first_slot: 0,
                    extra,
                }),
                Ok(None) => {}
                Err(error) => self.unparsed.push((source, error)),
            }
        }
        self.files.sort_by(|a, b| a.source.path.cmp(&b.source.path));
        // With room to grow, an edit to one file seldom renumbers, and so rebuilds, the others.
        let mut next = 0;
        for file in &mut self.files {
            file.first_slot = next;
            next += (file.plan.slots() + 1).next_multiple_of(128);
        }
    }

    /// Plans files that no `mod` item announces, such as those whose names come from macro arguments.
    /// Says whether any got a plan.
    fn add_unannounced(&mut self, mut files: Vec<Utf8PathBuf>) -> bool {
        let Some(planner) = &self.planner else {
            return false;
        };
        let project = &self.workshop.project;
        // A Rust file can also be read as text, and must then stay as it is.
        let is_data = |path: &Utf8Path| {
            let includes = self
                .files
                .iter()
                .flat_map(|file| file.source.text.split("include_").skip(1));
            includes
                .filter_map(|rest| rest.split(')').next())
                .any(|call| call.contains(path.file_name().unwrap_or_default()))
        };
        files.retain(|path| !self.walk.has_seen(path) && !is_data(path));
        let unread = |path: Utf8PathBuf| {
            let package = project.package_of(&path)?;
            Some(SourceFile::unread(
                path,
                project
                    .packages
                    .iter()
                    .position(|other| other.name == package.name)?,
                false,
            ))
        };
        let found = self
            .walk
            .follow(files.into_iter().filter_map(unread).collect(), planner);
        let before = self.files.len();
        self.add(found);
        self.files.len() > before
    }

    fn slots(&self) -> u32 {
        self.files
            .last()
            .map_or(0, |file| file.first_slot + file.plan.slots())
    }

    /// Runs `build`, which gives the files that cargo made, until every file that it reads is planned.
    fn settle<R>(
        &mut self,
        mut build: impl FnMut(&Site<'w>) -> Result<(R, Vec<Utf8PathBuf>), Error>,
    ) -> Result<R, Error> {
        let mut planned_again = false;
        loop {
            let site = self.lay_out()?;
            let plans = Plans::new(&site.folder, &site.config);
            // Edits may have been taken out for errors that were not theirs.
            let (result, made) = build(&site).or_else(|error| plans.keep_if("").and(Err(error)))?;
            // A build script may have rewritten a file that we had already read.
            let root = site.config.mirror_root();
            let is_stale = |file: &RewrittenFile<T>| {
                std::fs::read_to_string(root.join(&file.source.path))
                    .is_ok_and(|text| text != file.source.text)
            };
            if self.files.iter().any(is_stale) && !std::mem::replace(&mut planned_again, true) {
                self.plan();
                continue;
            }
            let units: Vec<_> = Unit::all(&site.folder)
                .into_iter()
                .filter(|unit| made.iter().any(|file| unit.made(file)))
                .collect();
            let read = units
                .iter()
                .filter(|unit| unit.product)
                .flat_map(|unit| &unit.files);
            let unannounced: Vec<_> = read
                .filter(|path| path.extension() == Some("rs") && !self.walk.has_seen(path))
                .cloned()
                .collect();
            if self.add_unannounced(unannounced.clone()) {
                let list = self.workshop.unannounced_list();
                paths::save(
                    &list,
                    &[
                        paths::load::<Vec<Utf8PathBuf>>(&list).unwrap_or_default(),
                        unannounced,
                    ]
                    .concat(),
                )?;
                continue;
            }
            for file in self
                .files
                .iter_mut()
                .filter(|file| site.config.first_slots.contains_key(&file.source.path))
            {
                file.plan = plans.load(&file.source.path)?;
            }
            self.units.extend(units);
            return Ok(result);
        }
    }

    /// Writes the wrapper's settings, the plans and the overlay.
    fn lay_out(&self) -> Result<Site<'w>, Error> {
        let site = Site::new(self);
        let Site { folder, config, .. } = &site;
        paths::create_folder(folder)?;
        paths::save(Config::path(folder), config)?;
        paths::link(own_program()?, folder.join(wrapper::NAME))?;

        let planned = || {
            self.files
                .iter()
                .filter(|file| config.first_slots.contains_key(&file.source.path))
        };
        let mut key = blake3::Hasher::new();
        key.update(
            format!(
                "{} {:?}",
                self.workshop.fingerprint(),
                self.workshop.project.selection.build_flags
            )
            .as_bytes(),
        );
        for file in planned() {
            key.update(file.source.path.as_str().as_bytes())
                .update(&postcard::to_stdvec(&file.plan).unwrap_or_default());
        }
        // Kept plans remember which edits failed last time, so that an unchanged project builds nothing.
        let plans = Plans::new(folder, config);
        plans.keep_if(&key.finalize().to_hex())?;
        let project = &self.workshop.project;
        let targets = project.packages.iter().flat_map(|package| &package.targets);
        let roots = targets
            .map(|target| paths::relative(&paths::normalize(&target.src_path), &project.root));
        let known = roots.chain(self.walk.seen().cloned());
        let mut texts: BTreeMap<_, _> = known
            .map(|path| (config.overlaid(&path).into(), None))
            .collect();
        for RewrittenFile {
            source,
            plan,
            first_slot,
            ..
        } in planned()
        {
            let text = match plans.load(&source.path) {
                Ok(kept) => kept.render(*first_slot),
                Err(_) => plans
                    .save(&source.path, plan)
                    .map(|()| plan.render(*first_slot))?,
            };
            texts.insert(config.overlaid(&source.path).into(), Some(text));
        }
        texts.extend(
            self.edit
                .iter()
                .map(|(path, text)| (config.overlaid(path).into(), Some(text.clone()))),
        );
        drop(self.workshop.own_mirror()?);
        if overlay::lay(
            config.mirror_base.as_std_path(),
            config.overlay_base.as_std_path(),
            &texts,
        )? || !Config::epoch(folder).exists()
        {
            paths::replace(Config::epoch(folder), "")?;
        }
        Ok(site)
    }
}

/// Where and how one flavor is built.
struct Site<'w> {
    workshop: &'w Workshop,
    flavor: Flavor,
    folder: Utf8PathBuf,
    config: Config,
    slots: u32,
}

impl<'w> Site<'w> {
    fn new<T: Send>(rewritten: &Rewritten<'w, T>) -> Site<'w> {
        let Rewritten {
            workshop,
            flavor,
            optimize,
            ..
        } = *rewritten;
        let project = &workshop.project;
        let next = workshop.toolchain.workspace_wrapper.clone();
        // Cargo tracks the wrapper's path and nothing else about it, so the path holds all that matters.
        let toolchain = format!("{} {}", workshop.toolchain.version, wrapper::source_hash());
        let name = format!(
            "{flavor:?}-{}",
            &paths::short_hash(format!("{toolchain} {optimize} {next:?}"))[..8]
        )
        .to_lowercase();
        let mirror_base = workshop.mirrored(&project.base);
        let inside = |file: &&RewrittenFile<T>| {
            paths::normalize(&project.root.join(&file.source.path)).starts_with(&project.base)
        };
        let config = Config {
            // Beside the mirror, so that `..` leads to the same places from both.
            overlay_base: mirror_base.with_file_name(format!(".mergelens-{name}")),
            mirror_base,
            root: paths::relative(&project.root, &project.base),
            first_slots: rewritten
                .files
                .iter()
                .filter(inside)
                .map(|file| (file.source.path.clone(), file.first_slot))
                .collect(),
            runtimes: workshop
                .folder
                .join("runtime")
                .join(paths::short_hash(toolchain)),
            map_variable: workshop.map_variable(),
            next,
            plain: rewritten.planner.is_none(),
            optimize,
            backtraces: flavor == Flavor::Plain,
            incremental: !matches!(flavor, Flavor::Evidence | Flavor::Mutation),
            expect_errors: matches!(flavor, Flavor::Evidence | Flavor::Mutation),
        };
        Site {
            workshop,
            flavor,
            folder: workshop.folder.join("builds").join(name),
            config,
            slots: rewritten.slots(),
        }
    }
}

fn own_program() -> Result<std::path::PathBuf, Error> {
    use crate::error::Trying;
    std::env::current_exe().to("find", "this program")
}
