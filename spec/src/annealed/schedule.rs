//! When the gain doubles, when the network starts again, and how hard the lines push.

use super::Format;
use crate::crossbar::Shape;
use crate::index_bits;

/// A line's sum of outputs saturates at this width.
pub const SUM_BITS: usize = 4;
/// The noise register shifts up by one at each doubling, and takes in the parity of these bits.
pub const NOISE_TAPS: [usize; 4] = [15, 13, 12, 10];

/// After the first attempt this many bits of the noise register lengthen each phase, so that no two
/// attempts run alike. They take the place of the patience's low bits, which are zero.
pub const JITTER_BITS: usize = 2;

/// A line's step, by its strength and then by the sum of its outputs.
///
/// The strength starts at 1. It is one more where a neuron of the line is at least half lit, since few
/// others then share the step; one more while the gain doubles; and one less in a gentle attempt.
pub const STEPS: [[i16; 1 << SUM_BITS]; 4] = [
    [2, 1, 1, 1, 1, 1, 0, 0, 0, -1, -1, -1, -1, -1, -2, -4],
    [7, 4, 4, 3, 2, 1, 1, 0, -1, -1, -2, -2, -2, -3, -3, -3],
    [11, 8, 6, 5, 3, 2, 1, 0, -1, -2, -3, -4, -4, -5, -5, -5],
    [11, 8, 6, 5, 4, 3, 1, 0, -1, -3, -4, -5, -6, -7, -8, -9],
];

/// One run from low gain to high.
#[derive(Debug, Clone, Copy)]
pub struct Attempt {
    /// The first attempt's most iterations in a phase. A later one's phases are longer than this.
    pub patience: u16,
    /// Uses the gentle feedback, which calms matrices where very many matchings nearly tie.
    pub is_gentle: bool,
}

#[derive(Debug, Clone)]
pub struct Schedule {
    /// In a gentle attempt a line is firm all the same when its number and the phase's age agree in this
    /// many low bits. That keeps tied lines from swinging in step for ever.
    pub turn_bits: usize,
    /// After the last comes the second again.
    pub attempts: Vec<Attempt>,
    /// The iterations in a phase, by the planes taken in, in a first attempt until a slack neuron stirs.
    pub quick_phases: Vec<u16>,
    /// Planes from this one on are noise. Those between it and the priority's last bit are empty, so
    /// that all the noise in a matching weighs less than one level.
    pub first_noise_plane: usize,
    /// An attempt fails when it has taken in this many planes and wants another.
    pub planes: usize,
    /// A phase may end early when every column's sum is this close to its aim.
    pub quiet_error: i16,
    /// The last iteration that may double the gain, and the last that may start again.
    pub last_doubling: u16,
    pub last_restart: u16,
    age_bits: usize,
    noise_bits: usize,
}

impl Schedule {
    pub(super) fn new(shape: Shape, format: Format, max_iterations: u16) -> Self {
        // An imbalance moves the lines that share it by about one unit an iteration at 16 ports, and
        // more slowly as they grow in number.
        let scale = shape.ports.div_ceil(16) as u16;
        // A warm start's first phase is where the remembered terms catch up with the new weights.
        let first_phase = if format.first.planes > format.again.planes { 3 } else { 1 };
        // A near deadline leaves no time to wait at each gain.
        let patience = (max_iterations / 12 + 2).clamp(first_phase, 7 * scale);
        let first = Attempt { patience, is_gentle: false };
        let later = [(4, false), (8, true), (20, false), (40, true), (4, true), (20, true), (56, true)];
        let later = later.map(|(patience, is_gentle)| Attempt { patience: patience * scale, is_gentle });
        let first_noise_plane = shape.priority_bits + index_bits(shape.ports);
        let planes = first_noise_plane.max(format.first.planes) + 13;
        let is_guard = |plane| (shape.priority_bits..first_noise_plane).contains(&plane);
        let quick_phase = |plane| match shape.ports {
            _ if plane == format.first.planes => first_phase,
            ..=8 if is_guard(plane) => 1,
            _ => scale + 1,
        };
        Self {
            turn_bits: index_bits(shape.ports).max(4),
            attempts: [first].into_iter().chain(later).collect(),
            quick_phases: (0..=planes).map(quick_phase).collect(),
            first_noise_plane,
            planes,
            quiet_error: 2,
            last_doubling: max_iterations.saturating_sub(2),
            last_restart: max_iterations.saturating_sub(64 * scale),
            age_bits: index_bits(64 * usize::from(scale)),
            noise_bits: (2 * shape.ports).max(NOISE_TAPS[0] + 1),
        }
    }

    /// The width of the count of a phase's iterations, which stops at its greatest value.
    #[inline]
    pub fn age_bits(&self) -> usize {
        self.age_bits
    }

    /// The width of the noise register. The noise at crosspoint (i, j) is its bit (i + j) mod ports,
    /// exclusive-or its bit ports + j.
    pub fn noise_bits(&self) -> usize {
        self.noise_bits
    }

    /// The noise register when a problem is taken. Its lowest bit is set, so the stream never dies.
    pub fn first_noise(&self, seed: u64) -> u128 {
        const GOLDEN_RATIO: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
        (u128::from(seed) + 1).wrapping_mul(GOLDEN_RATIO) >> (128 - self.noise_bits) | 1
    }
}
