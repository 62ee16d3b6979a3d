//! ε-greedy exploration: each link's random generator and falling ε.

use arbiloom_spec::sarsa::{Exploration, Sarsa};

use super::parts::{PerLink, Stages, times, up_to};
use crate::rtl::{BIT, Builder, Module, Value, concat, mux, unsigned};

pub fn is_needed(sarsa: &Sarsa) -> bool {
    sarsa.epsilon_port || sarsa.exploration.start > 0
}

/// The outputs come one clock after the inputs, or two in a deep pipeline.
pub fn module(sarsa: &Sarsa, stages: Stages) -> Module {
    let mut m = Builder::new(
        "explorer",
        "Decides whether a slot serves a class at random, and which. Each link has a linear-feedback shift \
         register of its own, which makes all the bits that a slot needs at once.",
    );
    let step = m.input("step", BIT, "a slot that may explore");
    let link = m.input("link", unsigned(sarsa.link_bits()), "its link");
    let steps = if stages.deep { m.register("steps", BIT) } else { step.clone() };
    if stages.deep {
        m.next(&steps).initially(0).otherwise(step);
    }
    let stepping_link = stages.hold(&mut m, "stepping_link", link.clone());

    let (length, bits) = (Exploration::LENGTH, sarsa.exploration.bits);
    let used = bits + sarsa.pick_bits();
    let start = |link| sarsa.random_start(link as u64);
    let generator = PerLink::new(&mut m, "generator", unsigned(length), sarsa.links, start);
    let random = stages.hold(&mut m, "random", generator.read(&link));
    let fresh = random.slice(length - used..length) ^ random.slice(Exploration::TAP - used..Exploration::TAP);
    generator.write(&mut m, &steps, &stepping_link, concat([fresh, random.truncate(length - used)]));

    let threshold = if sarsa.epsilon_port {
        let epsilon = m.input("epsilon", unsigned(bits), "the chance of exploring, in 65,536ths");
        stages.hold(&mut m, "threshold", epsilon)
    } else {
        schedule(&mut m, sarsa, stages, &link, &steps, &stepping_link)
    };
    let width = bits.max(threshold.width());
    let is_under = random.truncate(bits).extend(width).less_than(threshold.extend(width));
    let explores = m.delay("explores", steps & is_under);
    let scaled =
        times(&random.slice(bits..used), sarsa.classes.len() as u32, sarsa.pick_bits() + sarsa.class_bits());
    let picked = m.delay("picked", scaled.shift_right_floor(sarsa.pick_bits()));
    m.output("explore", explores, "the slot serves `pick`");
    m.output("pick", picked, "a class at random");
    m.finish()
}

/// The threshold under which a random number means exploring.
fn schedule(
    m: &mut Builder,
    sarsa: &Sarsa,
    stages: Stages,
    link: &Value,
    steps: &Value,
    stepping_link: &Value,
) -> Value {
    let Exploration { start, floor, half_life, .. } = sarsa.exploration;
    if half_life == 0 {
        return up_to(start).constant(start.into());
    }
    m.comment(format!("The threshold halves every {half_life} slots, down to {floor}."));
    let thresholds = PerLink::new(m, "thresholds", up_to(start), sarsa.links, |_| start);
    let ages = PerLink::new(m, "ages", up_to(half_life - 1), sarsa.links, |_| 0);
    let threshold = stages.hold(m, "threshold", thresholds.read(link));
    let age = stages.hold(m, "age", ages.read(link));
    let is_due = m.wire("is_due", age.equals(half_life - 1));
    let wraps = half_life == 1 << age.width();
    ages.write(
        m,
        steps,
        stepping_link,
        if wraps { &age + 1 } else { mux(&is_due, age.ty().zero(), &age + 1) },
    );
    let half = threshold.shift_right_floor(1).extend(threshold.width());
    let halved = mux(half.less_than(floor), half.ty().constant(floor.into()), &half);
    thresholds.write(m, &(steps & is_due), stepping_link, halved);
    threshold
}
