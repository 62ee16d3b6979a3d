//! What a prover reads: the core inside any bus wrapper, with the contract watching its ports.

use arbiloom_hdl::Circuit;
use arbiloom_hdl::rtl::{BIT, Builder, Claim, FORMAL_MACRO, Module, Value, VerilogFile};
use arbiloom_spec::Design;
use itertools::Itertools;

use crate::Rtl;

/// Selects the registers that anything but the rising edge of `clk` loads. A prover steps all registers
/// together, so it would prove things of another circuit.
pub const STRAY_REGISTERS: &str =
    "t:$*dff* t:$*latch* %u t:$sr %u t:$mem_v2 %u r:CLK_POLARITY>0 w:clk %co1:+[CLK] %i %d";

pub struct Harness {
    pub rtl: Rtl,
    /// The module inside any bus wrapper.
    pub core: String,
    /// The contract's first.
    pub properties: Vec<Property>,
}

pub struct Property {
    pub name: String,
    pub claim: Claim,
    /// Whether the core states it of its own insides, and not the contract of its ports.
    pub is_inner: bool,
}

impl Harness {
    /// `given` stands in for the generated Verilog.
    pub fn new(design: &Design, circuit: &Circuit, given: Option<&Rtl>) -> Self {
        let mut rtl = given.cloned().unwrap_or_else(|| Rtl::of(circuit));
        rtl.top = top(design);
        let contract = files(design, circuit);
        rtl.files.extend(contract.iter().map(|file| (format!("{}.v", file.module), file.text.clone())));
        let files =
            contract.iter().map(|file| (file, false)).chain(circuit.files.iter().map(|file| (file, true)));
        let properties = files.flat_map(|(file, is_inner)| {
            file.properties.iter().map(move |(claim, name)| Property {
                name: name.clone(),
                claim: *claim,
                is_inner,
            })
        });
        Self {
            rtl,
            core: core_name(design, circuit).into(),
            properties: properties.unique_by(|property| property.name.clone()).collect(),
        }
    }
}

/// The Verilog that proofs add to a core's, each text after its file's name.
pub fn sources(design: &Design, circuit: &Circuit) -> Vec<(String, String)> {
    files(design, circuit).into_iter().map(|file| (format!("{}.v", file.module), file.text)).collect()
}

/// Any contract, and then the top module.
fn files(design: &Design, circuit: &Circuit) -> Vec<VerilogFile> {
    let (name, ports) = (&design.name, design.core.ports());
    let core = Module::external(core_name(design, circuit), &ports);
    let contract = arbiloom_hdl::hardware(&design.core).contract();

    let doc = "The core for a prover: its first clock is a reset, and every input is free.";
    let mut m = Builder::with_ports("proof", doc, &ports);
    let (_, reset) = first_reset(&mut m);
    for (name, module) in [("core", core)].into_iter().chain(contract.map(|module| ("contract", module))) {
        let instance = m.instance(name, &module);
        if module.has_port("rst") {
            m.connect(&instance, "rst", &reset);
        }
        m.connect_by_name(&instance);
    }
    // Modules are named after the top one, so this stands in for the design while they are printed.
    let mut whole = Builder::with_ports("whole", "", &ports);
    let proof = whole.instance("proof", &m.finish());
    whole.connect_by_name(&proof);
    whole.finish().verilog(name).into_iter().dropping_back(1).collect()
}

/// Whether this is the first clock, and a reset that is high on it.
pub fn first_reset(m: &mut Builder) -> (Value, Value) {
    let first = m.register("is_first_clock", BIT);
    m.next(&first).initially(1).otherwise(0);
    let reset = m.reset() | &first;
    (first, m.wire("forced_reset", reset))
}

/// The Yosys script in a generated folder, which writes the problem for `yosys-smtbmc`.
pub fn script(design: &Design, circuit: &Circuit) -> String {
    let rtl = circuit.files.iter().map(|file| format!("rtl/{}.v", file.module));
    let formal = sources(design, circuit).into_iter().map(|(file, _)| format!("formal/{file}"));
    let clocks = format!("select -assert-none {STRAY_REGISTERS}");
    preparation(rtl.chain(formal), &top(design), &clocks)
        + &format!("write_smt2 -wires {}.smt2\n", design.name)
}

/// The Yosys commands that leave one flat module of plain flip-flops and logic, with its properties.
/// The command `clocks` runs while each register still has its own.
pub fn preparation(paths: impl IntoIterator<Item = String>, top: &str, clocks: &str) -> String {
    let read = |path: String| {
        format!(
            "read_verilog -formal {}-D{FORMAL_MACRO} {path}\n",
            if path.ends_with(".sv") { "-sv " } else { "" }
        )
    };
    let reads = paths.into_iter().map(read).join("");
    // Yosys 0.23 would merge properties that come out alike, and lose their names.
    // An unknown value is whatever the prover likes, not whatever suits the optimiser.
    format!(
        "{reads}setattr -set keep 1 t:$assert t:$cover\n\
         prep -flatten -top {top}\nmemory_map\nopt_clean\n{clocks}\nasync2sync\nopt -keepdc -fast\n\
         setundef -undriven -anyseq\ndffunmap\n"
    )
}

fn core_name<'a>(design: &Design, circuit: &'a Circuit) -> &'a str {
    let top = circuit.files.last().expect("a circuit has a top module");
    // A wrapper places its core first.
    if design.bus.is_absent() { &top.module } else { &top.children[0].0 }
}

fn top(design: &Design) -> String {
    format!("{}_proof", design.name)
}
