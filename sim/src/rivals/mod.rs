//! The rival crossbar cores.

mod greedy;
mod islip;
mod matcher;
mod matching;
mod staged;
mod wavefront;

use arbiloom_spec::Problem;
use arbiloom_spec::crossbar::Input;
use arbiloom_spec::rivals::Rival;

use crate::crossbar::{Jobs, Pins, Solver};
use crate::{Frame, Model};
pub(crate) use matcher::Matcher;
pub(crate) use staged::Staged;

pub fn model(rival: &Rival) -> Box<dyn Model> {
    let pins = Pins::new(&rival.shape.ports(Input::Matrix), rival.shape);
    Box::new(AtPins { pins, core: Staged::new(rival), problem: Problem::empty(rival.shape) })
}

/// One lane: a word holds a whole row or column, so one problem already keeps the processor busy.
pub fn solver(rival: &Rival) -> Box<dyn Solver> {
    Box::new(Matcher::new(rival))
}

struct AtPins {
    pins: Pins,
    core: Staged,
    problem: Problem,
}

impl Model for AtPins {
    fn settle(&self, frame: &mut Frame) {
        let answer = self.core.answer();
        frame.set(self.pins.in_ready, self.core.is_ready());
        frame.set(self.pins.out_valid, self.core.is_offering());
        self.pins.write_grants(frame, 0, &answer.grants);
        frame.set(self.pins.out_optimal, answer.proved);
        frame.set(self.pins.out_iterations, answer.iterations);
    }

    fn tick(&mut self, frame: &Frame) {
        if frame.is_high(self.pins.rst) {
            return self.core.reset();
        }
        let is_taken = self.pins.takes(frame);
        if is_taken {
            self.pins.read_problem(frame, 0, &mut self.problem);
        }
        self.core.tick(is_taken.then_some(&self.problem), frame.is_high(self.pins.out_ready));
    }
}

impl Solver for Matcher {
    fn lanes(&self) -> usize {
        1
    }

    fn solve(&mut self, jobs: &mut dyn Jobs) {
        while let Some(job) = jobs.next(0) {
            if job.reset.is_some() {
                self.reset();
            }
            let answer = self.decide(job.problem);
            jobs.finish(0, answer);
        }
    }
}
