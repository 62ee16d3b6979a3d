//! `arbiloom train`

mod map;
mod report;

use std::path::{Path, PathBuf};

use arbiloom_sim::sarsa::Race;
use arbiloom_spec::sarsa::{Sarsa, Traffic};
use arbiloom_spec::{Result, Setting, file};
use arbiloom_study::view::Training;

use crate::cli::{DesignArguments, Verdict};
use crate::output;
use report::Report;

/// The slots between two moves of the progress bar.
const STRETCH: u64 = 1 << 16;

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

    if let Traffic::Trace(trace) = &sarsa.traffic
        && let Some(headings) = &trace.headings
    {
        output::note(format!("note: from class 1 down, the classes are the trace's columns {headings:?}"));
    }
    let race = writing(arguments.save.as_deref(), || {
        let race = writing(arguments.picture.as_deref(), || {
            let progress = output::progress("slots", sarsa.slots);
            if arguments.picture.is_none() {
                return Ok((train(sarsa, |slots| progress.inc(slots)), String::new()));
            }
            let training = Training::run(sarsa, |slots| progress.inc(slots));
            Ok((training.race().clone(), training.picture(&design.name)))
        })?;
        let table = sarsa.saved_table(&design.name, race.learner().table());
        Ok((race, table))
    })?;
    let report = output::waiting("judging the policy", || Report::of(&design.name, sarsa, &race));
    if arguments.design.json { output::json(&report) } else { output::print(report.text(sarsa)) }?;
    Ok(Verdict::Passed)
}

fn train(sarsa: &Sarsa, progress: impl Fn(u64)) -> Race {
    let mut race = Race::new(sarsa, 0);
    for done in (0..sarsa.slots).step_by(STRETCH as usize) {
        let slots = STRETCH.min(sarsa.slots - done);
        race.run(slots);
        progress(slots);
    }
    race
}

/// Saves the text that `work` makes, if there is a path. The file is opened first, so that a long run
/// is not lost to a bad path.
fn writing<T>(path: Option<&Path>, work: impl FnOnce() -> Result<(T, String)>) -> Result<T> {
    let Some(path) = path else { return Ok(work()?.0) };
    file::write_with(path, |file| {
        let (result, text) = work()?;
        file.write_all(text.as_bytes())?;
        Ok(result)
    })
}
