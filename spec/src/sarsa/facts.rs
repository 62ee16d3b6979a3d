//! What the core says of itself.

use itertools::Itertools;

use super::{Guarantees, LINK_SPACING, Pipeline, Rule, Sarsa, as_fraction};
use crate::bus::RegisterMap;
use crate::{Described, Facts, Ports, ProofPlan};

/// Provers take a table as flip-flops, and get nowhere with more bits than this.
const MOST_PROVABLE_BITS: usize = 1 << 13;

impl Described for Sarsa {
    fn title(&self) -> &'static str {
        "SARSA learner"
    }

    fn summary(&self) -> String {
        let (classes, rule) = (self.classes.len(), self.rule.name());
        format!("A scheduler for the {classes} traffic classes of an output link ({rule})")
    }

    fn ports(&self) -> Ports {
        self.ports()
    }

    fn beats(&self) -> Option<usize> {
        Some(1)
    }

    fn add_registers(&self, map: &mut RegisterMap) {
        map.add_sarsa(self);
    }

    fn width_keys(&self) -> &'static [&'static str] {
        &["q_bits"]
    }

    fn size_keys(&self) -> Vec<(&'static str, usize)> {
        let levels = self.classes.iter().map(|class| class.levels as usize).max().unwrap_or(0);
        let levels = self.rule.is_joint().then_some(("levels", levels));
        [("links", self.links), ("q_bits", self.q_bits)].into_iter().chain(levels).collect()
    }

    fn proofs(&self) -> ProofPlan {
        ProofPlan {
            least_clocks: 0,
            is_too_large: self.entries() * self.links * self.q_bits > MOST_PROVABLE_BITS,
            small_sizes: vec![vec![("q_bits", 6), ("links", 2), ("replay", 1)]],
        }
    }

    fn facts(&self) -> Facts {
        let classes = (1..).zip(&self.classes).map(|(number, class)| {
            let delay = if class.delay_weight > 0.0 {
                format!(", delay weight {}", class.delay_weight)
            } else {
                String::new()
            };
            format!(
                "Class {number}: {} cells in {} levels, weight {}{delay}.",
                class.buffer, class.levels, class.weight
            )
        });
        let behaviour = format!(
            "A beat is one slot of one of {} link(s). Its answer is the class to serve first; if that runs out, \
             serve the others from class 1 down, up to {} cell(s) in all. An occupancy past its buffer counts \
             as full, and a link past the last as the last.",
            self.links, self.drain
        );
        let mut facts = vec![
            ("Behaviour", behaviour),
            ("Classes", classes.format(" ").to_string()),
            ("Rate", self.rate()),
        ];
        facts.extend(self.promises().map(|promises| ("Guarantees", promises)));
        if self.policy_only {
            let sees_arrivals = self.classes.iter().any(|class| class.sees_arrivals);
            let unread = if sees_arrivals { "in_drops" } else { "in_arrivals or in_drops" };
            facts.push(("Policy", format!("Fixed. The core does not read {unread}.")));
            return facts;
        }
        let (states, rounded) =
            (self.states(), if self.rule.is_joint() { "to nearest" } else { "with dither" });
        let holds = match self.rule {
            Rule::Marginal => "class and level of room: the discounted cost of one more cell".into(),
            Rule::Afterstate => format!("afterstate, over {states} states: the discounted cost"),
            _ => format!("state and class, over {states} states: the discounted cost"),
        };
        let table = format!(
            "For each link, a value for each {holds}, unsigned, in {} bits with {} after the point. An update rounds \
             once, {rounded}, and saturates.",
            self.q_bits, self.fraction_bits
        );
        let epsilon = if self.epsilon_port { "from its port".into() } else { self.exploration.to_string() };
        let learning = format!(
            "The {} rule, with {} replay(s) a slot; alpha {}, gamma {}, epsilon {epsilon}.",
            self.rule.name(),
            self.replay,
            as_fraction(self.alpha),
            as_fraction(self.gamma)
        );
        let reset = "Drops the answers under way, and makes each link's next beat its first. The table, the random \
                     generators and epsilon keep their state: they start from power-up values.";
        facts.extend([("Learning", learning), ("Table", table), ("Reset", reset.into())]);
        facts
    }
}

impl Sarsa {
    /// What the loss counts.
    pub fn cost_name(&self) -> &'static str {
        let has_delay = self.classes.iter().any(|class| class.delay_weight > 0.0);
        if has_delay { "weighted drops and waiting" } else { "weighted drops" }
    }

    /// The guarantees in sentences, if there are any.
    pub fn promises(&self) -> Option<String> {
        let Guarantees { strict, shares, unit } = self.guarantees;
        let (lag, left) = (
            self.guarantees.credit_limit() / unit,
            if self.guarantees.has_strict() { " that strict classes leave" } else { "" },
        );
        let promise = |(number, (is_strict, share)): (usize, (bool, u32))| match (is_strict, share) {
            (true, _) => {
                Some(format!("Class {number} is strict: only a strict class above it is served before it."))
            }
            (_, 0) => None,
            _ => Some(format!(
                "While class {number} has cells it is served first in {share}/{unit} of the slots{left}, falling behind by less than {lag}."
            )),
        };
        (!self.guarantees.is_empty())
            .then(|| (1..).zip(strict.into_iter().zip(shares)).filter_map(promise).join(" "))
    }

    pub fn rate(&self) -> String {
        let order = match self.pipeline {
            Pipeline::Interleaved => {
                format!(" in_ready holds one link's beats {LINK_SPACING} clocks apart.")
            }
            Pipeline::Forwarding | Pipeline::Compact => String::new(),
        };
        let beats = match self.beat_clocks() {
            1 => "clock".into(),
            clocks => format!("{clocks} clocks"),
        };
        format!(
            "A beat every {beats}, answered {} clocks later. One link in a closed loop takes {} clocks a slot.{order}",
            self.latency(),
            self.closed_loop_clocks()
        )
    }
}
