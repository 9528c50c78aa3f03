//! Coverage as an LCOV tracefile, in the records that every version of `genhtml` reads.

use mergelens_coverage_data::{FileCoverage, Run, Share};

/// A record for each file, with functions, branches and lines.
pub fn lcov(run: &Run) -> String {
    run.coverage().iter().map(record).collect()
}

fn record(file: &FileCoverage) -> String {
    // The format has no escapes, and a comma ends a function's name.
    let one_line = |text: &str| text.replace(char::is_control, " ");
    let name = |name| one_line(name).replace(',', ";");
    let totals = |tag, share: Share| format!("{tag}F:{}\n{tag}H:{}\n", share.total, share.covered);

    let mut text = format!("TN:\nSF:{}\n", one_line(file.path));
    let functions = || file.functions.iter();
    text.extend(functions().map(|it| format!("FN:{},{}\n", it.line, name(it.name))));
    text.extend(functions().map(|it| format!("FNDA:{},{}\n", it.tests, name(it.name))));
    text += &totals("FN", functions().map(|it| it.tests > 0).collect());
    for on_line in file
        .decisions
        .chunk_by(|a, b| a.decision.place == b.decision.place)
    {
        for (block, covered) in on_line.iter().enumerate() {
            for (branch, tests) in covered.branches.iter().enumerate() {
                let taken = match covered.branches {
                    [0, 0] => "-".to_owned(),
                    _ => tests.to_string(),
                };
                text += &format!(
                    "BRDA:{},{block},{branch},{taken}\n",
                    covered.decision.place.line
                );
            }
        }
    }
    text += &totals("BR", file.branch_share());
    text.extend(
        file.lines
            .iter()
            .map(|it| format!("DA:{},{}\n", it.line, it.tests)),
    );
    text + &totals("L", file.line_share()) + "end_of_record\n"
}
