//! The command line: each verb's file parses, calls and prints.

mod cli;
mod cosim;
mod doctor;
mod generate;
mod output;
mod prove;
mod solve;
mod sweep;
mod switch;
mod synth;
mod train;
mod view;

use std::process::ExitCode;

use arbiloom_spec::Result;
use clap::{CommandFactory, Parser, Subcommand};

use cli::Verdict;

/// Generates FPGA schedulers for packet switches, checks them, and finds how many bits they need.
#[derive(Parser)]
#[command(version, after_help = cli::overview())]
struct Command {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    Generate(generate::Arguments),
    Solve(solve::Arguments),
    Train(train::Arguments),
    Cosim(cosim::Arguments),
    Synth(synth::Arguments),
    Sweep(sweep::Arguments),
    Switch(switch::Arguments),
    View(view::Arguments),
    Prove(prove::Arguments),
    Doctor(doctor::Arguments),
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  arbiloom completions bash > ~/.local/share/bash-completion/completions/arbiloom"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    match run(Command::parse().verb) {
        Ok(Verdict::Passed) => ExitCode::SUCCESS,
        Ok(Verdict::Failed) => ExitCode::from(1),
        Err(error) => {
            output::error(&error);
            ExitCode::from(2)
        }
    }
}

fn run(verb: Verb) -> Result<Verdict> {
    match verb {
        Verb::Generate(arguments) => generate::run(arguments),
        Verb::Solve(arguments) => solve::run(arguments),
        Verb::Train(arguments) => train::run(arguments),
        Verb::Cosim(arguments) => cosim::run(arguments),
        Verb::Synth(arguments) => synth::run(arguments),
        Verb::Sweep(arguments) => sweep::run(arguments),
        Verb::Switch(arguments) => switch::run(arguments),
        Verb::View(arguments) => view::run(arguments),
        Verb::Prove(arguments) => prove::run(arguments),
        Verb::Doctor(arguments) => doctor::run(arguments),
        Verb::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "arbiloom", &mut script);
            output::print(String::from_utf8_lossy(&script)).map(|()| Verdict::Passed)
        }
    }
}
