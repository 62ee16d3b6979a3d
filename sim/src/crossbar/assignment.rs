//! The exact judge: a matching of greatest weight, by shortest augmenting paths.

use arbiloom_spec::Problem;
use arbiloom_spec::crossbar::MAX_PORTS;

use super::Answer;

const FREE: usize = usize::MAX;

/// A solver and its working space, so that solving allocates nothing.
pub struct Assignment {
    weights: Vec<i32>,
    answer: Answer,
}

impl Assignment {
    pub fn new(ports: usize) -> Self {
        Self {
            weights: vec![0; ports * ports],
            answer: Answer { proved: true, converged: true, ..Answer::idle(ports) },
        }
    }

    /// A best answer to `problem`.
    pub fn solve(&mut self, problem: &Problem) -> &Answer {
        self.solve_weights(problem.weights())
    }

    /// A matching of greatest weight. Weights go input by input and are under 2^28; 0 is never granted.
    pub fn solve_weights(&mut self, weights: impl Iterator<Item = u32>) -> &Answer {
        let ports = self.answer.grants.len();
        self.weights.iter_mut().zip(weights).for_each(|(kept, weight)| *kept = weight as i32);
        let (mut price, mut owner) = ([0; MAX_PORTS], [FREE; MAX_PORTS]);
        for input in 0..ports {
            self.add_input(input, &mut price[..ports], &mut owner[..ports]);
        }
        for (output, &input) in owner[..ports].iter().enumerate() {
            self.answer.grants[input] = (self.weights[input * ports + output] > 0).then_some(output as u8);
        }
        &self.answer
    }

    /// Dijkstra's search for a free output, over what each move gives up at the present prices.
    fn add_input(&self, input: usize, price: &mut [i32], owner: &mut [usize]) {
        let ports = price.len();
        let (mut distance, mut from) = ([i32::MAX; MAX_PORTS], [FREE; MAX_PORTS]);
        let (mut settled, mut output, mut row, mut base) = (0u64, FREE, input, 0);
        while row != FREE {
            let (weights, mut nearest) = (&self.weights[row * ports..][..ports], FREE);
            for other in (0..ports).filter(|other| settled >> other & 1 == 0) {
                let through = base + price[other] - weights[other];
                if through < distance[other] {
                    (distance[other], from[other]) = (through, output);
                }
                if nearest == FREE || distance[other] < distance[nearest] {
                    nearest = other;
                }
            }
            (output, row) = (nearest, owner[nearest]);
            settled |= 1 << output;
            if row != FREE {
                base = distance[output] - price[output] + self.weights[row * ports + output];
            }
        }
        for other in (0..ports).filter(|other| settled >> other & 1 == 1) {
            price[other] += distance[output] - distance[other];
        }
        while from[output] != FREE {
            owner[output] = owner[from[output]];
            output = from[output];
        }
        owner[output] = input;
    }
}
