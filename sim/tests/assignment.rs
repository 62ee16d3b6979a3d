//! The exact judge against brute force, and against itself at sizes where brute force cannot go.

use arbiloom_sim::crossbar::{Answer, Assignment};
use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Weights with many ties and gaps, or up to the limit; and an order of the outputs.
fn case(most_ports: usize) -> impl Strategy<Value = (Vec<u32>, Vec<u8>)> {
    (2..=most_ports, prop::sample::select(vec![1, 3, 255, (1 << 28) - 1u32])).prop_flat_map(
        |(ports, most)| {
            let weight = prop_oneof![1 => Just(0), 1 => Just(most), 4 => 0..=most];
            (
                prop::collection::vec(weight, ports * ports),
                Just((0..ports as u8).collect_vec()).prop_shuffle(),
            )
        },
    )
}

fn weight(weights: &[u32], answer: &Answer) -> u64 {
    answer.pairs().map(|(input, output)| u64::from(weights[input * answer.grants.len() + output])).sum()
}

fn granting(outputs: impl IntoIterator<Item = u8>) -> Answer {
    Answer { grants: outputs.into_iter().map(Some).collect(), ..Answer::idle(0) }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_permutation_outweighs_the_answer((weights, order) in case(6)) {
        let ports = order.len();
        let mut judge = Assignment::new(ports);
        let found = judge.solve_weights(weights.iter().copied()).clone();
        prop_assert!(found.pairs().map(|(_, output)| output).all_unique());
        prop_assert!(found.pairs().all(|(input, output)| weights[input * ports + output] > 0));
        let all = order.into_iter().permutations(ports).map(granting).collect_vec();
        let best = all.iter().map(|answer| weight(&weights, answer)).max().unwrap();
        prop_assert_eq!(weight(&weights, &found), best);
        for answer in &all {
            prop_assert_eq!(judge.is_best(weights.iter().copied(), answer), weight(&weights, answer) == best);
        }
    }

    #[test]
    fn solving_and_checking_agree_at_every_size((weights, order) in case(64)) {
        let mut judge = Assignment::new(order.len());
        let found = judge.solve_weights(weights.iter().copied()).clone();
        let (a, b) = (usize::from(order[0]), usize::from(order[1]));
        let (mut swapped, mut short) = (found.clone(), found.clone());
        swapped.grants.swap(a, b);
        short.grants[a] = None;
        for answer in [&found, &swapped, &short, &granting(order)] {
            let is_best = weight(&weights, answer) == weight(&weights, &found);
            prop_assert_eq!(judge.is_best(weights.iter().copied(), answer), is_best);
        }
    }
}

#[test]
fn granting_an_output_twice_is_never_best() {
    assert!(!Assignment::new(2).is_best([9, 1, 9, 1].into_iter(), &granting([0, 0])));
}
