//! The Hopfield paper's fall in convergence at 18 to 20 bits, sought where no rounding could hide it.

use arbiloom_sim::crossbar::Kind;
use arbiloom_sim::projection::{GAMMA, Network, Reference};
use arbiloom_sim::random;
use arbiloom_spec::crossbar::Scheduler;
use arbiloom_spec::{Design, Problem};

/// How many of 200 problems converge in floating point.
fn successes(priority_bits: usize) -> usize {
    let design = Design::example("hopfield-paper", &format!("ports=3 priority_bits={priority_bits}"));
    let Scheduler::Projection(network) = &design.crossbar("this test").unwrap().scheduler else { panic!() };
    let converges = |&trial: &u64| {
        let mut problem = Problem::empty(network.shape);
        Kind::Uniform.draw(&mut problem, &mut random::stream(1, trial));
        let reference = Reference::new(network, &problem, GAMMA);
        let start = Network::new(network, &problem, trial).outputs();
        let states = std::iter::successors(Some(start), |state| Some(reference.step(state)));
        states.take(network.max_iterations.into()).any(|state| reference.is_converged(&state))
    };
    (0..200).filter(converges).count()
}

#[test]
fn convergence_does_not_fall_at_the_widest_priorities() {
    assert!(successes(1) < 120);
    for bits in [8, 18, 20] {
        assert!(successes(bits) >= 194, "{bits} bits");
    }
}
