//! The neurons of a network in each lane, and their one iteration.

use arbiloom_spec::projection::{Projection, RECIPROCAL_BITS};
use itertools::izip;
use multiversion::multiversion;

use super::lanes::{LaneSet, Lanes, keep_in_lanes, members};

#[derive(Clone, Copy, Default)]
struct Neuron {
    /// The output plus the drive: the gradient step is already taken.
    potential: Lanes,
    drive: Lanes,
}

#[derive(Clone, Copy, Default)]
struct Line {
    sum: Lanes,
    mean: Lanes,
}

pub struct Array {
    pub network: Projection,
    neurons: Vec<Neuron>,
    rows: Vec<Line>,
    columns: Vec<Line>,
    reciprocal: u32,
    share: u32,
}

impl Array {
    pub fn new(network: &Projection) -> Self {
        let lines = vec![Line::default(); network.shape.ports];
        Self {
            network: network.clone(),
            neurons: vec![Neuron::default(); network.shape.crosspoints()],
            rows: lines.clone(),
            columns: lines,
            reciprocal: network.reciprocal(),
            share: network.share(),
        }
    }

    /// Gives each of a lane's neurons its output and its drive.
    pub fn load(&mut self, lane: usize, mut neurons: impl Iterator<Item = (u32, u32)>) {
        self.rows.iter_mut().chain(&mut self.columns).for_each(|line| line.sum.0[lane] = 0);
        for (row, members) in izip!(&mut self.rows, self.neurons.chunks_exact_mut(self.columns.len())) {
            for (neuron, column, (output, drive)) in izip!(members, &mut self.columns, &mut neurons) {
                (neuron.potential.0[lane], neuron.drive.0[lane]) = (output + drive, drive);
                row.sum.0[lane] += output + drive;
                column.sum.0[lane] += output + drive;
            }
        }
    }

    pub fn outputs(&self, lane: usize) -> impl Iterator<Item = u32> {
        self.neurons.iter().map(move |neuron| neuron.potential.0[lane] - neuron.drive.0[lane])
    }

    /// Iterates every lane `most` times, or until some of the `watched` ones converge. Gives the
    /// iterations done, and those lanes.
    pub fn iterate(&mut self, most: u16, watched: LaneSet) -> (u16, LaneSet) {
        iterate(self, most, watched)
    }

    /// One iteration. Tells whether lane 0 has converged.
    pub fn iterate_first_lane(&mut self) -> bool {
        self.iterate(1, 1).1 != 0
    }

    /// Updates `earlier` to the present state, and gives the lanes in which it was that already.
    pub fn compare_and_keep(&self, earlier: &mut [Lanes]) -> LaneSet {
        let mut changes = Lanes::default();
        for (neuron, earlier) in izip!(&self.neurons, earlier) {
            changes = changes.zip(neuron.potential.minus(*earlier), |a, b| a | b);
            *earlier = neuron.potential;
            keep_in_lanes();
        }
        changes.zeros()
    }

    /// Whether no row and no column has two lit neurons.
    fn is_uncontested(&self, lane: usize) -> bool {
        let ports = self.rows.len();
        let lit = self.outputs(lane).enumerate().filter(|&(_, v)| v >= self.network.upper_threshold);
        let (count, columns) =
            lit.fold((0, 0u64), |(count, set), (k, _)| (count + 1, set | 1 << (k % ports)));
        count == ports && columns.count_ones() as usize == ports
    }

    /// One iteration. Gives the lanes in which every neuron is lit or dark, and every row has a lit one.
    #[inline(always)]
    fn step(&mut self) -> LaneSet {
        let Projection { lower_threshold, upper_threshold, state_bits, .. } = self.network;
        let (reciprocal, brightest) = (u64::from(self.reciprocal), (1i32 << state_bits) - 1);
        let mean = |sum: u32| {
            ((u64::from(sum) * reciprocal + (1 << (RECIPROCAL_BITS - 1))) >> RECIPROCAL_BITS) as u32
        };
        let mut sum_of_means = Lanes::default();
        for (row, column) in izip!(&mut self.rows, &mut self.columns) {
            row.mean = row.sum.map(mean);
            *column = Line { sum: Lanes::default(), mean: column.sum.map(mean) };
            sum_of_means = sum_of_means.plus(row.mean);
            keep_in_lanes();
        }
        let lift = sum_of_means.whole().map(mean).plus(Lanes::splat(self.share)).whole();

        // Counted from just over the lower threshold, dark outputs wrap around to beyond the lit ones.
        let first_grey = Lanes::splat(lower_threshold + 1);
        let (mut greyest, mut dimmest_row) = (Lanes::splat(u32::MAX), Lanes::splat(u32::MAX));
        for (row, members) in izip!(&mut self.rows, self.neurons.chunks_exact_mut(self.columns.len())) {
            let (offset, mut sum, mut row_peak) = (row.mean.minus(lift), Lanes::default(), Lanes::default());
            for (neuron, column) in izip!(members, &mut self.columns) {
                let projected = neuron.potential.minus(column.mean).minus(offset);
                let output = projected.map(|number| (number as i32).max(0).min(brightest) as u32);
                neuron.potential = output.plus(neuron.drive);
                sum = sum.plus(neuron.potential);
                column.sum = column.sum.plus(neuron.potential);
                row_peak = row_peak.zip(output, u32::max);
                greyest = greyest.zip(output.minus(first_grey), u32::min);
                keep_in_lanes();
            }
            row.sum = sum;
            dimmest_row = dimmest_row.zip(row_peak, u32::min);
        }
        let greys = upper_threshold - lower_threshold - 1;
        greyest
            .whole()
            .zip(dimmest_row.whole(), |grey, peak| u32::from((grey < greys) | (peak < upper_threshold)))
            .zeros()
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2", "x86_64+sse4.1"))]
fn iterate(array: &mut Array, most: u16, watched: LaneSet) -> (u16, LaneSet) {
    for done in 1..=most {
        let decided = array.step() & watched;
        if decided != 0 {
            let converged = members(decided).filter(|&lane| array.is_uncontested(lane));
            let converged = converged.fold(0, |set, lane| set | 1 << lane);
            if converged != 0 {
                return (done, converged);
            }
        }
    }
    (most, 0)
}
