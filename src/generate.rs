//! `arbiloom generate`

use std::path::PathBuf;

use arbiloom_hdl::Circuit;
use arbiloom_spec::{Result, file};

use crate::cli::{DesignArguments, Verdict};

/// Write the core as Verilog
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    design: DesignArguments,
    #[arg(long, value_name = "DIR", default_value = "out")]
    out: PathBuf,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    for verilog in Circuit::of(&arguments.design.load()?)?.files {
        file::write(&arguments.out.join("rtl").join(verilog.module + ".v"), verilog.text)?;
    }
    Ok(Verdict::Passed)
}
