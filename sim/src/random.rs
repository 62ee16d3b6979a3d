//! Random streams that are the same on every machine and in every version.

use rand::SeedableRng;

pub type Random = rand_chacha::ChaCha8Rng;

/// Stream `number` of `seed`. Give each trial its own, and results do not depend on who runs it.
pub fn stream(seed: u64, number: u64) -> Random {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    let mut random = Random::from_seed(key);
    random.set_stream(number);
    random
}
