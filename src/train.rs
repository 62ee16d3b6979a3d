//! `arbiloom train`

mod map;
mod report;

use std::path::{Path, PathBuf};

use arbiloom_sim::sarsa::{RuleComparison, TrainingReport};
use arbiloom_spec::file::Kind;
use arbiloom_spec::{Result, Setting};
use arbiloom_study::view::Training;

use crate::cli::{DesignArguments, Verdict};
use crate::output;

/// Learn a schedule in the model, beside the fixed rules on the same arrivals
#[derive(clap::Args)]
#[command(after_help = "Example:\n  arbiloom train batches --slots 1000000 --save batches.table")]
pub struct Arguments {
    #[command(flatten)]
    design: DesignArguments,
    /// The slots to run; the same as --set slots=N
    #[arg(long, value_name = "N")]
    slots: Option<String>,
    /// Start from a saved table; the same as --set table=FILE
    #[arg(long, value_name = "FILE")]
    load: Option<String>,
    /// Save the learned table
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Draw the run as SVG: loss curves, a snapshot of the buffers, and the policy
    #[arg(long, value_name = "FILE")]
    picture: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    let slots = arguments.slots.map(|slots| Setting::from_text("slots", &slots));
    let table = arguments.load.map(|path| Setting::new("table", path));
    let design = arguments.design.load()?;
    design.sarsa("train")?;
    let more: Vec<_> = slots.into_iter().chain(table).collect();
    let design = if more.is_empty() { design } else { design.with(&more)? };
    let sarsa = design.sarsa("train")?;

    let comparison = writing(Kind::Table, arguments.save.as_deref(), || {
        let comparison = writing(Kind::Picture, arguments.picture.as_deref(), || {
            let progress = output::progress("slots", sarsa.slots);
            if arguments.picture.is_none() {
                let mut comparison = RuleComparison::new(sarsa, 0);
                comparison.run_reporting(sarsa.slots, &|slots| progress.inc(slots));
                return Ok((comparison, String::new()));
            }
            let training = Training::run(sarsa, |slots| progress.inc(slots));
            Ok((training.comparison().clone(), training.picture(&design.name)))
        })?;
        let table = sarsa.saved_table(&design.name, comparison.learner().table());
        Ok((comparison, table))
    })?;
    let report =
        output::waiting("judging the policy", || TrainingReport::of(&design.name, sarsa, &comparison));
    if arguments.design.json {
        output::json(&report)
    } else {
        output::print(report::text(&report, sarsa, comparison.learner().table()))
    }?;
    Ok(Verdict::Passed)
}

/// Saves the text that `work` makes, if there is a path. The file is opened first, so that a long run
/// is not lost to a bad path.
fn writing<T>(kind: Kind, path: Option<&Path>, work: impl FnOnce() -> Result<(T, String)>) -> Result<T> {
    let Some(path) = path else { return Ok(work()?.0) };
    kind.write_with(path, |file| {
        let (result, text) = work()?;
        file.write_all(text.as_bytes())?;
        Ok(result)
    })
}
