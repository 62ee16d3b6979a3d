//! The cores that prove their answers, against an independent exact solver.

mod annealed;
mod promises;
mod slowest;
mod trials;

use arbiloom_sim::crossbar::{self, Answer, Assignment, Kind, solve_each};
use arbiloom_sim::random;
use arbiloom_spec::crossbar::Crossbar;
use arbiloom_spec::{Design, Problem};

/// Every form that they take, as a built-in design and its settings.
const FORMS: [&str; 4] = ["hungarian", "hopfield", "hopfield warm_start=true", "hopfield rows_per_clock=1"];

fn core(words: &str) -> Crossbar {
    let (design, settings) = words.split_once(' ').unwrap_or((words, ""));
    Design::example(design, settings).crossbar("this test").unwrap().clone()
}

fn problems(core: &Crossbar, kinds: &[Kind], count: usize, stream: u64) -> Vec<Problem> {
    let mut random = random::stream(7, stream);
    let mut problems = vec![Problem::empty(core.shape); count];
    problems.iter_mut().zip(kinds.iter().cycle()).for_each(|(problem, kind)| kind.draw(problem, &mut random));
    problems
}

/// Each from reset.
fn solve(core: &Crossbar, problems: &[Problem]) -> Vec<Answer> {
    solve_each(&mut *crossbar::solver(core), problems, 1)
}

/// Checks all that a core promises of any answer, and gives each one's shortfall from the best weight.
fn judge(core: &Crossbar, problems: &[Problem], answers: &[Answer]) -> Vec<u64> {
    let mut exact = Assignment::new(core.shape.ports);
    let shortfall = |(problem, answer): (&Problem, &Answer)| {
        assert!(answer.is_matching(problem) && answer.is_maximal(problem), "{answer:?} for {problem:?}");
        assert!(answer.clocks <= core.guaranteed_clocks(), "{answer:?} is late for {problem:?}");
        let shortfall = exact.solve(problem).weight(problem) - answer.weight(problem);
        assert!(!answer.proved || shortfall == 0, "a false proof: {answer:?} for {problem:?}");
        shortfall
    };
    problems.iter().zip(answers).map(shortfall).collect()
}

/// Checks that every answer is proved, and rightly; and gives each one's clocks.
fn proved_clocks(core: &Crossbar, problems: &[Problem]) -> Vec<u32> {
    let answers = solve(core, problems);
    judge(core, problems, &answers);
    let clocks = |(problem, answer): (&Problem, &Answer)| {
        assert!(answer.proved, "no proof for {problem:?}");
        answer.clocks
    };
    problems.iter().zip(&answers).map(clocks).collect()
}

fn mean(clocks: &[u32]) -> f64 {
    clocks.iter().copied().map(f64::from).sum::<f64>() / clocks.len() as f64
}
