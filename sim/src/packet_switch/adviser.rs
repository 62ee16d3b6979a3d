//! The guide: it samples the queues a row a clock, and its answer counts once it has all come back.

use arbiloom_spec::Problem;
use arbiloom_spec::guided::Guide;
use arbiloom_spec::packet_switch::{MAX_PORTS, PacketSwitch};
use arbiloom_spec::switch::Mapping;

use super::queues::{Queue, QueueSet};
use super::requests::Matrix;
use crate::crossbar::{self, Answer, Solver};
use crate::matching::solve_one;
use crate::rivals::members;
use crate::switch::map_levels;

/// From sampling a row to offering it to the guide.
const LEVEL_CLOCKS: u32 = 2;

pub struct Adviser {
    solver: Box<dyn Solver>,
    /// The seed, until the guide has been reset with it.
    seed: Option<u64>,
    mapping: Mapping,
    class_bits: usize,
    adapter_clocks: u32,
    period: u32,
    clock: u32,
    problem: Problem,
    answer: Answer,
    /// The clock of the period after the answer's last row.
    due: u32,
}

impl Adviser {
    pub fn new(spec: &PacketSwitch, guide: &Guide, period: u32) -> Self {
        Self {
            solver: crossbar::solver(&guide.0),
            seed: Some(spec.seed),
            mapping: spec.mapping(guide),
            class_bits: spec.dest_bits() - spec.output_bits(),
            adapter_clocks: guide.0.adapter_clocks(),
            period,
            clock: 0,
            problem: Problem::empty(guide.0.shape),
            answer: Answer::idle(guide.0.shape.ports),
            due: u32::MAX,
        }
    }

    /// One clock. `contending` gives the outputs that an input contends for, and `length` the pages at one of them.
    #[inline(always)]
    pub fn tick(
        &mut self,
        wanted: QueueSet,
        contending: impl FnOnce(usize) -> u32,
        length: impl Fn(usize, usize) -> u32,
        pairs: &mut Matrix,
    ) {
        let (ports, row) = (self.problem.shape.ports, self.clock as usize);
        if self.clock == self.due {
            let grants = pairs.iter_mut().zip(&self.answer.grants);
            grants.for_each(|(pair, grant)| *pair = grant.map_or(0, |output| 1 << output));
        }
        if row < ports {
            let contending = contending(row);
            let waits = |output: usize| contending >> output & 1 == 1;
            let mut counts = [0; MAX_PORTS];
            members(contending.into()).for_each(|output| counts[output] = length(row, output));
            let levels = &mut self.problem.levels[row * ports..][..ports];
            map_levels(&self.mapping, &counts, &[0; MAX_PORTS], levels);
            for (output, level) in levels.iter_mut().enumerate() {
                let class = || Queue::first(wanted, output).class() << self.mapping.shape.priority_bits;
                *level = if waits(output) { (class() | *level) >> self.class_bits } else { Problem::EMPTY };
            }
        }
        if row == ports - 1 {
            self.answer = solve_one(&mut *self.solver, &self.problem, self.seed.take());
            self.due = LEVEL_CLOCKS + self.adapter_clocks + self.answer.clocks + ports as u32;
        }
        self.clock = if self.clock + 1 == self.period { 0 } else { self.clock + 1 };
    }
}
