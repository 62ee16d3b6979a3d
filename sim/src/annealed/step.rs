//! Half an iteration: every row, or every column, checks the proof and gives its feedback.

use arbiloom_spec::annealed::{LIT, PICK_THRESHOLDS, STEPS, SUM_BITS, Schedule};
use multiversion::multiversion;

use super::array::{Array, Side};
use super::neuron::{has_returned, mask, output, update};
use super::vector::Vector;

/// A pick adds this and its place to its line's tally, so that one sum holds both the count and the place.
pub const PICK: i16 = 128;

/// For each sum, how its steps differ from those of the sum below, with two strengths in each number.
const STEP_CHANGES: [[i16; 2]; 1 << SUM_BITS] = {
    let (mut changes, mut below, mut sum) = ([[0; 2]; 1 << SUM_BITS], [0; 2], 0);
    while sum < changes.len() {
        let pairs = [STEPS[0][sum] & 0xff | STEPS[1][sum] << 8, STEPS[2][sum] & 0xff | STEPS[3][sum] << 8];
        (changes[sum], below) = ([pairs[0] ^ below[0], pairs[1] ^ below[1]], pairs);
        sum += 1;
    }
    changes
};

/// What each lane's controller asks of an iteration. The gain doubles on the columns' half.
pub struct Orders<const LANES: usize> {
    /// For each side, the turn of the lines that are firm in a gentle attempt. It is negative in any other.
    pub turn: [[i16; LANES]; 2],
    /// Masks.
    pub doubles: [i16; LANES],
    pub is_noisy: [i16; LANES],
    /// The bit of each page of the priorities that the doubling takes in, if any.
    pub plane: [[i16; LANES]; 2],
}

/// For each lane, how many lines or neurons showed each thing before the step.
pub struct Findings<const LANES: usize> {
    /// Lines, of either side, without exactly one pick.
    pub faults: [i16; LANES],
    /// Lines whose sum is far from its aim.
    pub restless: [i16; LANES],
    /// Lines whose slack neuron has an output.
    pub idling: [i16; LANES],
    /// Saturated neurons that have come back.
    pub spoiled: [i16; LANES],
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
pub fn half_step<const WIDTH: usize, const LANES: usize>(
    array: &mut Array<WIDTH, LANES>,
    schedule: &Schedule,
    side: Side,
    orders: &Orders<LANES>,
) -> Findings<LANES> {
    match side {
        Side::Rows => sweep::<WIDTH, LANES, false>(array, schedule, orders),
        Side::Columns => sweep::<WIDTH, LANES, true>(array, schedule, orders),
    }
}

/// What a group of lines makes of its neurons.
struct Lines<const WIDTH: usize> {
    sum: Vector<WIDTH>,
    step: Vector<WIDTH>,
    /// Neurons at or above this are picked.
    threshold: Vector<WIDTH>,
    tally: Vector<WIDTH>,
    returned: Vector<WIDTH>,
}

#[inline(always)]
fn sweep<const WIDTH: usize, const LANES: usize, const COLUMNS: bool>(
    array: &mut Array<WIDTH, LANES>,
    schedule: &Schedule,
    orders: &Orders<LANES>,
) -> Findings<LANES> {
    let Array { ports, format, cells, slacks, pages, noise, picks, crossings } = array;
    let (ports, in_group, zero) = (*ports, WIDTH / LANES, Vector::<WIDTH>::splat(0));
    let ([rows, columns], [row_slacks, column_slacks]) = (cells, slacks);
    let (source, target) = if COLUMNS { (columns, rows) } else { (rows, columns) };
    let (own, other) = if COLUMNS { (column_slacks, row_slacks) } else { (row_slacks, column_slacks) };
    let [octant, slack_octant] = [format.potential_bits, format.slack_bits].map(|bits| 1 << (bits - 3));
    let doubles = if COLUMNS { Vector::spread(&orders.doubles) } else { zero };
    let turns = (1 << schedule.turn_bits) - 1;
    let turn = Vector::<WIDTH>::spread(&orders.turn[usize::from(COLUMNS)]);
    let (is_noisy, noise) = (Vector::<WIDTH>::spread(&orders.is_noisy), noise.as_flattened());
    let plane = [Vector::<WIDTH>::spread(&orders.plane[0]), Vector::spread(&orders.plane[1])];
    let is_real = |group: usize, at: usize| mask(((at / LANES) as i16) < (ports - group * in_group) as i16);
    let [mut faults, mut restless, mut idling, mut spoiled] = [zero; 4];
    crossings.fill(zero);

    for (group, cells) in source.chunks_exact(ports).enumerate() {
        let mut strength = zero;
        for at in 0..WIDTH {
            let line = (group * in_group) as i16 + (at / LANES) as i16;
            strength[at] = 1 - doubles[at] + mask((turn[at] >= 0) & ((turn[at] ^ line) & turns != 0));
        }
        let mut lines = Lines::measure(cells, &own[group], &strength);
        let [low, high] = [0, pages.len() - 1].map(|page| &pages[page][group * ports..][..ports]);
        let column_noise = window::<WIDTH>(noise, (2 * ports + group * in_group) * LANES);
        for (place, (cell, crossing)) in cells.iter().zip(crossings.iter_mut()).enumerate() {
            lines.pick(cell, place, crossing);
            let (low, high, mut updated) = (&low[place], &high[place], zero);
            let diagonal_noise = window::<WIDTH>(noise, (group * in_group + place) * LANES);
            for at in 0..WIDTH {
                let noise = (diagonal_noise[at] ^ column_noise[at]) & is_noisy[at];
                let bit = mask(low[at] & plane[0][at] | high[at] & plane[1][at] | noise == 0);
                let cell = update(cell[at], doubles[at] & mask(COLUMNS), bit, lines.step[at], octant);
                updated[at] = if COLUMNS && low[at] < 0 { -6 * octant } else { cell };
            }
            // A place along these lines is a line of the other side.
            let crossing_lines = &mut target[place / in_group * ports..][..ports];
            for (offset, lanes) in updated.as_chunks::<LANES>().0.iter().enumerate() {
                if let Some(crossing_line) = crossing_lines.get_mut(group * in_group + offset) {
                    crossing_line.as_chunks_mut::<LANES>().0[place % in_group] = *lanes;
                }
            }
        }

        let (slack, other_slack) = (own[group], other[group]);
        let mut updated = zero;
        for at in 0..WIDTH {
            let is_real = is_real(group, at);
            lines.tally[at] += mask(slack[at] >> 1 >= lines.threshold[at]) & (PICK + ports as i16);
            faults[at] -= is_real & mask(lines.tally[at] & -PICK != PICK);
            restless[at] -= is_real & mask((lines.sum[at] - LIT).abs() > schedule.quiet_error);
            idling[at] -= is_real & mask(output(slack[at] >> 1) > 0);
            spoiled[at] -= is_real & (lines.returned[at] | mask(has_returned(other_slack[at])));
            updated[at] = update(slack[at], doubles[at], -1, lines.step[at], slack_octant);
        }
        (own[group], picks[group]) = (updated, lines.tally);
    }

    for (group, (slack, crossings)) in other.iter_mut().zip(crossings.chunks(in_group)).enumerate() {
        let mut count = zero;
        for (lanes, crossing) in count.as_chunks_mut::<LANES>().0.iter_mut().zip(crossings) {
            *lanes = crossing.gather();
        }
        for at in 0..WIDTH {
            faults[at] -= is_real(group, at) & mask(count[at] - mask(slack[at] >= 0) != 1);
            // It saturates only on its own side's turn.
            slack[at] += doubles[at] & ((slack[at] & -2) + 2);
        }
    }
    Findings {
        faults: faults.gather(),
        restless: restless.gather(),
        idling: idling.gather(),
        spoiled: spoiled.gather(),
    }
}

impl<const WIDTH: usize> Lines<WIDTH> {
    #[inline(always)]
    fn measure(cells: &[Vector<WIDTH>], slack: &Vector<WIDTH>, strength: &Vector<WIDTH>) -> Self {
        let (zero, mut top) = (Vector::splat(0), Vector::<WIDTH>::splat(i16::MIN));
        let mut lines = Self { sum: zero, step: zero, threshold: zero, tally: zero, returned: zero };
        for cells in [cells, std::slice::from_ref(slack)] {
            for cell in cells {
                for at in 0..WIDTH {
                    lines.sum[at] += output(cell[at] >> 1);
                    top[at] = top[at].max(cell[at] >> 1);
                }
            }
        }
        // The sums count down, since an index to compare with would widen the lanes to its own size.
        let (mut weaker, mut stronger, mut rest) = (zero, zero, lines.sum);
        for [weak, strong] in STEP_CHANGES {
            for at in 0..WIDTH {
                weaker[at] ^= weak & mask(rest[at] >= 0);
                stronger[at] ^= strong & mask(rest[at] >= 0);
                rest[at] -= 1;
            }
        }
        for at in 0..WIDTH {
            let strength = strength[at] - mask(top[at] >= 0);
            let pair = if strength < 2 { weaker[at] } else { stronger[at] };
            lines.step[at] = (if strength & 1 == 0 { pair << 8 } else { pair }) >> 8;
            let higher = |found, &threshold| if top[at] >= threshold { threshold } else { found };
            lines.threshold[at] = PICK_THRESHOLDS.iter().rfold(i16::MAX, higher);
        }
        lines
    }

    #[inline(always)]
    fn pick(&mut self, cell: &Vector<WIDTH>, place: usize, crossing: &mut Vector<WIDTH>) {
        for at in 0..WIDTH {
            let is_picked = mask(cell[at] >> 1 >= self.threshold[at]);
            self.tally[at] += is_picked & (PICK + place as i16);
            crossing[at] -= is_picked;
            self.returned[at] |= mask(has_returned(cell[at]));
        }
    }
}

#[inline(always)]
fn window<const WIDTH: usize>(numbers: &[i16], first: usize) -> &[i16; WIDTH] {
    numbers[first..].first_chunk().expect("the noise is padded by a group")
}
