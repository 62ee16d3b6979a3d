//! `arbiloom solve`

use std::io::Write;
use std::path::PathBuf;

use arbiloom_sim::crossbar::{Answer, Assignment, Clocked, modelled};
use arbiloom_spec::crossbar::Crossbar;
use arbiloom_spec::{Error, Matrix, Problem, Result, Setting, file};
use itertools::{Itertools, iproduct};
use serde_json::json;

use crate::cli::{DesignArguments, Verdict};
use crate::output;

const NEURON_COLUMNS: &str = "iteration,phase,input,output,level,neuron";

/// Run one priority matrix through the model
#[derive(clap::Args)]
#[command(after_help = "Example:\n  arbiloom solve hopfield priorities.csv --set max_iterations=16")]
pub struct Arguments {
    #[command(flatten)]
    design: DesignArguments,
    /// A row for each input and a column for each output; it sets `ports`
    matrix: PathBuf,
    /// Draw the matrix, the neurons and the energy, as SVG
    #[arg(long, value_name = "FILE")]
    picture: Option<PathBuf>,
    /// Write every neuron's output at the start and after each iteration, as CSV
    #[arg(long, value_name = "FILE")]
    neurons: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    let matrix = Matrix::read(&arguments.matrix)?;
    let design = arguments.design.load()?;
    design.crossbar("solve")?;
    let design = design.with(&[Setting::new("ports", matrix.ports as i64)])?;
    let crossbar = design.crossbar("solve")?;
    let problem = matrix.problem(crossbar.shape.priority_bits)?;
    let reading = matrix.describe(&arguments.matrix);

    if let Some(path) = &arguments.neurons {
        file::Kind::Csv(NEURON_COLUMNS).write_with(path, |file| write_neurons(file, crossbar, &problem))?;
    }
    if let Some(path) = &arguments.picture {
        file::Kind::Picture.write(path, arbiloom_study::view::solve_picture(&design, &problem)?)?;
    }

    let answer = Clocked::new(crossbar).solve(&problem);
    let best = Assignment::new(matrix.ports).solve(&problem).clone();
    let is_optimal = answer.weight(&problem) == best.weight(&problem);
    if arguments.design.json {
        output::note(reading);
        let optimum = json!({
            "grants": best.grants,
            "cost": best.cost(&problem),
            "real_cost": real_cost(&matrix, &best),
            "weight": best.weight(&problem),
        });
        output::json(&json!({
            "grants": answer.grants,
            "cost": answer.cost(&problem),
            "real_cost": real_cost(&matrix, &answer),
            "proved": answer.proved,
            "iterations": answer.iterations,
            "clocks": answer.clocks,
            "weight": answer.weight(&problem),
            "optimal": is_optimal,
            "optimum": optimum,
        }))?;
        return Ok(Verdict::Passed);
    }

    let totals = [("core", &answer), ("exact optimum", &best)].map(|(name, answer)| {
        let figures = [answer.pairs().count() as u64, answer.cost(&problem), answer.weight(&problem)];
        let real_cost = real_cost(&matrix, answer).map(|cost| cost.to_string());
        [name.to_owned()]
            .into_iter()
            .chain(figures.map(|figure| figure.to_string()))
            .chain(real_cost)
            .collect()
    });
    let heading =
        ["", "grants", "cost", "weight"].into_iter().chain(matrix.largest_cost.map(|_| "real cost"));
    let heading: Vec<_> = heading.map(String::from).collect();
    let quality = match (answer.proved, is_optimal) {
        (true, _) => "Proved optimal",
        (false, true) => "Optimal, but not proved",
        (false, false) => "Not optimal",
    };
    output::print(format!(
        "{reading}\n\n{}\n\n{}\n\n{quality}, after {} iteration{} and {} clocks.",
        grid(&problem, &answer.grants),
        output::table([heading].into_iter().chain(totals)),
        answer.iterations,
        if answer.iterations == 1 { "" } else { "s" },
        answer.clocks,
    ))?;
    Ok(Verdict::Passed)
}

fn write_neurons(file: &mut dyn Write, crossbar: &Crossbar, problem: &Problem) -> Result<()> {
    let (ports, mut iteration) = (problem.shape.ports, 0);
    let mut written = writeln!(file, "{NEURON_COLUMNS}");
    let has_neurons = modelled(&crossbar.scheduler).watch_neurons(problem, &mut |neurons| {
        let phase = if neurons.is_searching { "search" } else { "network" };
        let mut rows = iproduct!(0..ports, 0..ports).zip(neurons.outputs);
        if written.is_ok() {
            written = rows.try_for_each(|((input, output), neuron)| {
                let level = problem.level(input, output).into_iter().format("");
                writeln!(file, "{iteration},{phase},{input},{output},{level},{neuron:?}")
            });
        }
        iteration += 1;
    });
    if !has_neurons {
        let message =
            format!("--neurons needs a neural network, and this core is {}", crossbar.scheduler.title());
        return Err(Error::new(message).help("try the design `hopfield` or `hopfield-paper`"));
    }
    Ok(written?)
}

/// The sum of the granted costs in the file's own unit, where they were scaled to levels.
fn real_cost(matrix: &Matrix, answer: &Answer) -> Option<f64> {
    let share: f64 =
        answer.pairs().filter_map(|(input, output)| matrix.cells[input * matrix.ports + output]).sum();
    // Scaling there and back leaves noise in the last digits.
    format!("{:.11e}", share * matrix.largest_cost?).parse().ok()
}

/// The levels, with each grant in brackets.
fn grid(problem: &Problem, grants: &[Option<u8>]) -> String {
    let ports = 0..problem.shape.ports;
    let cell = |input: usize, output: usize| {
        let level = problem.level(input, output).map_or("-".into(), |level| level.to_string());
        if grants[input] == Some(output as u8) { format!("[{level}]") } else { format!("{level} ") }
    };
    let heading =
        [String::new()].into_iter().chain(ports.clone().map(|output| format!("{output} "))).collect();
    let rows = ports.clone().map(|input| {
        [format!("input {input}")]
            .into_iter()
            .chain(ports.clone().map(|output| cell(input, output)))
            .collect::<Vec<_>>()
    });
    output::table([heading].into_iter().chain(rows))
}
