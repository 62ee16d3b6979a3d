//! What every row, or every column, makes of its neurons: a step, and its part of the proof.

use arbiloom_spec::annealed::{CROWDED, CROWDED_STEP, DOUBLING_STEP, LIT, PICK_THRESHOLDS, STEPS, SUM_BITS};
use arbiloom_spec::crossbar::MAX_PORTS;

use crate::hungarian::potentials::{LANES, Potentials, Side, all};

/// The sizes of the steps, four bits each, which a shift looks up in every lane at once. For each strength there
/// is a word for the sums up to 7, whose steps rise, and one for the rest.
const SIZES: [[u32; 2]; STEPS.len()] = {
    let (mut sizes, mut index) = ([[0; 2]; STEPS.len()], 0);
    while index < STEPS.len() << SUM_BITS {
        let (strength, sum) = (index >> SUM_BITS, index % (1 << SUM_BITS));
        sizes[strength][sum / 8] |= STEPS[strength][sum].unsigned_abs() << (4 * (sum % 8));
        index += 1;
    }
    sizes
};

const HALF: usize = LANES / 2;

#[repr(C, align(64))]
pub struct Feedback {
    pub steps: [i32; MAX_PORTS],
    /// Each line's greatest potential, or 0 if that is less.
    pub tops: [i32; MAX_PORTS],
    /// After a proof, the place of that potential.
    pub picks: [i32; MAX_PORTS],
}

impl Feedback {
    pub fn new() -> Self {
        Self { steps: [0; MAX_PORTS], tops: [0; MAX_PORTS], picks: [0; MAX_PORTS] }
    }

    /// Gives whether each line picks one neuron, and no two the same place.
    #[inline(always)]
    pub fn measure(&mut self, potentials: &Potentials, side: Side, doubles: bool) -> bool {
        match potentials.ports {
            ..=HALF => self.measure_lanes::<HALF>(potentials, side, doubles),
            _ => self.measure_lanes::<LANES>(potentials, side, doubles),
        }
    }

    /// Works on the first `USED` lanes of each vector.
    #[inline(always)]
    fn measure_lanes<const USED: usize>(
        &mut self,
        potentials: &Potentials,
        side: Side,
        doubles: bool,
    ) -> bool {
        let (ports, mut undecided) = (potentials.ports, 0);
        let [weak, strong] = [0, 1].map(|is_led| SIZES[is_led + usize::from(doubles)]);
        for index in 0..potentials.groups() {
            let [mut sums, mut tops, mut seconds] = [[0; LANES]; 3];
            for vector in potentials.group(side, index).places() {
                for lane in 0..USED {
                    let height = vector[lane].max(0);
                    sums[lane] += height.min(LIT);
                    seconds[lane] = seconds[lane].max(height.min(tops[lane]));
                    tops[lane] = tops[lane].max(height);
                }
            }
            let (mut steps, lines) = ([0; LANES], (ports - index * LANES) as i32);
            for lane in 0..USED {
                let (top, second, sum) = (tops[lane], seconds[lane], sums[lane].min((1 << SUM_BITS) - 1));
                let [rises, falls] = [0, 1].map(|half| if top > LIT / 2 { strong[half] } else { weak[half] });
                let size = ((if sum > LIT { falls } else { rises }) >> (4 * (sum & 7)) & 15) as i32;
                let step = if sum > LIT { -size } else { size };
                let limits =
                    [(CROWDED, CROWDED_STEP), (2 * CROWDED, -2 * CROWDED), (4 * CROWDED, -4 * CROWDED)];
                let step =
                    limits.iter().fold(step, |step, &(limit, fall)| if top >= limit { fall } else { step });
                steps[lane] = step + i32::from(doubles) * DOUBLING_STEP;
                let is_parted = |parted, &threshold| parted | (top >= threshold) & (second < threshold);
                undecided |=
                    i32::from(!PICK_THRESHOLDS.iter().fold(false, is_parted) & ((lane as i32) < lines));
            }
            self.steps.as_chunks_mut().0[index] = steps;
            self.tops.as_chunks_mut().0[index] = tops;
        }
        undecided == 0 && self.pick(potentials, side) == all(ports)
    }

    /// Gives the set of the places that are picked.
    #[inline(always)]
    fn pick(&mut self, potentials: &Potentials, side: Side) -> u64 {
        for index in 0..potentials.groups() {
            let (mut picks, tops) = ([0; LANES], self.tops.as_chunks::<LANES>().0[index]);
            for (place, vector) in (0..).zip(potentials.group(side, index).places()) {
                for lane in 0..LANES {
                    picks[lane] |= place & -i32::from(vector[lane] == tops[lane]);
                }
            }
            self.picks.as_chunks_mut().0[index] = picks;
        }
        self.picks[..potentials.ports].iter().fold(0, |picked, place| picked | 1 << place)
    }
}
