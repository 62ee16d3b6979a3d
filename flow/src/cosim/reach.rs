//! How long a run must be to show what a core does.

use arbiloom_sim::{Bench, Frame, Pin};
use arbiloom_spec::{Design, Ports, Result};

/// The model looks this far ahead, and further by some of the core's slowest answers.
const HORIZON: u64 = 1 << 18;
const SLOWEST_ANSWERS: u64 = 4;

/// The handshakes on which a core gives out its answers. A switch has one for every port, or a bit of each.
pub(super) struct Outlet(Vec<[Pin; 2]>);

impl Outlet {
    pub fn of(ports: &Ports) -> Option<Self> {
        let channels = ports.outputs().filter_map(|port| port.name.strip_suffix("valid"));
        let channels = channels.filter(|channel| *channel == "out_" || channel.ends_with("_axis_t"));
        let handshake = |channel| {
            let ready = ports.find(&format!("{channel}ready"))?;
            Some([Pin::new(ports, &format!("{channel}valid")), Pin::new(ports, &ready.name)])
        };
        let handshakes: Vec<_> = channels.filter_map(handshake).collect();
        (!handshakes.is_empty()).then_some(Self(handshakes))
    }

    /// That of a core with no wrapper.
    pub fn valid(&self) -> Pin {
        self.0[0][0]
    }

    /// The beats that move on a clock, given each port's first word.
    pub fn beats(&self, word: impl Fn(Pin) -> u32) -> u64 {
        self.0.iter().map(|&[valid, ready]| u64::from((word(valid) & word(ready)).count_ones())).sum()
    }
}

/// Runs the model alone, and gives the clocks up to its first answer or, `with_parts`, up to the last of
/// its parts that it reaches at all.
pub fn clocks_to_reach(design: &Design, mut bench: Bench, with_parts: bool) -> Result<u64> {
    let horizon = HORIZON + SLOWEST_ANSWERS * u64::from(design.guaranteed_clocks().unwrap_or(0));
    let outlet = Outlet::of(&bench.ports);
    let gives =
        |frame: &Frame| outlet.as_ref().is_none_or(|outlet| outlet.beats(|pin| frame.words(pin)[0]) > 0);
    let (mut needed, mut fewest_unreached) = (0, usize::MAX);
    for clocks in 1..=horizon {
        // Outputs mean nothing on the first clock.
        if !gives(bench.clock()?) || clocks == 1 {
            continue;
        }
        let unreached = if with_parts { bench.model.parts().unreached().len() } else { 0 };
        if unreached < fewest_unreached {
            (needed, fewest_unreached) = (clocks, unreached);
        }
        if unreached == 0 {
            break;
        }
    }
    Ok(needed)
}
