//! Many problems at once, each lane refilled as it finishes.

use arbiloom_spec::Problem;
use arbiloom_spec::annealed::Annealed;

use super::cores::{Cores, Lone, Memory};
use crate::crossbar::{Job, Jobs, Solver};

const LANES: usize = 32;
/// With no more lanes at work than this, each is quicker alone.
const FEW: usize = 4;

pub struct Lanes {
    many: Cores<LANES, LANES>,
    lone: Lone,
    memories: Vec<Memory>,
    /// Each lane's first problem of a `solve`, kept until it is known how many lanes have work.
    first: Vec<Problem>,
}

impl Lanes {
    pub fn new(spec: &Annealed) -> Self {
        Self {
            many: Cores::new(spec),
            lone: Lone::new(spec),
            memories: vec![Memory::new(spec.seed); LANES],
            first: vec![Problem::empty(spec.shape); LANES],
        }
    }

    fn solve_alone(&mut self, lane: usize, jobs: &mut dyn Jobs) {
        let memory = &mut self.memories[lane];
        jobs.finish(lane, self.lone.solve(&self.first[lane], u16::MAX, memory));
        while let Some(problem) = next(jobs, lane, memory) {
            let answer = self.lone.solve(problem, u16::MAX, memory);
            jobs.finish(lane, answer);
        }
    }

    fn solve_together(&mut self, mut working: Vec<usize>, jobs: &mut dyn Jobs) {
        for &lane in &working {
            self.many.take(lane, &self.first[lane], u16::MAX, &self.memories[lane]);
        }
        while !working.is_empty() {
            self.many.iterate();
            working.retain(|&lane| {
                let Some(answer) = self.many.answer(lane) else { return true };
                jobs.finish(lane, answer);
                let memory = &mut self.memories[lane];
                next(jobs, lane, memory)
                    .map(|problem| self.many.take(lane, problem, u16::MAX, memory))
                    .is_some()
            });
        }
    }
}

fn next<'a>(jobs: &'a mut dyn Jobs, lane: usize, memory: &mut Memory) -> Option<&'a Problem> {
    let Job { problem, reset } = jobs.next(lane)?;
    if let Some(seed) = reset {
        *memory = Memory::new(seed);
    }
    Some(problem)
}

impl Solver for Lanes {
    fn lanes(&self) -> usize {
        LANES
    }

    fn solve(&mut self, jobs: &mut dyn Jobs) {
        let mut working = Vec::new();
        for (lane, (memory, first)) in self.memories.iter_mut().zip(&mut self.first).enumerate() {
            if let Some(problem) = next(jobs, lane, memory) {
                first.levels.copy_from_slice(&problem.levels);
                working.push(lane);
            }
        }
        if working.len() <= FEW {
            working.into_iter().for_each(|lane| self.solve_alone(lane, jobs));
        } else {
            self.solve_together(working, jobs);
        }
    }
}
