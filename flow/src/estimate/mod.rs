//! A quick estimate of what a circuit costs: each distinct module is synthesised once, and the hierarchy added up.

use std::collections::BTreeMap;

use arbiloom_spec::{Error, Result};

use crate::Rtl;
use crate::synth::{Cost, Device};
use crate::tool::{Workspace, YOSYS};

/// About what [`crate::synth::cost`] gives, for Verilog that Arbiloom wrote: a module a file, children first.
pub fn cost(rtl: &Rtl, device: Device) -> Result<Cost> {
    let mut totals: BTreeMap<&str, Cost> = BTreeMap::new();
    for (file, text) in &rtl.files {
        let name = file.trim_end_matches(".v");
        let is_child = |child: &str| text.lines().any(|line| line.split_whitespace().next() == Some(child));
        let children = rtl.files.iter().filter(|(file, _)| is_child(file.trim_end_matches(".v")));
        let boxes = children.map(|(file, text)| (file.clone(), ports_only(text)));
        let part = Rtl { top: name.into(), files: boxes.chain([(file.clone(), text.clone())]).collect() };
        let total = cells(&part, device)?.into_iter().try_fold(Cost::default(), |sum, (cell, count)| {
            Ok::<_, Error>(
                sum.plus(count, totals.get(&*cell).map_or_else(|| Cost::of_cell(&cell), |&cost| Ok(cost))?),
            )
        })?;
        totals.insert(name, total);
    }
    totals.remove(&*rtl.top).ok_or_else(|| Error::new(format!("no file holds the module {}", rtl.top)))
}

fn ports_only(module: &str) -> String {
    let is_header = |line: &&str| matches!(line.split_whitespace().next(), Some("input" | "output"));
    let start = module.find("\nmodule ").unwrap_or(0);
    let head = module[start..].split_inclusive(';').next().unwrap_or_default();
    let ports: Vec<_> = module.lines().filter(is_header).collect();
    format!("(* blackbox *){head}\n{}\nendmodule\n", ports.join("\n"))
}

fn cells(part: &Rtl, device: Device) -> Result<BTreeMap<String, u64>> {
    let script = format!("{}\ntee -q -o cells.json stat -json\n", device.synthesis(&part.top));
    part.key("estimate").by(&YOSYS.find()?).and(&script).value(|| {
        let workspace = Workspace::new()?;
        workspace.yosys(&(part.write_for_yosys(&workspace)? + &script))?;
        Ok(Cost::cells_by_module(&workspace.read("cells.json")?)?.remove(&part.top).unwrap_or_default())
    })
}
