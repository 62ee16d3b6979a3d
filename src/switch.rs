//! `arbiloom switch`

use arbiloom_spec::Result;

use crate::cli::{DesignArguments, Verdict};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    design: DesignArguments,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    arguments.design.load()?;
    todo!()
}
