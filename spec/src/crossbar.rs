//! What every crossbar core has in common.

use crate::annealed::Annealed;
use crate::projection::Projection;
use crate::rivals::Rival;
use crate::switch::Mapping;
use crate::{Keys, Port, Ports, Result};

pub const CORES: [&str; 4] = ["hopfield", "islip", "wavefront", "greedy"];
pub const MAX_PORTS: usize = 64;
pub const MAX_PRIORITY_BITS: usize = 20;
/// The width of `out_iterations`.
pub const ITERATION_BITS: usize = 16;

#[derive(Debug, Clone)]
pub struct Crossbar {
    pub shape: Shape,
    pub input: Input,
    pub scheduler: Scheduler,
    /// The circuit in front that turns queue state into priorities, if there is one.
    pub mapping: Option<Mapping>,
}

/// The size of a problem.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    pub ports: usize,
    pub priority_bits: usize,
}

/// How much of a problem, and of an answer, one beat carries.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Input {
    Matrix,
    Rows,
}

#[derive(Debug, Clone)]
pub enum Scheduler {
    Annealed(Annealed),
    Projection(Projection),
    Rival(Rival),
}

impl Crossbar {
    pub(crate) fn read(keys: &mut Keys, core: &str, seed: u64) -> Result<Self> {
        let shape = Shape {
            ports: keys.integer("ports", 2..=MAX_PORTS, 8)?,
            priority_bits: keys.integer("priority_bits", 1..=MAX_PRIORITY_BITS, 8)?,
        };
        let scheduler = if core != "hopfield" {
            Scheduler::Rival(Rival::read(keys, core, shape)?)
        } else if keys.choice("network", &[("annealed", true), ("projection", false)])? {
            Scheduler::Annealed(Annealed::read(keys, shape, seed)?)
        } else {
            Scheduler::Projection(Projection::read(keys, shape, seed)?)
        };
        let usual = if crate::bus::has_stream(keys)? { "rows" } else { "matrix" };
        let input = match scheduler.input() {
            Input::Matrix => {
                keys.choice_or("input", &[("matrix", Input::Matrix), ("rows", Input::Rows)], usual)?
            }
            Input::Rows => keys.choice("input", &[("rows", Input::Rows)])?,
        };
        let mapping = Mapping::read(keys, shape)?;
        Ok(Self { shape, input, scheduler, mapping })
    }

    /// The ports behind the mapping: the scheduler's, in the form that `input` asks for.
    pub fn priority_ports(&self) -> Ports {
        self.scheduler.with_options(self.shape.ports(self.input))
    }

    /// The ports of the scheduler itself, inside any adapter.
    pub fn scheduler_ports(&self) -> Ports {
        self.scheduler.with_options(self.shape.ports(self.scheduler.input()))
    }

    /// The ports that the scheduler's options add to those of every crossbar core.
    pub fn option_ports(&self) -> Vec<Port> {
        let usual = self.shape.ports(self.input);
        self.priority_ports().iter().filter(|port| usual.find(&port.name).is_none()).cloned().collect()
    }

    pub fn ports(&self) -> Ports {
        match &self.mapping {
            Some(mapping) => mapping.ports(self),
            None => self.priority_ports(),
        }
    }

    /// The clocks that carrying rows to and from a whole-matrix scheduler adds to each decision.
    pub fn adapter_clocks(&self) -> u32 {
        if self.input == self.scheduler.input() { 0 } else { self.shape.ports as u32 - 1 }
    }

    /// The most clocks from taking a problem's first beat to offering its answer's, if no beat is late.
    pub fn guaranteed_clocks(&self) -> u32 {
        let scheduler = match &self.scheduler {
            Scheduler::Annealed(annealed) => annealed.guaranteed_clocks(),
            Scheduler::Projection(projection) => projection.guaranteed_clocks(),
            Scheduler::Rival(rival) => rival.guaranteed_clocks(),
        };
        scheduler + self.adapter_clocks()
    }
}

impl Scheduler {
    /// The form that the scheduler itself takes.
    pub fn input(&self) -> Input {
        match self {
            Self::Annealed(annealed) => annealed.input(),
            Self::Projection(_) | Self::Rival(_) => Input::Matrix,
        }
    }

    /// `ports` and those that the scheduler's options add.
    pub fn with_options(&self, ports: Ports) -> Ports {
        match self {
            Self::Annealed(annealed) => annealed.with_options(ports),
            Self::Projection(projection) => projection.with_options(ports),
            Self::Rival(_) => ports,
        }
    }
}

impl Shape {
    pub fn crosspoints(self) -> usize {
        self.ports * self.ports
    }

    /// The number of priority levels, which is also the weight of the most urgent one.
    pub fn levels(self) -> u32 {
        1 << self.priority_bits
    }

    /// The crosspoints in one beat.
    pub fn beat(self, input: Input) -> usize {
        match input {
            Input::Matrix => self.crosspoints(),
            Input::Rows => self.ports,
        }
    }

    /// The ports of every crossbar core.
    pub fn ports(self, input: Input) -> Ports {
        let (beat, bits) = (self.beat(input), self.priority_bits);
        let (part, index) = match input {
            Input::Matrix => ("", format!("k = input*{} + output", self.ports)),
            Input::Rows => ("a row of ", "k = output, one input a beat".into()),
        };
        Ports::with_reset()
            .input("in_valid", 1, format!("{part}a problem is offered"))
            .output("in_ready", 1, "it is taken on a clock where both are high")
            .input("in_request", beat, format!("a frame waits at crosspoint {index}"))
            .input(
                "in_priority",
                beat * bits,
                format!("its level at [k*{bits} +: {bits}]; 0 is the most urgent"),
            )
            .output("out_valid", 1, format!("{part}an answer is offered, and holds still until taken"))
            .input("out_ready", 1, "it is taken on a clock where both are high")
            .output("out_grant", beat, "at most one in each row and column, and only where requested")
            .output("out_optimal", 1, "the core has proved this answer optimal")
            .output("out_iterations", ITERATION_BITS, "iterations spent on it")
    }
}
