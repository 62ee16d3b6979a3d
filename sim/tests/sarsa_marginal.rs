//! The default rule: what it computes, and that it pays.

use arbiloom_sim::sarsa::{Control, Judge, Learner, RuleComparison, Slot};
use arbiloom_spec::Design;
use arbiloom_spec::sarsa::{Sarsa, room_level};

fn sarsa(name: &str, settings: &str) -> Sarsa {
    Design::example(name, settings).sarsa("this test").unwrap().clone()
}

/// The manual's rule in real numbers. Dither may round it either way, and must favour neither.
#[test]
fn every_update_is_the_manuals_rounded_without_bias() {
    let sarsa = sarsa("uplink", "replay=0 q_bits=20 class.2.delay_weight=0.015625 class.4.buffer=24");
    let (mut comparison, one) = (RuleComparison::new(&sarsa, 0), 2f64.powi(sarsa.fraction_bits as i32));
    let (mut earlier, mut bias, mut updates) = (None::<Slot>, 0.0, 0.0);
    for _ in 0..50_000 {
        let (slot, table) = (comparison.links[0].slot, comparison.learner().table().to_vec());
        comparison.run(1);
        let Some(earlier) = earlier.replace(slot) else { continue };
        let entry = |class: usize, seen: &Slot, cells: u32| {
            let room = sarsa.classes[class].buffer - cells;
            sarsa.row_start(class, seen.arrivals[class] > 0) + room_level(room) as usize
        };
        let value =
            |class, cells| if cells == 0 { 0.0 } else { f64::from(table[entry(class, &slot, cells)]) };
        let bids = [0, 1, 2, 3].map(|class| value(class, slot.occupancy[class]));
        let is_unreached = |sixteenths: &&f64| bids.iter().all(|&bid| bid < *sixteenths / 16.0 * one);
        let alpha = 0.125 / 4f64.powi([5.0, 7.0, 10.0].iter().filter(is_unreached).count() as i32);
        for (index, class) in sarsa.classes.iter().enumerate() {
            let rival = (0..4).filter(|&other| other != index).map(|other| bids[other]).fold(0.0, f64::max);
            let cell = (slot.occupancy[index] + slot.drops[index] - slot.arrivals[index]).max(1);
            let after = cell + slot.arrivals[index];
            let future = match after > class.buffer {
                true => f64::from(class.weight) * one,
                false => {
                    // Only class 1 cannot outrun the link.
                    let gamma = if index == 0 { 127.0 / 128.0 } else { 1023.0 / 1024.0 };
                    gamma * rival.max(value(index, after - 1)).min(value(index, after))
                }
            };
            let place = entry(index, &earlier, cell);
            let old = f64::from(table[place]);
            let exact = old + alpha * (sarsa.delay_gain() * class.delay_weight * one + future - old);
            let error = f64::from(comparison.learner().table()[place]) - exact;
            assert!(error.abs() < 1.0, "class {index} in {slot:?}: {error}");
            (bias, updates) = (bias + error, updates + 1.0);
        }
    }
    assert!(f64::abs(bias / updates) < 0.005, "{}", bias / updates);
}

#[test]
fn replay_gives_the_arrivals_to_each_room_in_turn() {
    let sarsa = sarsa("atm-2", "rule=marginal replay=1 alpha=1 gamma=0 fraction_bits=3");
    let mut learner = Learner::new(&sarsa, 0);
    learner.table_mut()[..5].fill(0);
    // Class 2 is full, so every slot is congested, and three cells of class 1 keep coming.
    let slot = Slot { occupancy: [3, 5, 0, 0], arrivals: [3, 1, 0, 0], drops: [0, 1, 0, 0] };
    for _ in 0..5 {
        learner.step(&slot, Control::default());
    }
    // An eighth of the way to a drop, which costs 16 units, in each room that they overflow.
    assert_eq!(learner.table()[..5], [2, 2, 2, 0, 0]);
}

#[test]
fn the_defaults_beat_every_fixed_rule() {
    for (name, settings, most) in
        [("uplink", "", 0.9), ("batches", "rule=marginal", 0.9), ("drift", "rule=marginal", 0.95)]
    {
        let mut comparison = RuleComparison::new(&sarsa(name, settings), 0);
        comparison.run(1_000_000);
        let losses: Vec<_> = comparison.links.iter().map(|link| link.counts.loss(&sarsa(name, ""))).collect();
        assert!(losses[1..].iter().all(|rival| losses[0] < most * rival), "{name}: {losses:?}");
    }
}

#[test]
fn the_defaults_hold_their_own_under_delay_weights_and_guarantees() {
    for settings in
        ["class.1.delay_weight=0.1 class.2.delay_weight=0.01", "class.4.min_share=0.3", "class.1.strict=true"]
    {
        let sarsa = sarsa("uplink", settings);
        let mut comparison = RuleComparison::new(&sarsa, 0);
        comparison.run(1_000_000);
        let losses: Vec<_> = comparison.links.iter().map(|link| link.counts.loss(&sarsa)).collect();
        assert!(losses[1..].iter().all(|rival| losses[0] < *rival), "{settings}: {losses:?}");
    }
}

#[test]
fn a_delay_weight_buys_a_short_wait_at_near_the_least_cost() {
    for rule in ["marginal", "afterstate"] {
        let run = |more: &str| {
            let sarsa = sarsa("batches", &format!("rule={rule} alpha=1/128 {more}"));
            let mut comparison = RuleComparison::new(&sarsa, 0);
            comparison.run(500_000);
            (comparison.links[0].counts, sarsa)
        };
        let ((careless, _), (careful, sarsa)) = (run(""), run("class.2.delay_weight=0.05"));
        assert!(careful.mean_delay(1).unwrap() < careless.mean_delay(1).unwrap() / 4.0, "{rule}");
        let excess = Judge::new(&sarsa).unwrap().excess(careful.loss(&sarsa)).unwrap();
        assert!(excess < 0.15, "{rule}: {excess}");
    }
}
