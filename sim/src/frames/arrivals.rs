//! The frames that come to each input. They are made as they are needed, so a backlog takes no memory.

use std::sync::Arc;

use arbiloom_spec::packet_switch::{MAX_FRAME_BYTES, PacketSwitch, Wire, Workload};
use arbiloom_spec::switch::{Packet, Traffic};
use arbiloom_spec::{Error, Result};
use rand::RngExt;

use super::pacer::Pacer;
use crate::random::{self, Random};
use crate::switch::{Mix, pick, running_chances};

#[derive(Debug, Clone, Copy)]
pub struct Arrival {
    pub clock: u64,
    pub bytes: u32,
    pub output: u8,
    pub class: u8,
}

impl Arrival {
    fn of(Packet { slot, bytes, output, class, .. }: Packet) -> Result<Self> {
        if bytes > u64::from(MAX_FRAME_BYTES) {
            return Err(Error::new(format!(
                "a frame has at most {MAX_FRAME_BYTES} bytes, and the trace has one of {bytes}"
            )));
        }
        Ok(Self { clock: slot, bytes: bytes as u32, output: output as u8, class: class as u8 })
    }
}

/// One input's frames, in order of time.
pub type Arrivals = Box<dyn Iterator<Item = Result<Arrival>> + Send>;

pub fn of_inputs(switch: &PacketSwitch, workload: &Workload, seed: u64) -> Result<Vec<Arrivals>> {
    let Traffic::Trace { trace, slot_time } = &workload.traffic else {
        return Ok(drawn(switch, workload, seed));
    };
    let cells = trace.port_cells();
    // Each input reads the file for itself, since one that is held up can fall any distance behind the others.
    let of_input = |input: usize| -> Result<Arrivals> {
        if cells.get(input).is_none_or(|&[sent, _]| sent == 0) {
            return Ok(Box::new(std::iter::empty()));
        }
        let own = trace
            .packets(*slot_time)?
            .filter(move |packet| !packet.as_ref().is_ok_and(|it| it.input != input));
        Ok(Box::new(own.map(|packet| Arrival::of(packet?))))
    };
    (0..switch.inputs).map(of_input).collect()
}

fn drawn(switch: &PacketSwitch, workload: &Workload, seed: u64) -> Vec<Arrivals> {
    let (wire, mix, lengths) =
        (workload.wire, Mix::new(&workload.classes), Arc::<[u32]>::from(workload.lengths.all()));
    let mean_ticks =
        lengths.iter().map(|&bytes| wire.frame_ticks(bytes) as f64).sum::<f64>() / lengths.len() as f64;
    let of_input = |(input, rates): (u64, &[f64])| -> Arrivals {
        let load: f64 = rates.iter().sum();
        if load == 0.0 {
            return Box::new(std::iter::empty());
        }
        let mut source = Bursts {
            // Apart from the streams of a sweep's trials, which count from 0.
            random: random::stream(seed, u64::MAX - input),
            outputs: running_chances(rates.iter().map(|rate| rate / load)).take(rates.len() - 1).collect(),
            mix: mix.clone(),
            lengths: lengths.clone(),
            wire,
            mean_gap: mix.mean_burst * mean_ticks * (load.recip() - 1.0).max(0.0),
            line: Pacer::default(),
            burst: None,
        };
        let gap = source.gap();
        source.line.pass(0, gap);
        Box::new(std::iter::repeat_with(move || Ok(source.draw())))
    };
    (0..)
        .zip(workload.traffic.rates_between(switch.inputs, switch.outputs).chunks(switch.outputs))
        .map(of_input)
        .collect()
}

/// Bursts of geometric length, each of one class to one output, with exponential gaps. A full load leaves no gap.
struct Bursts {
    random: Random,
    /// For each output but the last, the chance that a burst goes to it or an earlier one.
    outputs: Vec<u32>,
    mix: Mix,
    lengths: Arc<[u32]>,
    wire: Wire,
    /// In ticks.
    mean_gap: f64,
    line: Pacer,
    /// The output and class of a burst that goes on.
    burst: Option<(u8, u8)>,
}

impl Bursts {
    fn draw(&mut self) -> Arrival {
        let random = &mut self.random;
        let (output, class) =
            self.burst.unwrap_or_else(|| (pick(&self.outputs, random) as u8, self.mix.class(random)));
        let bytes = self.lengths[random.random_range(0..self.lengths.len() as u32) as usize];
        self.burst = self.mix.goes_on(class, random).then_some((output, class));
        let (clock, gap) = (self.line.free, if self.burst.is_some() { 0 } else { self.gap() });
        self.line.pass(clock, self.wire.frame_ticks(bytes) + gap);
        Arrival { clock, bytes, output, class }
    }

    fn gap(&mut self) -> u64 {
        /// Longer than any run, and far from overflow.
        const LONGEST: u64 = 1 << 60;
        if self.mean_gap == 0.0 {
            return 0;
        }
        ((-self.mean_gap * (1.0 - self.random.random::<f64>()).ln()) as u64).min(LONGEST)
    }
}
