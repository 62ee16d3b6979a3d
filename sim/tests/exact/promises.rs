//! What every exact core promises.

use arbiloom_sim::crossbar::{self, Answer, Clocked, Job, Jobs, Kind};
use arbiloom_sim::hungarian::{self, Snapshot};
use arbiloom_sim::random::{self, Random};
use arbiloom_spec::Problem;
use arbiloom_spec::crossbar::Scheduler;
use itertools::{Itertools, iproduct};
use rand::RngExt;

use super::{FORMS, core, judge, mean, problems, proved_clocks, solve};

#[test]
fn every_kind_is_proved_at_every_shape() {
    let sizes = [(2, 600), (3, 600), (8, 400), (13, 200), (16, 200), (33, 40), (64, 20)];
    for (form, (ports, count), bits) in iproduct!(FORMS, sizes, [1, 2, 3, 5, 8, 20]) {
        let core = core(&format!("{form} ports={ports} priority_bits={bits}"));
        proved_clocks(&core, &problems(&core, Kind::ALL, count, 0));
    }
}

#[test]
fn every_matrix_of_3_ports_and_1_bit_is_proved() {
    for form in FORMS {
        let core = core(&format!("{form} ports=3 priority_bits=1"));
        let all = std::iter::repeat_n([0, 1, Problem::EMPTY], 9).multi_cartesian_product();
        proved_clocks(&core, &all.map(|levels| Problem { shape: core.shape, levels }).collect_vec());
    }
}

#[test]
fn any_deadline_gives_a_maximal_matching_in_time() {
    for (form, ports, deadline) in iproduct!(FORMS, [2, 5, 17], [1, 2, 3, 8, 12, 14, 15, 30]) {
        let core = core(&format!("{form} ports={ports} priority_bits=8 max_iterations={deadline}"));
        let problems = problems(&core, Kind::ALL, 150, 0);
        let answers = solve(&core, &problems);
        judge(&core, &problems, &answers);
        assert!(answers.iter().all(|answer| answer.proved || answer.iterations == deadline), "{form}");
        assert!(answers.iter().all(|answer| answer.iterations <= deadline), "{form}");
    }
}

#[test]
fn a_deadline_past_the_guarantee_means_the_guarantee() {
    for form in FORMS {
        let usual = core(&format!("{form} ports=16"));
        let guarantee = usual.scheduler.max_iterations();
        for deadline in [guarantee, guarantee + 1, u16::MAX] {
            let long = core(&format!("{form} ports=16 max_iterations={deadline}"));
            assert_eq!(long.guaranteed_clocks(), usual.guaranteed_clocks(), "{form}");
        }
        assert!(usual.guaranteed_clocks() <= 1000 || form.contains("hopfield rows"), "{form}");
        assert!(core(&format!("{form} ports=64 priority_bits=20")).scheduler.max_iterations() < u16::MAX);
    }
}

#[test]
fn a_core_answers_at_its_ports_as_it_does_in_a_sweep() {
    for (form, settings) in iproduct!(FORMS, ["ports=7", "ports=18 priority_bits=17 max_iterations=50"]) {
        let core = core(&format!("{form} {settings}"));
        let problems = problems(&core, Kind::ALL, 40, 0);
        for (problem, answer) in problems.iter().zip(solve(&core, &problems)) {
            assert_eq!(Clocked::new(&core).solve(problem), answer, "{form} {settings}");
        }
    }
}

#[test]
fn the_array_is_quick_on_3_bits() {
    let core = core("hungarian ports=16 priority_bits=3");
    for (kind, most) in [(Kind::Uniform, 31.0), (Kind::Queues, 41.0), (Kind::Backlog, 21.0)] {
        let clocks = mean(&proved_clocks(&core, &problems(&core, &[kind], 1000, 0)));
        assert!(clocks < most, "{clocks} clocks for {kind:?}");
    }
}

/// A switch of 16 ports at load 0.9, with 3 bits on the log scale. By Little's law, queues are as long as waits.
#[test]
fn ties_favour_no_input() {
    for form in FORMS {
        let core = core(&format!("{form} ports=16 priority_bits=3"));
        let (mut solver, mut random) = (crossbar::solver(&core), random::stream(5, 0));
        let mut switch = Queues {
            problem: Problem::empty(core.shape),
            lengths: [[0; 16]; 16],
            waited: [0; 16],
            slots: 0,
            random: &mut random,
        };
        solver.solve(&mut switch);
        let (least, most) = switch.waited.into_iter().minmax().into_option().unwrap();
        println!("{form}: the longest mean wait is {:.3} times the shortest", most as f64 / least as f64);
        assert!(10 * most < 11 * least, "{form}: {:?}", switch.waited);
    }
}

struct Queues<'a> {
    problem: Problem,
    lengths: [[u32; 16]; 16],
    /// Each input's waiting cells, summed over the slots.
    waited: [u64; 16],
    slots: u32,
    random: &'a mut Random,
}

impl Jobs for Queues<'_> {
    fn next(&mut self, _: usize) -> Option<Job<'_>> {
        for lengths in &mut self.lengths {
            lengths[self.random.random_range(0..16)] += u32::from(self.random.random_bool(0.9));
        }
        let level =
            |input: usize, output: usize| Some(5 - self.lengths[input][output].checked_ilog2()?.min(5));
        self.problem = Problem::from_fn(self.problem.shape, level);
        self.slots += 1;
        (self.slots <= 150_000)
            .then_some(Job { problem: &self.problem, reset: (self.slots == 1).then_some(1) })
    }

    fn finish(&mut self, _: usize, answer: &Answer) {
        answer.pairs().for_each(|(input, output)| self.lengths[input][output] -= 1);
        for (waited, lengths) in self.waited.iter_mut().zip(&self.lengths) {
            *waited += u64::from(lengths.iter().sum::<u32>());
        }
    }
}

/// In a search, every grant is tight and no request outweighs its terms.
pub fn check_snapshots(problem: &Problem, snapshots: &[Snapshot]) {
    let ports = problem.shape.ports;
    for snapshot in snapshots {
        assert_eq!(snapshot.outputs.len(), ports * ports);
        assert!(snapshot.outputs.iter().all(|output| (0.0..=1.0).contains(output)));
        for (row, column) in iproduct!(0..ports, 0..ports).filter(|_| snapshot.is_searching) {
            let terms = snapshot.row_terms[row] + snapshot.column_terms[column];
            let slack = terms - f64::from(problem.weight(row, column));
            if problem.level(row, column).is_some() {
                assert!(slack >= 0.0 && (slack == 0.0) == (snapshot.outputs[row * ports + column] == 1.0));
            }
            assert!(slack == 0.0 || snapshot.grants[row] != Some(column as u8));
        }
    }
}

#[test]
fn watching_the_search_shows_each_iteration_and_changes_nothing() {
    let core = core("hungarian ports=5 priority_bits=6");
    let Scheduler::Hungarian(spec) = &core.scheduler else { panic!("the default form is the array") };
    let problems = problems(&core, Kind::ALL, 60, 0);
    for (problem, answer) in problems.iter().zip(solve(&core, &problems)) {
        let mut snapshots = Vec::new();
        assert_eq!(hungarian::watch(spec, problem, |snapshot| snapshots.push(snapshot.clone())), answer);
        assert_eq!(snapshots.len(), usize::from(answer.iterations) + 1);
        check_snapshots(problem, &snapshots);
    }
}
