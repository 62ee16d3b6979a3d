//! Half an iteration: every row, or every column, checks the proof and gives its feedback.

use arbiloom_spec::annealed::{LIT, NEAR, PICK_THRESHOLDS, SUM_BITS, Schedule};
use multiversion::multiversion;

use super::array::{Array, Side};
use super::vector::Vector;

const SUMS: usize = 1 << SUM_BITS;
/// The output of a neuron whose potential is zero.
pub const HALF_LIT: i16 = (LIT + 1) / 2;
/// A pick adds this and its place to its line's tally, so that one sum holds both the count and the place.
const PICK: i16 = 128;

/// What each lane's controller asks of an iteration. The gain doubles on the columns' half.
pub struct Orders<const LANES: usize> {
    /// Masks.
    pub is_gentle: [i16; LANES],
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

#[inline(always)]
fn sweep<const WIDTH: usize, const LANES: usize, const COLUMNS: bool>(
    array: &mut Array<WIDTH, LANES>,
    schedule: &Schedule,
    orders: &Orders<LANES>,
) -> Findings<LANES> {
    let Array { ports, format, cells, slacks, pages, noise, picks, crossings } = array;
    let (ports, lines, zero) = (*ports, WIDTH / LANES, Vector::<WIDTH>::ZERO);
    let ([rows, columns], [row_slacks, column_slacks]) = (cells, slacks);
    let (source, target) = if COLUMNS { (columns, rows) } else { (rows, columns) };
    let (own, other) = if COLUMNS { (column_slacks, row_slacks) } else { (row_slacks, column_slacks) };
    let doubles = if COLUMNS { Vector::spread(&orders.doubles) } else { zero };
    let strength = Vector::splat(1) + Vector::spread(&orders.is_gentle) - doubles;
    let (is_noisy, noise) = (Vector::spread(&orders.is_noisy), noise.as_flattened());
    let plane = [Vector::spread(&orders.plane[0]), Vector::spread(&orders.plane[1])];
    let steps = step_table(schedule, strength);
    let [mut faults, mut restless, mut idling, mut spoiled] = [zero; 4];
    crossings.fill(zero);

    for (group, cells) in source.chunks_exact(ports).enumerate() {
        let is_real = !Vector::from_fn(|at| (group * lines + at / LANES) as i16).at_least(ports as i16);
        let slack = own[group].halve();
        let (mut sum, mut top) = (output(slack), slack);
        for cell in cells {
            (sum, top) = (sum + output(cell.halve()), top.max(cell.halve()));
        }
        let entry = sum.min(SUMS as i16 - 1) + (top.at_least(0) & SUMS as i16);
        let (mut step, mut threshold) = (zero, Vector::splat(i16::MAX));
        for (index, &candidate) in steps.iter().enumerate() {
            step = entry.equals(index as i16).choose(candidate, step);
        }
        for &candidate in PICK_THRESHOLDS.iter().rev() {
            threshold = top.at_least(candidate).choose(candidate, threshold);
        }

        let mut tally = slack.at_least(threshold) & (PICK + ports as i16);
        let mut returned = has_returned(own[group]) | has_returned(other[group]);
        let (first_page, second_page) = (&pages[0][group * ports..][..ports], pages.get(1));
        let column_noise = window(noise, (2 * ports + group * lines) * LANES);
        for (place, (&cell, crossing)) in cells.iter().zip(crossings.iter_mut()).enumerate() {
            let is_picked = cell.halve().at_least(threshold);
            tally = tally + (is_picked & (PICK + place as i16));
            *crossing = *crossing - is_picked;
            returned = returned | has_returned(cell);
            let updated = if COLUMNS {
                let mut bit = first_page[place] & plane[0];
                if let Some(page) = second_page {
                    bit = bit | page[group * ports + place] & plane[1];
                }
                bit = bit | (window(noise, (group * lines + place) * LANES) ^ column_noise) & is_noisy;
                let updated = update(cell, doubles, bit.equals(0), step, format.potential_bits);
                first_page[place].at_least(0).choose(updated, 2 * format.dark())
            } else {
                update(cell, zero, zero, step, format.potential_bits)
            };
            // A place along these lines is a line of the other side.
            let crossing_lines = &mut target[place / lines * ports..][..ports];
            for (line, lanes) in (group * lines..ports).zip(updated.0.as_chunks::<LANES>().0) {
                crossing_lines[line].0.as_chunks_mut::<LANES>().0[place % lines] = *lanes;
            }
        }

        let error = (sum - LIT).max(Vector::splat(LIT) - sum);
        faults = faults - (is_real & !(tally & -PICK).equals(PICK));
        restless = restless - (is_real & error.at_least(schedule.quiet_error + 1));
        idling = idling - (is_real & output(slack).at_least(1));
        spoiled = spoiled - (is_real & returned);
        picks[group] = tally - PICK;
        own[group] = update(own[group], doubles, !zero, step, format.slack_bits);
    }

    for (group, (slack, crossings)) in other.iter_mut().zip(crossings.chunks(lines)).enumerate() {
        let is_real = !Vector::from_fn(|at| (group * lines + at / LANES) as i16).at_least(ports as i16);
        let mut count = zero;
        for (lanes, crossing) in count.0.as_chunks_mut::<LANES>().0.iter_mut().zip(crossings) {
            *lanes = crossing.gather();
        }
        faults = faults - (is_real & !(count - slack.at_least(0)).equals(1));
        *slack = update(*slack, doubles, !zero, zero, format.slack_bits);
    }
    Findings {
        faults: faults.gather(),
        restless: restless.gather(),
        idling: idling.gather(),
        spoiled: spoiled.gather(),
    }
}

/// Each lane's steps: by sum for a spread line, then by sum for a led one.
#[inline(always)]
fn step_table<const WIDTH: usize>(schedule: &Schedule, strength: Vector<WIDTH>) -> [Vector<WIDTH>; 2 * SUMS] {
    let mut table = [Vector::ZERO; 2 * SUMS];
    for (index, feedback) in schedule.feedback.iter().enumerate() {
        let applies = strength.equals(index as i16);
        for sum in 0..SUMS {
            table[sum] = applies.choose(feedback.spread[sum], table[sum]);
            table[SUMS + sum] = applies.choose(feedback.led[sum], table[SUMS + sum]);
        }
    }
    table
}

#[inline(always)]
fn window<const WIDTH: usize>(numbers: &[i16], first: usize) -> Vector<WIDTH> {
    Vector(*numbers[first..].first_chunk().expect("the noise is padded by a group"))
}

#[inline(always)]
fn output<const WIDTH: usize>(potential: Vector<WIDTH>) -> Vector<WIDTH> {
    (potential + HALF_LIT).max(0).min(LIT)
}

#[inline(always)]
fn has_returned<const WIDTH: usize>(cell: Vector<WIDTH>) -> Vector<WIDTH> {
    ((cell + 2 * NEAR) & (-4 * NEAR + 1)).equals(1)
}

/// Doubles where `doubles` is set, taking in a one where `bit` is; saturates; and adds `step`.
///
/// The range of `bits` has eight octants. Saturation moves a potential from an outermost octant, or from
/// beyond, into the next one inward, and keeps its place within the octant. So no step can overflow.
#[inline(always)]
fn update<const WIDTH: usize>(
    cell: Vector<WIDTH>,
    doubles: Vector<WIDTH>,
    bit: Vector<WIDTH>,
    step: Vector<WIDTH>,
    bits: usize,
) -> Vector<WIDTH> {
    let octant = 1 << (bits - 3);
    let raised = cell.halve() + (doubles & (cell.halve() - bit));
    let held = (raised & -octant).max(-3 * octant).min(2 * octant) | raised & (octant - 1);
    let potential = held + step;
    (potential + potential) | (cell | !held.equals(raised)) & 1
}
