//! What a circuit costs, without synthesising each of its many like modules again.

use arbiloom_hdl::rtl::Size;
use arbiloom_hdl::{Circuit, hardware};
use arbiloom_spec::{Design, Result, Setting};
use itertools::Itertools;

use crate::Rtl;
use crate::synth::{self, Cost, Device, Family};
use crate::tool::{Workspace, YOSYS};

/// The size of the first small core that shows what flattening does. Fewer ports are mostly control logic.
const REFERENCE_PORTS: i64 = 6;
/// Starting Yosys and reading its libraries takes about as long as synthesising so many bits of logic.
const START_BITS: usize = 1_000;

/// About what [`synth::cost`] gives for `design`, and never more slowly.
pub fn calibrated(design: &Design, device: Device) -> Result<Cost> {
    match references(design).filter(|references| is_quicker(design, references)) {
        Some(references) => scaled(design, references, device),
        None => synth::cost(&Rtl::of(&Circuit::of(design)?), device),
    }
}

/// The design's [`cost`], scaled by how far that is from full synthesis for these smaller designs. So it
/// follows the core, the device and Yosys's version, with no table of factors to go stale.
pub fn scaled(design: &Design, references: [Design; 2], device: Device) -> Result<Cost> {
    let sum = cost(&Rtl::of(&Circuit::of(design)?), device)?;
    let (mut full, mut summed) = (Cost::default(), Cost::default());
    for reference in references {
        let rtl = Rtl::of(&Circuit::of(&reference)?);
        (full, summed) = (full.plus(1, synth::cost(&rtl, device)?), summed.plus(1, cost(&rtl, device)?));
    }
    let scaled = |count: fn(Cost) -> u64| match count(summed) {
        0 => count(sum),
        whole => (count(sum) * count(full) + whole / 2) / whole,
    };
    let logic_cells = sum.logic_cells.map(|_| scaled(|cost| cost.logic_cells.unwrap_or(0)));
    Ok(Cost { luts: scaled(|cost| cost.luts), ffs: scaled(|cost| cost.ffs), logic_cells, ..sum })
}

/// A rough cost: each distinct module is synthesised once, and the hierarchy added up.
pub fn cost(rtl: &Rtl, device: Device) -> Result<Cost> {
    // Alone, every module has a critical path, and Yosys spends wide LUTs on it that the whole circuit
    // would not. One run serves all modules, since starting Yosys takes longer than mapping most of them.
    let narrow = if device.family == Family::Ice40 { "" } else { "-nowidelut" };
    let script = format!(
        "setattr -mod -set keep_hierarchy 1\n{} {narrow}\n{}",
        device.synthesis(&rtl.top),
        Cost::counting(device, &rtl.top)
    );
    rtl.key("estimate").by(&YOSYS.find()?).and(&script).value(|| {
        let workspace = Workspace::new()?;
        workspace.yosys(&(rtl.write_for_yosys(&workspace)? + &script))?;
        Cost::counted(&workspace, device, &rtl.top)
    })
}

/// Whether an estimate's five runs of Yosys are less work than one on the whole design, by more than this count's error.
fn is_quicker(design: &Design, references: &[Design; 2]) -> bool {
    let size = |design: &Design| hardware(&design.core).module().size();
    let calibration = references.iter().map(size).map(|size| size.flat + size.distinct + 2 * START_BITS);
    let Size { flat, distinct } = size(design);
    5 * (distinct + calibration.sum::<usize>()) < 4 * flat
}

/// The design at the first sizes from `REFERENCE_PORTS` up that its other keys allow, if they are smaller.
/// Two, because Yosys's count jumps by some percent from one size to the next.
fn references(design: &Design) -> Option<[Design; 2]> {
    let ports = design.value("ports")?.as_integer()?;
    let at = |ports| design.with_applicable(&[Setting::new("ports", ports)]).ok();
    (REFERENCE_PORTS..ports).filter_map(at).next_array()
}
