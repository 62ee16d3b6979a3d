//! What a training run found, for scripts and for people.

use arbiloom_sim::sarsa::{Estimate, Judge, Link, Race, simulate_policy};
use arbiloom_spec::sarsa::Sarsa;
use serde::Serialize;

use super::map;
use crate::output;

/// Losses are weighted drops per slot. Those of policies are exact, or absent.
#[derive(Serialize)]
pub struct Report {
    design: String,
    rule: &'static str,
    slots: u64,
    alpha: f64,
    gamma: f64,
    epsilon: f64,
    final_epsilon: f64,
    q_bits: usize,
    fraction_bits: usize,
    /// The entries that ended at their largest value.
    saturated: usize,
    loss: f64,
    j: f64,
    policy_loss: Option<f64>,
    policy_j: Option<f64>,
    optimal_loss: Option<f64>,
    /// `policy_loss` over `optimal_loss`, less 1.
    excess: Option<f64>,
    /// Where there is no exact figure.
    simulated_policy_loss: Option<Estimate>,
    rivals: Vec<RivalReport>,
    levels: Vec<u32>,
    policy: Vec<u8>,
}

#[derive(Serialize)]
struct RivalReport {
    rule: &'static str,
    name: &'static str,
    loss: f64,
    j: f64,
    policy_loss: Option<f64>,
    excess: Option<f64>,
}

impl Report {
    pub fn of(design: &str, sarsa: &Sarsa, race: &Race) -> Self {
        let (learner, tally) = (race.learner(), race.links[0].tally);
        let (judge, policy) = (Judge::new(sarsa), learner.policy());
        let judge = judge.as_ref();
        let excess = |loss: Option<f64>| judge?.excess(loss?);
        let rival = |link: &Link| {
            let rival = link.scheduler.rival()?;
            let policy_loss = judge.and_then(|judge| judge.rival_loss(rival));
            let (loss, j) = (link.tally.loss(sarsa), link.tally.j(sarsa));
            Some(RivalReport {
                rule: rival.key(),
                name: rival.name(),
                loss,
                j,
                policy_loss,
                excess: excess(policy_loss),
            })
        };
        let policy_loss = judge.and_then(|judge| judge.loss(&policy));
        Self {
            design: design.into(),
            rule: sarsa.rule.name(),
            slots: tally.slots,
            alpha: sarsa.alpha.value(),
            gamma: sarsa.gamma.value(),
            epsilon: sarsa.exploration.chance(sarsa.exploration.start).value(),
            final_epsilon: learner.epsilon(),
            q_bits: sarsa.q_bits,
            fraction_bits: sarsa.fraction_bits,
            saturated: learner.table().iter().filter(|&&value| value == sarsa.largest_value()).count(),
            loss: tally.loss(sarsa),
            j: tally.j(sarsa),
            policy_loss,
            policy_j: policy_loss.and(judge).and_then(|judge| judge.j(&policy)),
            optimal_loss: judge.map(Judge::optimum),
            excess: excess(policy_loss),
            simulated_policy_loss: policy_loss.is_none().then(|| simulate_policy(sarsa, learner.table())),
            rivals: race.links.iter().filter_map(rival).collect(),
            levels: sarsa.classes.iter().map(|class| class.levels).collect(),
            policy,
        }
    }

    pub fn text(&self, sarsa: &Sarsa) -> String {
        [self.settings(sarsa), map::text(sarsa, &self.policy), self.table(), self.verdict(sarsa)].join("\n\n")
    }

    fn settings(&self, sarsa: &Sarsa) -> String {
        let Self { design, rule, slots, q_bits, fraction_bits, .. } = self;
        if sarsa.policy_only {
            return format!("{design}: a fixed policy, for {slots} slots.");
        }
        let Sarsa { replay, alpha, gamma, exploration, .. } = sarsa;
        format!(
            "{design}: {slots} slots by the {rule} rule, with {replay} replays a slot.\n\
             alpha {alpha}, gamma {gamma}, epsilon {exploration}; {q_bits} bits, {fraction_bits} after the point.\n{}",
            sarsa.rate()
        )
    }

    fn table(&self) -> String {
        let number = |loss: Option<f64>| loss.map_or("-".into(), |loss| format!("{loss:.6}"));
        let row = |name: &str, run: Option<(f64, f64)>, exact: Option<f64>, excess: Option<f64>| {
            let excess = excess.map_or("-".into(), |excess| format!("{:.2}%", 100.0 * excess));
            [name.into(), number(run.map(|run| run.0)), number(run.map(|run| run.1)), number(exact), excess]
        };
        let mut rows = vec![
            ["", "loss in this run", "J in this run", "exact loss", "over the optimum"].map(String::from),
        ];
        rows.push(row("learner", Some((self.loss, self.j)), self.policy_loss, self.excess));
        let rivals = self.rivals.iter();
        rows.extend(
            rivals.map(|rival| row(rival.name, Some((rival.loss, rival.j)), rival.policy_loss, rival.excess)),
        );
        rows.extend(self.optimal_loss.map(|optimum| row("optimum", None, Some(optimum), None)));
        let columns = if self.optimal_loss.is_some() { 5 } else { 3 };
        output::table(rows.iter().map(|row| &row[..columns]))
    }

    fn verdict(&self, sarsa: &Sarsa) -> String {
        let mut lines = vec!["Loss is weighted drops per slot. All saw the same arrivals.".to_owned()];
        if let (Some(loss), Some(j)) = (self.policy_loss, self.policy_j) {
            lines.push(format!("The final policy's exact loss is {loss:.6}, and its J is {j:.6}."));
            let exact = self.rivals.iter().filter_map(|rival| Some((rival.policy_loss?, rival.name)));
            lines.extend(compared("It", loss, exact));
        }
        if let Some(Estimate { mean, margin }) = self.simulated_policy_loss {
            let cause = match sarsa.traffic.stationary() {
                Some(_) => "the chain is too large to solve",
                None => "the traffic is not stationary",
            };
            let margin =
                margin.map_or(" over the trace".into(), |margin| format!(" ± {margin:.6} (95% confidence)"));
            lines.push(format!(
                "There is no exact figure: {cause}. Simulated, the final policy loses {mean:.6}{margin}."
            ));
        }
        lines.extend(compared(
            "In this run the learner",
            self.loss,
            self.rivals.iter().map(|rival| (rival.loss, rival.name)),
        ));
        if self.saturated > 0 {
            lines.push(format!(
                "{} entries are saturated: more q_bits, or fewer fraction_bits, gives them room.",
                self.saturated
            ));
        }
        lines.join("\n")
    }
}

/// A sentence that sets `loss` beside the least of the rivals'.
fn compared<'a>(subject: &str, loss: f64, rivals: impl Iterator<Item = (f64, &'a str)>) -> Option<String> {
    let (best, name) = rivals.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let outcome = match 100.0 * (loss / best - 1.0) {
        _ if (loss - best).abs() < 5e-7 => "the same as".into(),
        _ if best < 5e-7 => "more than".into(),
        change if change.abs() < 0.005 => "within 0.01% of".into(),
        change => format!("{:.2}% {} than", change.abs(), if change < 0.0 { "less" } else { "more" }),
    };
    Some(format!("{subject} loses {outcome} the best fixed rule, {name}."))
}
