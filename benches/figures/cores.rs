//! Latency, rate, area and quality of each crossbar core on its default settings.

use arbiloom_flow::synth::{self, Device};
use arbiloom_flow::{Rtl, estimate};
use arbiloom_hdl::Circuit;
use arbiloom_sim::crossbar::{self, Kind, Pins};
use arbiloom_sim::trials::{self, Observer, TrialPlan};
use arbiloom_sim::{Frame, random};
use arbiloom_spec::crossbar::Crossbar;
use arbiloom_spec::{Design, Problem, Result};

use crate::{heading, row};

const CORES: [(&str, &str); 6] = [
    ("hopfield", "hopfield"),
    ("hungarian, 3 bits", "hungarian"),
    ("projection", "hopfield-paper"),
    ("greedy", "greedy"),
    ("iSLIP", "islip"),
    ("wavefront", "wavefront"),
];
const TRIALS: u64 = 10_000;
const BACK_TO_BACK: u32 = 500;
/// Larger cores are only estimated: nextpnr is very slow on them.
const MOST_LUTS_ROUTED: u64 = 20_000;
const MOST_PORTS_ROUTED: usize = 16;

pub fn print() -> Result<()> {
    heading(&[
        "core",
        "ports",
        "LUTs",
        "flip-flops",
        "MHz",
        "mean clocks",
        "mean latency, ns",
        "most clocks",
        "guaranteed latency, ns",
        "million problems a second",
        "optimal",
        "excess cost",
    ]);
    for (ports, (name, source)) in itertools::iproduct!([4, 8, 16, 32], CORES) {
        eprintln!("{name}, {ports} ports");
        let design = Design::example(source, &format!("ports={ports}"));
        let core = design.crossbar("the table")?;
        let measures =
            trials::measure(std::slice::from_ref(&design), &TrialPlan::new(TRIALS), Observer::default())
                .remove(0)?;
        let [clocks, optimal, excess] = ["mean_clocks", "optimal", "excess_cost"].map(|name| {
            measures.iter().find(|measure| measure.name == name).and_then(|measure| measure.value).unwrap()
        });

        let circuit = Circuit::of(&design)?;
        let rtl = Rtl::of(&circuit);
        let (cost, mark, mhz) = match estimate::calibrated(&design, Device::DEFAULT)? {
            estimate if estimate.luts > MOST_LUTS_ROUTED || ports > MOST_PORTS_ROUTED => {
                (estimate, "≈ ", None)
            }
            _ => {
                let routing = synth::route(&rtl, &circuit.ports, Device::DEFAULT, design.seed)?;
                (routing.cost, "", routing.routed.ok().map(|routed| routed.fmax_mhz))
            }
        };
        let timed = |figure: &dyn Fn(f64) -> String| mhz.map_or("not routed".into(), figure);
        let ns = |clocks: f64| timed(&|mhz| format!("{:.0}", 1000.0 * clocks / mhz));
        row([
            name.into(),
            ports.to_string(),
            format!("{mark}{}", cost.luts),
            format!("{mark}{}", cost.ffs),
            timed(&|mhz| format!("{mhz:.1}")),
            format!("{clocks:.1}"),
            ns(clocks),
            core.guaranteed_clocks().to_string(),
            ns(core.guaranteed_clocks().into()),
            timed(&|mhz| format!("{:.2}", mhz / clocks_a_problem(core))),
            format!("{:.1}%", 100.0 * optimal),
            format!("{:.2}%", 100.0 * excess),
        ]);
    }
    Ok(())
}

/// With a problem always offered and an answer never kept waiting.
fn clocks_a_problem(core: &Crossbar) -> f64 {
    let (ports, mut model, mut problem) = (core.ports(), crossbar::model(core), Problem::empty(core.shape));
    let (pins, mut frame, mut random) =
        (Pins::new(&ports, core.shape), Frame::new(&ports), random::stream(1, 0));
    let (mut clocks, mut answers) = (0, 0);
    frame.set(pins.out_ready, true);
    while answers < BACK_TO_BACK {
        if clocks == 1 || pins.takes(&frame) {
            Kind::Uniform.draw(&mut problem, &mut random);
            pins.write_problem(&mut frame, 0, &problem);
        }
        frame.set(pins.rst, clocks == 0);
        frame.set(pins.in_valid, clocks > 0);
        model.settle(&mut frame);
        model.tick(&frame);
        (clocks, answers) = (clocks + 1, answers + u32::from(pins.gives(&frame)));
    }
    f64::from(clocks - 1) / f64::from(answers)
}
