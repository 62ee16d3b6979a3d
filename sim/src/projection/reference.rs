//! The network as Rajmic and Molnár write it, in floating point with dense matrices. The numbers in
//! brackets are their equations'.

use arbiloom_spec::Problem;
use arbiloom_spec::projection::Projection;
use nalgebra::{DMatrix, DVector};

/// The matrices for one design and one problem. States list the neurons input by input.
pub struct Reference {
    network: Projection,
    gamma: f64,
    c: DVector<f64>,
    t_zs: DMatrix<f64>,
    s: DVector<f64>,
    t_op: DMatrix<f64>,
    i_op: DVector<f64>,
}

/// Levels spread from 0 to 1, and an empty crosspoint one level beyond.
pub(super) fn costs(problem: &Problem) -> impl Iterator<Item = f64> {
    let levels = problem.shape.levels();
    problem.weights().map(move |weight| f64::from(levels - weight) / f64::from(levels - 1))
}

impl Reference {
    pub fn new(network: &Projection, problem: &Problem, gamma: f64) -> Self {
        let (n, neurons) = (network.shape.ports, network.shape.crosspoints());
        // (2) to (4). The last constraint follows from the others, and would make A·Aᵀ singular.
        let a = DMatrix::from_fn(2 * n - 1, neurons, |line, k| f64::from(line == k / n || line == n + k % n));
        let b = DVector::repeat(2 * n - 1, 1.0);
        let inverse = (&a * a.transpose()).try_inverse().expect("the constraints are independent");
        let pseudo_inverse = a.transpose() * inverse;
        let identity = DMatrix::identity(neurons, neurons);
        let c = DVector::from_iterator(neurons, costs(problem)); // (5)
        let t_zs = &identity - &pseudo_inverse * a; // (7)
        let s = pseudo_inverse * b; // (8)
        let t_op = gamma * (&t_zs - identity); // (10)
        let i_op = gamma * &s - &c; // (11)
        Self { network: network.clone(), gamma, c, t_zs, s, t_op, i_op }
    }

    /// The state after `v`.
    pub fn step(&self, v: &[f64]) -> Vec<f64> {
        let v = DVector::from_column_slice(v);
        let v = &v + self.network.dt() * (&self.t_op * &v + &self.i_op); // (9)
        let v = &self.t_zs * v + &self.s; // (6)
        v.iter().map(|u| u.clamp(0.0, 1.0)).collect() // (12)
    }

    /// The function whose descent is (9).
    pub fn energy(&self, v: &[f64]) -> f64 {
        let v = DVector::from_column_slice(v);
        self.c.dot(&v) + self.gamma / 2.0 * (&v - &self.t_zs * &v - &self.s).norm_squared()
    }

    /// Whether the lit neurons form a permutation and all others are dark.
    pub fn is_converged(&self, v: &[f64]) -> bool {
        let Projection { shape, lower_threshold, upper_threshold, .. } = self.network;
        let [lower, upper] = [lower_threshold, upper_threshold].map(|threshold| self.network.real(threshold));
        let lit =
            DMatrix::from_row_iterator(shape.ports, shape.ports, v.iter().map(|&v| u32::from(v >= upper)));
        v.iter().all(|&v| v <= lower || v >= upper)
            && lit.row_sum().iter().chain(&lit.column_sum()).all(|&count| count == 1)
    }
}
