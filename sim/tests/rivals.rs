//! The rival cores' models against their definitions.

use arbiloom_sim::crossbar::{self, Answer, Clocked, Job, Jobs, Kind, Pins};
use arbiloom_sim::{Frame, random};
use arbiloom_spec::crossbar::Crossbar;
use arbiloom_spec::{Design, Problem};
use itertools::{Itertools, iproduct};

const PORTS: [usize; 7] = [2, 3, 5, 8, 13, 33, 64];

fn core(name: &str, settings: &str) -> Crossbar {
    Design::example(name, settings).crossbar("this test").unwrap().clone()
}

/// Every kind of matrix, enough times for the turn to go around.
fn problems(core: &Crossbar) -> Vec<Problem> {
    let mut random = random::stream(5, 0);
    let draw = |kind: &Kind| {
        let mut problem = Problem::empty(core.shape);
        kind.draw(&mut problem, &mut random);
        problem
    };
    Kind::ALL.iter().cycle().take(140).map(draw).chain([Problem::empty(core.shape)]).collect()
}

/// One problem after another on one core, as in a switch.
fn in_turn(core: &Crossbar, problems: &[Problem]) -> Vec<Answer> {
    struct Slots<'a>(&'a [Problem], Vec<Answer>);

    impl Jobs for Slots<'_> {
        fn next(&mut self, _lane: usize) -> Option<Job<'_>> {
            Some(Job { problem: self.0.get(self.1.len())?, reset: self.1.is_empty().then_some(1) })
        }

        fn finish(&mut self, _lane: usize, answer: &Answer) {
            self.1.push(answer.clone());
        }
    }

    let mut slots = Slots(problems, Vec::new());
    crossbar::solver(core).solve(&mut slots);
    slots.1
}

/// Grants requests one by one in the order of `key`, which takes a level and its diagonal's place in the turn.
fn one_by_one(problem: &Problem, slot: usize, key: impl Fn(u32, usize) -> (u32, usize)) -> Vec<Option<u8>> {
    let ports = problem.shape.ports;
    let requests = iproduct!(0..ports, 0..ports).filter_map(|(i, j)| {
        Some((key(problem.level(i, j)?, (2 * ports + j - i - slot % ports) % ports), i, j as u8))
    });
    let mut grants = vec![None; ports];
    for (_, input, output) in requests.sorted() {
        if grants[input].is_none() && !grants.contains(&Some(output)) {
            grants[input] = Some(output);
        }
    }
    grants
}

#[test]
fn greedy_takes_requests_in_sorted_order() {
    for (ports, bits) in iproduct!(PORTS, [1, 8, 20]).filter(|&(ports, bits)| ports < 33 || bits == 20) {
        let core = core("greedy", &format!("ports={ports} priority_bits={bits}"));
        let problems = problems(&core);
        for (slot, (problem, answer)) in problems.iter().zip(in_turn(&core, &problems)).enumerate() {
            assert_eq!(answer.grants, one_by_one(problem, slot, |level, turn| (level, turn)));
        }
    }
}

#[test]
fn the_wave_is_the_same_however_many_diagonals_it_crosses_a_clock() {
    for (ports, diagonals) in iproduct!([2, 3, 5, 8, 13], [1, 2, 4, 64]).chain([(64, 4)]) {
        let core = core("wavefront", &format!("ports={ports} diagonals={diagonals}"));
        let problems = problems(&core);
        for (slot, (problem, answer)) in problems.iter().zip(in_turn(&core, &problems)).enumerate() {
            assert_eq!(answer.grants, one_by_one(problem, slot, |_, turn| (0, turn)));
        }
    }
}

#[test]
fn islip_pointers_fall_out_of_step_and_then_one_iteration_fills_every_slot() {
    for ports in PORTS {
        let core = core("islip", &format!("ports={ports} max_iterations=1"));
        let answers = in_turn(&core, &vec![Problem::from_fn(core.shape, |_, _| Some(0)); 2 * ports]);
        for (slot, answer) in answers.iter().enumerate() {
            assert_eq!(answer.pairs().count(), ports.min(slot + 1));
        }
    }
}

#[test]
fn no_standing_request_starves_among_equals() {
    for (name, ports) in iproduct!(["islip", "wavefront", "greedy"], [2, 3, 5, 8]) {
        let core = core(name, &format!("ports={ports}"));
        let slots = if name == "islip" { ports * ports } else { ports };
        for problem in problems(&core) {
            let equals = Problem::from_fn(core.shape, |i, j| problem.level(i, j).map(|_| 3));
            let answers = in_turn(&core, &vec![equals.clone(); slots]);
            let served = answers.iter().flat_map(Answer::pairs).unique().count();
            assert_eq!(served, equals.weights().filter(|&weight| weight > 0).count(), "{name}");
        }
    }
}

#[test]
fn the_pins_give_the_solvers_answers_within_the_guarantee() {
    let designs =
        [("islip", ""), ("greedy", "max_iterations=2"), ("wavefront", ""), ("wavefront", "diagonals=1")];
    for ((name, more), ports, input) in iproduct!(designs, [2, 3, 8, 33], ["matrix", "rows"]) {
        let core = core(name, &format!("ports={ports} input={input} {more}"));
        let (problems, mut clocked, mut slowest) = (problems(&core), Clocked::new(&core), 0);
        for (problem, answer) in problems.iter().zip(in_turn(&core, &problems)) {
            assert!(answer.is_matching(problem) && !answer.proved);
            assert_eq!(answer.converged, answer.is_maximal(problem));
            let clocks = answer.clocks + core.adapter_clocks();
            assert_eq!(clocked.solve(problem), Answer { converged: false, clocks, ..answer });
            slowest = slowest.max(clocks);
        }
        assert_eq!(slowest, core.guaranteed_clocks(), "{name} at {ports} ports");
    }
}

#[test]
fn greedy_needs_its_whole_guarantee_when_each_pair_waits_for_the_one_before() {
    let core = core("greedy", "ports=16");
    let chain = Problem::from_fn(core.shape, |i, j| Some((i + j) as u32));
    let answer = Clocked::new(&core).solve(&chain);
    assert_eq!((answer.pairs().count(), answer.clocks), (16, core.guaranteed_clocks()));
}

#[test]
fn problems_back_to_back_keep_the_guarantee_and_leave_no_gap() {
    for (name, input) in iproduct!(["islip", "wavefront", "greedy"], ["matrix", "rows"]) {
        let core = core(name, &format!("ports=5 input={input}"));
        let (problems, ports) = (problems(&core), core.priority_ports());
        let (mut model, pins, mut frame) =
            (crossbar::model(&core), Pins::new(&ports, core.shape), Frame::new(&ports));
        frame.set(pins.in_valid, true);
        frame.set(pins.out_ready, true);
        let (mut taken, mut given) = (Vec::new(), Vec::new());
        for clock in 0..200 {
            pins.write_problem(&mut frame, taken.len() % pins.beats(), &problems[taken.len() / pins.beats()]);
            model.settle(&mut frame);
            taken.extend(pins.takes(&frame).then_some(clock));
            given.extend(pins.gives(&frame).then_some(clock));
            model.tick(&frame);
        }
        assert!(given.len() > 20);
        for ((start, next_start), end) in
            taken.iter().step_by(pins.beats()).tuple_windows().zip(given.iter().step_by(pins.beats()))
        {
            assert!(end - start <= core.guaranteed_clocks() && next_start == end, "{name}, {input}");
        }
    }
}
