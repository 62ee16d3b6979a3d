//! From the cells that Yosys counts to LUTs, flip-flops, RAMs and DSPs.

use std::collections::BTreeMap;

use arbiloom_spec::{Error, Result};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cost {
    /// Every LUT, those inside carry cells and LUT RAM included.
    pub luts: u64,
    pub ffs: u64,
    /// Blocks of 18 kbit; on iCE40, of 4 kbit.
    pub brams: u64,
    pub dsps: u64,
}

#[derive(Deserialize)]
struct Statistics {
    modules: BTreeMap<String, ModuleStatistics>,
}

#[derive(Deserialize)]
struct ModuleStatistics {
    num_cells_by_type: BTreeMap<String, u64>,
}

impl Cost {
    /// The cost of module `top` in the output of Yosys's `stat -json`.
    pub fn from_statistics(json: &[u8], top: &str) -> Result<Self> {
        Self::cells_by_module(json)?
            .remove(top)
            .ok_or_else(|| Error::new(format!("yosys counted no module {top}")))?
            .into_iter()
            .try_fold(Self::default(), |sum, (cell, count)| Ok(sum.plus(count, Self::of_cell(&cell)?)))
    }

    /// For each module in the output of `stat -json`, how many cells it has of each type.
    pub fn cells_by_module(json: &[u8]) -> Result<BTreeMap<String, BTreeMap<String, u64>>> {
        let statistics: Statistics = serde_json::from_slice(json)
            .map_err(|error| Error::new(error).context("cannot read yosys's statistics"))?;
        let modules = statistics.modules.into_iter();
        Ok(modules
            .map(|(name, module)| (name.trim_start_matches('\\').into(), module.num_cells_by_type))
            .collect())
    }

    /// A cell that is not known is an error, not a cost of nothing.
    pub fn of_cell(cell: &str) -> Result<Self> {
        let is = |prefixes: &[&str]| prefixes.iter().any(|prefix| cell.starts_with(prefix));
        let (luts, ffs, brams, dsps) = match cell {
            "CCU2C" | "RAM32X1D" | "RAM64X1D" | "RAM128X1S" => (2, 0, 0, 0),
            "RAM32M" | "RAM64M" | "RAM128X1D" | "RAM256X1S" => (4, 0, 0, 0),
            // Four LUTs hold the bits, and two more become the write port.
            "TRELLIS_DPR16X4" => (6, 0, 0, 0),
            "RAMB36E1" => (0, 0, 2, 0),
            _ if is(&["LUT", "SB_LUT4", "INV", "SRL", "RAM32X1S", "RAM64X1S"]) => (1, 0, 0, 0),
            _ if is(&["TRELLIS_FF", "SB_DFF", "FD"]) => (0, 1, 0, 0),
            _ if is(&["DP16KD", "PDPW16KD", "SB_RAM40_4K", "RAMB18E1"]) => (0, 0, 1, 0),
            _ if is(&["MULT18X18D", "SB_MAC16", "DSP48E1"]) => (0, 0, 0, 1),
            _ if is(&["PFUMX", "L6MUX21", "SB_CARRY", "CARRY4", "MUXF", "GND", "VCC", "$scopeinfo"]) => {
                (0, 0, 0, 0)
            }
            _ => return Err(Error::new(format!("yosys used a cell whose cost is not known: {cell}"))),
        };
        Ok(Self { luts, ffs, brams, dsps })
    }

    /// This and `count` of `other`.
    pub fn plus(self, count: u64, other: Self) -> Self {
        Self {
            luts: self.luts + count * other.luts,
            ffs: self.ffs + count * other.ffs,
            brams: self.brams + count * other.brams,
            dsps: self.dsps + count * other.dsps,
        }
    }

    /// Each count with its name.
    pub fn counts(self) -> [(&'static str, u64); 4] {
        [("LUTs", self.luts), ("flip-flops", self.ffs), ("block RAMs", self.brams), ("DSPs", self.dsps)]
    }
}
