//! A link as a Markov chain, and one slot of it, backwards.
//!
//! A state is the occupancies and each class's phase. The classes' arrivals are independent, so each
//! class is an axis of its own.

use arbiloom_spec::sarsa::{MAX_CLASSES, Source};

/// One way for a slot to go: the cells that come, and the phase that follows.
#[derive(Clone, Copy)]
struct Move {
    chance: f64,
    cells: u32,
    next: usize,
}

#[derive(Clone)]
struct Phase {
    moves: Vec<Move>,
    /// Whether the scheduler knows that cells came in the last slot.
    is_sending: bool,
}

#[derive(Clone)]
pub struct Axis {
    buffer: usize,
    phases: Vec<Phase>,
}

impl Axis {
    /// The phase is whether a bursty source is on in the coming slot.
    pub fn foreseen(buffer: u32, source: &Source) -> Self {
        let phase = |outcomes: &[(u32, f64)], turns: &[f64]| {
            let moves = itertools::iproduct!(outcomes, turns.iter().enumerate())
                .map(|(&(cells, chance), (next, turn))| Move { chance: chance * turn, cells, next });
            Phase { moves: moves.collect(), is_sending: false }
        };
        let phases = match source.burst {
            None => vec![phase(&source.outcomes, &[1.0])],
            Some(burst) => vec![
                phase(&[(0, 1.0)], &[1.0 - burst.starts, burst.starts]),
                phase(&source.outcomes, &[burst.ends, 1.0 - burst.ends]),
            ],
        };
        Self { buffer: buffer as usize, phases }
    }

    /// The phase is what the source did in the last slot: it was off, or on and silent, or it sent.
    pub fn observed(buffer: u32, source: &Source) -> Self {
        let silent = source.outcomes.iter().any(|&(cells, _)| cells == 0).then_some((true, false));
        let off = source.burst.map(|_| (false, false));
        let kinds: Vec<(bool, bool)> = [off, silent, Some((true, true))].into_iter().flatten().collect();
        let place = |kind| kinds.iter().position(|&other| other == kind);
        let phase = |&(was_on, is_sending): &(bool, bool)| {
            let on = source.burst.map_or(1.0, |burst| if was_on { 1.0 - burst.ends } else { burst.starts });
            let off = place((false, false)).map(|next| Move { chance: 1.0 - on, cells: 0, next });
            let sends = source.outcomes.iter().filter_map(|&(cells, chance)| {
                Some(Move { chance: on * chance, cells, next: place((true, cells > 0))? })
            });
            Phase { moves: sends.chain(off).collect(), is_sending }
        };
        Self { buffer: buffer as usize, phases: kinds.iter().map(phase).collect() }
    }
}

/// States count row-major: first over the classes' phases, and within those over the occupancies.
#[derive(Clone)]
pub struct Chain(pub Vec<Axis>);

impl Chain {
    pub fn occupancies(&self) -> usize {
        self.0.iter().fold(1, |count, axis| count.saturating_mul(axis.buffer + 1))
    }

    /// The combinations of phases.
    pub fn modes(&self) -> usize {
        self.0.iter().map(|axis| axis.phases.len()).product()
    }

    pub fn states(&self) -> usize {
        self.occupancies().saturating_mul(self.modes())
    }

    /// The multiplications in [`Chain::arrive`].
    pub fn work(&self) -> usize {
        let moves = |axis: &Axis| axis.phases.iter().map(|phase| phase.moves.len()).sum::<usize>();
        self.0.iter().map(|axis| self.states() / axis.phases.len() * moves(axis)).sum()
    }

    /// The classes of which the scheduler knows, in a mode, that cells have just come.
    pub fn sending(&self, mut mode: usize) -> [bool; MAX_CLASSES] {
        let mut sending = [false; MAX_CLASSES];
        for (class, axis) in self.0.iter().enumerate().rev() {
            sending[class] = axis.phases[mode % axis.phases.len()].is_sending;
            mode /= axis.phases.len();
        }
        sending
    }

    /// From values after the arrivals to their expectations before them, with each drop at its class's cost.
    pub fn arrive(&self, drop_costs: &[f64], values: &mut Vec<f64>, scratch: &mut Vec<f64>) {
        let count = self.occupancies();
        let (mut stride, mut mode_stride) = (count, self.modes());
        for (axis, &cost) in self.0.iter().zip(drop_costs) {
            stride /= axis.buffer + 1;
            mode_stride /= axis.phases.len();
            for (mode, sums) in scratch.chunks_mut(count).enumerate() {
                let phase = mode / mode_stride % axis.phases.len();
                for (number, step) in axis.phases[phase].moves.iter().enumerate() {
                    let next = mode - phase * mode_stride + step.next * mode_stride;
                    let add = if number == 0 { add_move::<true> } else { add_move::<false> };
                    add(sums, &values[next * count..][..count], step, axis.buffer, stride, cost);
                }
            }
            std::mem::swap(values, scratch);
        }
    }
}

/// One more cell of this class is `stride` places further on. The first move overwrites the sums.
fn add_move<const IS_FIRST: bool>(
    sums: &mut [f64],
    values: &[f64],
    step: &Move,
    buffer: usize,
    stride: usize,
    cost: f64,
) {
    let (chance, cells) = (step.chance, step.cells as usize);
    let add = |sums: &mut [f64], values: &[f64], charge: f64| {
        sums.iter_mut()
            .zip(values)
            .for_each(|(sum, value)| *sum = chance * (value + charge) + if IS_FIRST { 0.0 } else { *sum });
    };
    if cells == 0 {
        return add(sums, values, 0.0);
    }
    let (block, fitting) = ((buffer + 1) * stride, (buffer + 1).saturating_sub(cells));
    for (sums, values) in sums.chunks_exact_mut(block).zip(values.chunks_exact(block)) {
        let (fit, overflow) = sums.split_at_mut(fitting * stride);
        add(fit, &values[block - fitting * stride..], 0.0);
        for (row, occupancy) in overflow.chunks_exact_mut(stride).zip(fitting..) {
            add(row, &values[block - stride..], cost * (occupancy + cells - buffer) as f64);
        }
    }
}
