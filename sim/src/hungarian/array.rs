//! A whole array at work on one problem: the search, and the rounding at a deadline.

use arbiloom_spec::Problem;
use arbiloom_spec::crossbar::MAX_PORTS;
use arbiloom_spec::hungarian::{CLOCKS_AN_ITERATION, Search};

use super::event::Event;
use super::matcher::Matcher;
use super::potentials::{Potentials, Side, greatest, reaching};
use crate::matching::Answer;

/// Hears of each clock of a solve, when it is over.
pub trait Observer: FnMut(&Array, Event) {}
impl<T: FnMut(&Array, Event)> Observer for T {}

/// While it searches, a crosspoint's slack is minus its potential in whole levels.
pub struct Array {
    pub potentials: Potentials,
    pub matcher: Matcher,
    /// The bits of a potential below one level.
    pub fraction_bits: usize,
    /// Those worked so far, and the deadline's.
    pub clocks: u32,
    last_clock: u32,
    answer: Answer,
}

impl Array {
    pub fn new(ports: usize, fraction_bits: usize) -> Self {
        let (potentials, matcher) = (Potentials::new(ports), Matcher::new(ports));
        Self { potentials, matcher, fraction_bits, clocks: 0, last_clock: 0, answer: Answer::idle(ports) }
    }

    pub fn begin(&mut self, iterations: u16) {
        self.matcher = Matcher::new(self.potentials.ports);
        (self.clocks, self.last_clock) = (0, CLOCKS_AN_ITERATION * u32::from(iterations));
    }

    pub fn is_due(&self) -> bool {
        self.clocks == self.last_clock
    }

    /// Searches until every row is matched or the steps add up to `levels`, and gives false if the deadline
    /// comes first.
    pub fn search(&mut self, search: &Search, mut levels: u32, see: &mut impl Observer) -> bool {
        let tight = &mut [0; MAX_PORTS][..search.ports];
        reaching(&self.potentials, 0, tight);
        let (mut measured, start) = (None, self.clocks);
        while self.matcher.free_rows != 0 && levels > 0 {
            if self.is_due() {
                return false;
            }
            let first_end = search.first_end(self.clocks - start);
            self.clocks += 1;
            let event = if search.only_pairs() {
                if self.matcher.pair(tight) { Event::Pair } else { Event::Wait }
            } else if let Some(event) =
                measured.is_none().then(|| self.matcher.clock(tight, first_end)).flatten()
            {
                event
            } else if search.rests && measured.is_none() {
                let top =
                    greatest(&self.potentials, self.matcher.marked_rows, self.matcher.unmarked_columns());
                measured = Some(search.stride_within((top >> self.fraction_bits).unsigned_abs()));
                Event::Wait
            } else {
                let stride = measured.take().unwrap_or(1);
                levels = levels.saturating_sub(stride);
                let amount = (stride << self.fraction_bits) as i32;
                self.potentials.raise(Side::Rows, self.matcher.marked_rows, amount);
                // The columns' half can wait for the next clock, and a deadline does away with it.
                if !self.is_due() || levels == 0 {
                    self.potentials.raise(Side::Columns, self.matcher.marked_columns, -amount);
                }
                reaching(&self.potentials, 0, tight);
                match (levels, stride) {
                    (0, _) => Event::LastStep,
                    (_, 1) => Event::Step,
                    _ => Event::LongStep,
                }
            };
            see(self, event);
        }
        true
    }

    pub fn proved(&mut self, problem: &Problem) -> &mut Answer {
        self.answer(problem, true, 0)
    }

    /// Drops the matches that have no request. Then pairs requests: for a clock at each of the potentials in
    /// `thresholds`, and at last at any, until none is left.
    pub fn rounded(
        &mut self,
        problem: &Problem,
        thresholds: impl IntoIterator<Item = i32>,
        see: &mut impl Observer,
    ) -> &Answer {
        let ports = self.potentials.ports;
        let (requests, eligible) = (&mut [0; MAX_PORTS][..ports], &mut [0; MAX_PORTS][..ports]);
        for (row, levels) in problem.levels.chunks_exact(ports).enumerate() {
            for (rows, &level) in requests.iter_mut().zip(levels) {
                *rows |= u64::from(level != Problem::EMPTY) << row;
            }
            if self.matcher.column_of(row).is_some_and(|column| levels[column] == Problem::EMPTY) {
                self.matcher.release(row);
            }
        }
        let (mut thresholds, mut clocks, mut goes_on) = (thresholds.into_iter(), 1, true);
        while goes_on && self.matcher.free_rows != 0 {
            clocks += 1;
            if let Some(threshold) = thresholds.next() {
                reaching(&self.potentials, threshold, eligible);
                eligible.iter_mut().zip(&*requests).for_each(|(rows, requested)| *rows &= requested);
                self.matcher.pair(eligible);
            } else {
                goes_on = self.matcher.pair(requests);
            }
        }
        see(self, Event::Rounding);
        self.answer(problem, false, clocks)
    }

    pub fn grant(&self, problem: &Problem, row: usize) -> Option<u8> {
        let column = self.matcher.column_of(row)?;
        (problem.levels[row * self.potentials.ports + column] != Problem::EMPTY).then_some(column as u8)
    }

    fn answer(&mut self, problem: &Problem, is_proved: bool, rounding_clocks: u32) -> &mut Answer {
        for row in 0..self.potentials.ports {
            self.answer.grants[row] = self.grant(problem, row);
        }
        (self.answer.proved, self.answer.converged) = (is_proved, is_proved);
        self.answer.iterations = self.clocks.div_ceil(CLOCKS_AN_ITERATION) as u16;
        self.answer.clocks = self.clocks + rounding_clocks + 1;
        &mut self.answer
    }
}
