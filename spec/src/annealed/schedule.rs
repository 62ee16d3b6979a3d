//! When the gain doubles, when the network starts again, and how hard the lines push.

use crate::crossbar::Shape;
use crate::index_bits;

/// A line's sum of outputs saturates at this width.
pub const SUM_BITS: usize = 4;
/// The noise register shifts up by one at each doubling, and takes in the parity of these bits.
pub const NOISE_TAPS: [usize; 4] = [15, 13, 12, 10];

/// A line's step for each sum of its outputs.
#[derive(Debug, Clone, Copy)]
pub struct Feedback {
    /// Where a neuron is at least half lit. Few others are then active, and the step can be bold.
    pub led: [i16; 1 << SUM_BITS],
    /// Where none is: the sum is spread over many neurons, and each of them feels the step.
    pub spread: [i16; 1 << SUM_BITS],
}

/// One run from low gain to high.
#[derive(Debug, Clone, Copy)]
pub struct Attempt {
    /// The most iterations in a phase.
    pub patience: u16,
    /// Uses the gentle feedback, which calms matrices where very many matchings nearly tie.
    pub is_gentle: bool,
}

#[derive(Debug, Clone)]
pub struct Schedule {
    /// From the gentle to the one for potentials that are being doubled. A gentle attempt uses the
    /// first two, and any other the last two.
    pub feedback: Vec<Feedback>,
    /// After the last comes the second again.
    pub attempts: Vec<Attempt>,
    /// The iterations in a phase, by the planes taken in, until a slack neuron stirs or an attempt fails.
    pub quick_phases: Vec<u16>,
    /// With fewer planes than this there is little to learn, and a phase is one iteration.
    pub blind_planes: usize,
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
    noise_bits: usize,
}

impl Schedule {
    pub(super) fn new(shape: Shape, max_iterations: u16) -> Self {
        let feedback = vec![
            Feedback {
                led: [4, 3, 2, 2, 1, 1, 1, 0, -1, -1, -1, -2, -2, -2, -3, -3],
                spread: [2, 2, 2, 1, 1, 1, 1, 0, -1, -1, -1, -1, -1, -1, -1, -2],
            },
            Feedback {
                led: [7, 5, 5, 4, 3, 2, 1, 0, -1, -2, -3, -4, -4, -5, -5, -6],
                spread: [7, 5, 4, 3, 2, 1, 1, 0, -1, -1, -2, -2, -2, -3, -3, -3],
            },
            Feedback {
                led: [11, 8, 7, 5, 4, 3, 1, 0, -1, -3, -4, -5, -6, -7, -8, -9],
                spread: [11, 8, 6, 5, 3, 2, 1, 0, -1, -2, -2, -3, -3, -4, -4, -5],
            },
        ];
        let attempts = [(7, false), (8, false), (16, true), (32, true), (64, true)];
        let first_noise_plane = shape.priority_bits + index_bits(shape.ports);
        let planes = first_noise_plane + 10;
        Self {
            feedback,
            attempts: attempts.map(|(patience, is_gentle)| Attempt { patience, is_gentle }).into(),
            quick_phases: (0..=planes).map(|plane| if plane <= 5 { 1 } else { 2 }).collect(),
            blind_planes: 3,
            first_noise_plane,
            planes,
            quiet_error: 2,
            last_doubling: max_iterations.saturating_sub(2),
            last_restart: max_iterations.saturating_sub(64),
            noise_bits: (2 * shape.ports).max(NOISE_TAPS[0] + 1),
        }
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
