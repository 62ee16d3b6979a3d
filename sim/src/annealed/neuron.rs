//! One neuron's arithmetic. Its cell is twice its potential, plus one if it has ever saturated.

use arbiloom_spec::annealed::{LIT, NEAR};

/// All ones or zero.
#[inline(always)]
pub fn mask(condition: bool) -> i16 {
    -i16::from(condition)
}

/// From 0 to [`LIT`], and half way there at a potential of zero.
#[inline(always)]
pub fn output(potential: i16) -> i16 {
    (potential + (LIT + 1) / 2).clamp(0, LIT)
}

/// Whether the neuron has saturated and come back so far that the proof cannot rely on its side.
#[inline(always)]
pub fn has_returned(cell: i16) -> bool {
    (cell + 2 * NEAR) & (1 - 4 * NEAR) == 1
}

/// Doubles under the mask `doubles`, taking in a one under the mask `bit`; saturates; and adds `step`.
///
/// A potential's range has eight octants. Saturation moves it from beyond the middle four into the nearest
/// octant outside them, and keeps its place within the octant. So no step can overflow.
#[inline(always)]
pub fn update(cell: i16, doubles: i16, bit: i16, step: i16, octant: i16) -> i16 {
    let raised = (cell >> 1) + (doubles & ((cell >> 1) - bit));
    let held = (raised & -octant).min(2 * octant).max(-3 * octant) | raised & (octant - 1);
    (held + step) << 1 | cell & 1 | i16::from((held + 2 * octant) & -(4 * octant) != 0)
}
