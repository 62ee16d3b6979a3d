//! Anderson acceleration: a jump to where a slow fixed-point iteration is heading.

use std::collections::VecDeque;

/// The past steps that a jump draws on.
const MEMORY: usize = 24;

#[derive(Default)]
pub struct Extrapolation {
    /// The last step's residual and result.
    last: Option<[Vec<f64>; 2]>,
    /// Changes of the residual, made orthonormal, each with the change of the result that goes with it.
    changes: VecDeque<[Vec<f64>; 2]>,
}

impl Extrapolation {
    /// A step has gone from `start` to `result`. Moves `result` to the mix of recent ones with the least residual.
    pub fn improve(&mut self, start: &[f64], result: &mut [f64]) {
        let residual = difference(result, start);
        if let Some([last_residual, last_result]) = self.last.replace([residual.clone(), result.to_vec()]) {
            self.remember([difference(&residual, &last_residual), difference(result, &last_result)]);
        }
        for [residual_change, result_change] in &self.changes {
            subtract(result, dot(residual_change, &residual), result_change);
        }
    }

    fn remember(&mut self, mut change: [Vec<f64>; 2]) {
        if self.changes.len() == MEMORY {
            self.changes.pop_front();
        }
        let whole = dot(&change[0], &change[0]).sqrt();
        for earlier in &self.changes {
            let overlap = dot(&earlier[0], &change[0]);
            (0..2).for_each(|side| subtract(&mut change[side], overlap, &earlier[side]));
        }
        let length = dot(&change[0], &change[0]).sqrt();
        // What is left of a change that says nothing new is rounding error.
        if length > 1e-6 * whole {
            change.iter_mut().flatten().for_each(|part| *part /= length);
            self.changes.push_back(change);
        } else {
            self.changes.clear();
        }
    }
}

fn difference(from: &[f64], less: &[f64]) -> Vec<f64> {
    from.iter().zip(less).map(|(from, less)| from - less).collect()
}

/// In eight sums side by side, since each addition to one would wait for the last.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest), mut sums) = (a.as_chunks::<8>(), b.as_chunks::<8>(), [0.0; 8]);
    let mut add =
        |a: &[f64], b: &[f64]| itertools::izip!(&mut sums, a, b).for_each(|(sum, a, b)| *sum += a * b);
    a.iter().zip(b).for_each(|(a, b)| add(a, b));
    add(a_rest, b_rest);
    sums.iter().sum()
}

fn subtract(from: &mut [f64], times: f64, less: &[f64]) {
    from.iter_mut().zip(less).for_each(|(from, less)| *from -= times * less);
}
