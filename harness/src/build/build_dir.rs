//! Lays out what one build needs on disk: the wrapper's settings, the plans and the overlay.

use super::{Flavor, Rewritten, RewrittenFile};
use crate::sys::RealPath;
use crate::tree::{EditId, overlay};
use crate::wrapper::{self, Config, Plans};
use crate::{Error, Sandbox, paths};
use camino::Utf8PathBuf;
use std::collections::BTreeMap;

/// Where and how one flavor is built.
pub(super) struct BuildDir<'w> {
    pub(super) sandbox: &'w Sandbox,
    pub(super) flavor: Flavor,
    pub(super) folder: Utf8PathBuf,
    pub(super) config: Config,
    pub(super) slots: u32,
}

impl<'w> BuildDir<'w> {
    pub(super) fn new<T: Send>(rewritten: &Rewritten<'w, T>) -> BuildDir<'w> {
        let Rewritten {
            sandbox,
            flavor,
            optimize,
            ..
        } = *rewritten;
        let project = &sandbox.project;
        let next = sandbox.toolchain.workspace_wrapper.clone();
        let backtraces = matches!(flavor, Flavor::Plain | Flavor::Coverage);
        // Cargo tracks the wrapper's path and nothing else about it, so the path holds all that matters.
        let toolchain = format!("{} {}", sandbox.toolchain.version, wrapper::source_hash());
        let name = format!(
            "{flavor:?}-{}",
            &paths::short_hash(format!(
                "{toolchain} {optimize} {next:?} {} {backtraces}",
                sandbox.prefix
            ))[..8]
        )
        .to_lowercase();
        let copy_base = sandbox.in_copy(&project.base);
        let inside = |file: &&RewrittenFile<T>| {
            paths::normalize(&project.root.join(&file.source.path)).starts_with(&project.base)
        };
        let config = Config {
            overlay_base: copy_base.with_file_name(format!("{}{name}", overlay::PREFIX)),
            copy_base,
            root: paths::relative(&project.root, &project.base),
            first_slots: rewritten
                .files
                .iter()
                .filter(inside)
                .map(|file| (file.source.path.clone(), file.first_slot))
                .collect(),
            runtimes: sandbox
                .folder
                .join("runtime")
                .join(paths::short_hash(toolchain)),
            map_variable: sandbox.map_variable(),
            map_links: sandbox.map_links(),
            next,
            members: (project.packages.iter())
                .map(|package| sandbox.in_copy(package.folder()))
                .collect(),
            triple: sandbox.toolchain.triple.clone(),
            outer: sandbox.toolchain.wrapper.clone(),
            prefix: sandbox.prefix.clone(),
            path_variables: sandbox.path_variables(),
            rustdoc: sandbox.toolchain.rustdoc.clone(),
            edited: rewritten.given().map(|(path, _)| path.clone()).collect(),
            original: flavor == Flavor::Plain,
            temporary: sandbox.target.join("tmp"),
            plain: rewritten.planner.is_none(),
            optimize,
            backtraces,
            incremental: flavor != Flavor::Evidence,
            expect_errors: matches!(flavor, Flavor::Evidence | Flavor::Mutation)
                || rewritten.files.iter().any(|it| it.plan.has_mutations()),
        };
        BuildDir {
            sandbox,
            flavor,
            folder: sandbox.folder.join("builds").join(name),
            config,
            slots: rewritten.slots(),
        }
    }
}

impl<'w, T: Send> Rewritten<'w, T> {
    /// The texts that come from no plan of this build.
    fn given(&self) -> impl Iterator<Item = &(Utf8PathBuf, String)> {
        let project = &self.sandbox.project;
        let is_inside = |path: &Utf8PathBuf| {
            paths::normalize(&project.root.join(path)).starts_with(&project.base)
        };
        (self.edit.iter()).chain(self.probed.0.iter().filter(move |it| is_inside(&it.0)))
    }

    /// Writes the wrapper's settings, the plans and the overlay.
    pub(super) fn prepare(&self) -> Result<BuildDir<'w>, Error> {
        let build_dir = BuildDir::new(self);
        let BuildDir { folder, config, .. } = &build_dir;
        paths::create_folder(folder)?;
        paths::save(Config::path(folder), config)?;
        self.sandbox.copy_lock_file()?;
        paths::name_program(
            &self.sandbox.helper.program()?,
            folder.as_ref(),
            &wrapper::LINKS,
        )?;

        let planned = || {
            self.files
                .iter()
                .filter(|file| config.first_slots.contains_key(&file.source.path))
        };
        let hash = |file: &RewrittenFile<T>| {
            blake3::hash(&postcard::to_stdvec(&file.plan).unwrap_or_default()).to_string()
        };
        let hashes: Vec<_> = planned().map(hash).collect();
        let everything = paths::short_hash(format!("{} {hashes:?}", self.sandbox.fingerprint()));
        // Kept plans remember which edits failed last time, so that an unchanged project builds nothing.
        let plans = Plans::new(folder, config);
        plans.keep_if(&format!("{:?}", self.sandbox.project.selection.build_flags))?;
        for (file, own) in planned().zip(&hashes) {
            // Whether a probe compiles seldom depends on another file. Whether a mutant does, often.
            let key = match self.flavor == Flavor::Coverage && !file.plan.has_mutations() {
                true => own,
                false => &everything,
            };
            plans.keep_one_if(&file.source.path, key)?;
        }
        let project = &self.sandbox.project;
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
            self.given()
                .map(|(path, text)| (config.overlaid(path).into(), Some(text.clone()))),
        );
        let edit = (self.edit.as_ref()).map(|(path, text)| EditId::new(path, text));
        let is_other_edit = self.sandbox.lock_copy()?.switch_to(edit)?;
        // An earlier run may have built this very edit, and what its build scripts wrote is gone.
        if let Some((path, _)) = self.edit.as_ref().filter(|_| is_other_edit)
            && let Ok(real) = config.overlaid(path).real_path()
            && real.starts_with(&config.overlay_base)
        {
            paths::remove(real)?;
        }
        if overlay::write(
            config.copy_base.as_std_path(),
            config.overlay_base.as_std_path(),
            &texts,
        )? || !Config::epoch(folder).exists()
        {
            paths::replace(Config::epoch(folder), "")?;
        }
        Ok(build_dir)
    }
}
