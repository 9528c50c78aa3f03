//! Chooses the failure to slice, and finds the lines that it runs.

use super::program::Program;
use super::{Lines, run, slots};
use crate::engine::baseline::{Recipe, Record};
use crate::engine::localization::with_probes;
use crate::engine::{Engine, Job, evidence, self_check};
use anyhow::{Context, bail, ensure};
use mergelens_coverage_data::Spectrum;
use mergelens_harness::{Flavor, SourceFile, Trial};
use mergelens_instrument::Source;
use mergelens_reports::terminal::some_of;
use rayon::prelude::*;
use std::collections::{BTreeMap, HashSet};

/// The test to slice, its limits, and the lines that it runs.
pub(super) fn failing_test(engine: &Engine, text: &str) -> anyhow::Result<(String, Job, Lines)> {
    let planner = |file: &SourceFile, source: &Source| with_probes(engine, file, source);
    let mut code = Recipe {
        flavor: Flavor::Coverage,
        optimize: false,
        planner: &planner,
    }
    .rewrite(engine, &[]);
    let bench = engine.build(&mut code, None)?;
    let mut named: Vec<_> = engine
        .tests
        .listed()
        .into_iter()
        .filter_map(|test| Some((test.name, test.index?)))
        .collect();
    let has_exact = named.iter().any(|(name, _)| name == text);
    named.retain(|(name, _)| {
        if has_exact {
            name == text
        } else {
            name.contains(text)
        }
    });
    ensure!(!named.is_empty(), "no test has `{text}` in its name");

    let bar = engine.console.progress("Testing", Some(named.len() as u64));
    let failures_among = |tests: &[(String, usize)]| {
        let mut runner = bench.runner(Trial {
            alone: engine.serial,
            ..Trial::default()
        })?;
        let mut failures = Vec::new();
        for (name, test) in tests {
            let ran = runner.run_one((*test).into())?;
            failures.extend(
                ran.failed()
                    .then(|| (ran.hung, ran.steps, name.clone(), *test)),
            );
            bar.inc(1);
        }
        anyhow::Ok(failures)
    };
    let batches = named.par_chunks(named.len().div_ceil(4 * rayon::current_num_threads()));
    let mut failures = batches
        .map(failures_among)
        .collect::<anyhow::Result<Vec<_>>>()?
        .concat();
    drop(bar);
    failures.sort();
    let names = |names: Vec<&String>| some_of(&names.into_iter().cloned().collect::<Vec<_>>());
    let (hung, _, name, test) = failures.first().cloned().with_context(|| {
        format!(
            "there is no failure to slice: no test fails among {}",
            names(named.iter().map(|(name, _)| name).collect())
        )
    })?;
    if hung {
        bail!(
            "`{name}` hangs, and switching statements off makes other hangs that look the same; `localize run` ranks it"
        );
    }
    if failures.len() > 1 {
        let others = names(failures[1..].iter().map(|(_, _, name, _)| name).collect());
        engine.console.note(format!(
            "slicing the shortest failure, `{name}`; --failing chooses another: {others}"
        ));
    }

    let ran = run(&*bench, test.into(), &[])?;
    let alive = Program::new(&code, &BTreeMap::new()).alive(&slots(&ran), &HashSet::new());
    let files = code
        .files()
        .iter()
        .zip(alive)
        .filter(|(_, alive)| !alive.lines.is_empty());
    let lines: Lines = files
        .map(|(file, alive)| (file.source.path.clone(), alive.lines))
        .collect();
    ensure!(
        !lines.is_empty(),
        "`{name}` fails without running any of the project's code"
    );
    let mut records = BTreeMap::from([(test, Record::new(ran, Spectrum::default().intern([])))]);
    if engine.tests.are_the_projects()
        && !self_check::on_plain_build(engine, &mut records)?.is_empty()
    {
        bail!(
            "`{name}` fails only with our probes in the build, so there is no failure of the project's to slice"
        );
    }
    Ok((
        name,
        evidence::Allowance::new(&records).job(test, &records[&test]),
        lines,
    ))
}
