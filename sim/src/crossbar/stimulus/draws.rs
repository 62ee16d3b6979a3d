//! The random choices that make a problem.

use arbiloom_spec::Problem;
use rand::{Rng, RngExt};

use crate::Pin;
use crate::crossbar::Kind;
use crate::random::Random;

/// A matrix of any kind, now and then with some of its requests taken away.
pub fn any_kind(problem: &mut Problem, random: &mut Random) {
    Kind::ALL[random.random_range(0..Kind::ALL.len())].draw(problem, random);
    if random.random_ratio(1, 4) {
        let kept = random.random_range(0..=16);
        let thinned = problem.levels.iter_mut().filter(|_| !random.random_ratio(kept, 16));
        thinned.for_each(|level| *level = Problem::EMPTY);
    }
}

/// Changes one crosspoint.
pub fn vary(Problem { shape, levels }: &mut Problem, random: &mut Random) {
    let [place, other] = [(); 2].map(|()| random.random_range(0..levels.len()));
    let flipped = levels[place] ^ 1 << random.random_range(0..shape.priority_bits);
    let changes = [levels[other], flipped % shape.levels(), Problem::EMPTY];
    levels[place] = changes[random.random_range(0..changes.len())];
}

/// A value for an input that an option adds: a small one as often as a large one. Some have a lone high bit, without
/// which a core that ignored that bit would pass.
pub fn option(pin: Pin, random: &mut Random) -> u64 {
    let value = random.next_u64() >> (64 - random.random_range(1..=pin.width));
    value | u64::from(random.random_ratio(1, 4)) << random.random_range(0..pin.width)
}
