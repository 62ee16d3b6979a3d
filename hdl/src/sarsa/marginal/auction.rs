//! The classes' bids, compared.

use arbiloom_spec::sarsa::{CONGESTION_STEPS, Sarsa};
use itertools::Itertools;

use crate::rtl::{BIT, Builder, Claim, Module, Value, all, any, concat, mux, select, tree, unsigned};
use crate::sarsa::parts::up_to;

pub fn module(sarsa: &Sarsa) -> Module {
    let mut m = Builder::new(
        "auction",
        "Each class bids the value of its last cell: 0 if it has none, and the most if a guarantee serves it. Every pair of \
         bids is compared at once, so no comparison waits for another.",
    );
    let (classes, word) = (sarsa.classes.len(), unsigned(sarsa.q_bits));
    let values = m.input("values", unsigned(classes * word.width), "from each class's table, class 1 lowest");
    let has_cells = m.input("has_cells", unsigned(classes), "a bit for each class");
    let closes = m.input("closes", BIT, "a clock after the values: keep the outcome for the updates");

    let claims = (!sarsa.guarantees.is_empty())
        .then(|| m.input("claims", unsigned(classes), "the classes that a guarantee serves"));

    let offer = |class: usize| {
        m.wire(&format!("offer{}", class + 1), values.field(class, word.width).only_if(has_cells.bit(class)))
    };
    let offers = (0..classes).map(offer).collect_vec();
    let bid = |(class, offer): (usize, &Value)| match &claims {
        Some(claims) => m.wire(&format!("bid{}", class + 1), offer | claims.bit(class).repeat(word.width)),
        None => offer.clone(),
    };
    let bids = offers.iter().enumerate().map(bid).collect_vec();
    let over = |later: usize| {
        let name = |earlier: usize| format!("bid{}_is_over_{}", later + 1, earlier + 1);
        (0..later)
            .map(|earlier| m.delay(&name(earlier), bids[later].greater_than(&bids[earlier])))
            .collect_vec()
    };
    let is_over = (0..classes).map(over).collect_vec();
    let learned = (0..classes).filter(|&class| !sarsa.guarantees.strict[class]);
    let is_high = |(step, least): (usize, u32)| {
        // The tools would compare the low bits too, though the constant has only zeros there.
        let zeros = least.trailing_zeros() as usize;
        let reaches = |class: usize| offers[class].shift_right_floor(zeros).at_least(least >> zeros);
        m.delay(&format!("a_bid_reaches_step{step}"), any(learned.clone().map(reaches)))
    };
    let are_high = (1..).zip(sarsa.congested_bids()).map(is_high).collect_vec();
    let step = |number| up_to(CONGESTION_STEPS as u32).constant(number);
    let congestion =
        (1..).zip(are_high).fold(step(0), |lower, (number, is_high)| mux(is_high, step(number), lower));
    let bids = (1..).zip(&bids).map(|(number, bid)| m.delay(&format!("compared{number}"), bid)).collect_vec();

    // Of `values`, the one that belongs to the highest bidder but `excluded`.
    let best = |excluded: Option<usize>, values: &[Value]| {
        let bidders = || (0..classes).filter(move |&class| Some(class) != excluded);
        let outbids = |class: usize, other: usize| {
            if other < class { is_over[class][other].clone() } else { !&is_over[other][class] }
        };
        let wins = |class| all(bidders().filter(|&other| other != class).map(|other| outbids(class, other)));
        tree(bidders().map(|class| values[class].only_if(wins(class))), |a, b| a | b)
    };
    let numbers = (0..classes).map(|class| unsigned(sarsa.class_bits()).constant(class as i64)).collect_vec();
    let winner = m.output("winner", best(None, &numbers), "the highest bidder, a clock after the values");
    let rivals = (0..classes)
        .map(|class| m.wire(&format!("rival{}", class + 1), best(Some(class), &bids)))
        .collect_vec();
    let mut keep = |name: &str, value: Value, doc: &str| {
        let kept = m.register(&format!("kept_{name}"), value.ty());
        m.next(&kept).when(&closes, value);
        m.output(name, kept, doc);
    };
    keep("rival_bids", concat(&rivals), "for each class, the highest of the others' bids");
    keep(
        "congestion",
        congestion,
        "how near the highest bid of a class that is not strict is to the cheapest drop",
    );

    let highest = select(&winner, &bids);
    m.property(
        Claim::Assert,
        "highest_bid_wins",
        closes.implies(all(bids.iter().map(|bid| highest.at_least(bid)))),
    );
    let is_highest_other = |class: usize| {
        let others = || bids.iter().enumerate().filter(move |&(other, _)| other != class).map(|(_, bid)| bid);
        all(others().map(|bid| rivals[class].at_least(bid)))
            & any(others().map(|bid| rivals[class].equals(bid)))
    };
    m.property(
        Claim::Assert,
        "rival_bid_is_the_highest_other",
        closes.implies(all((0..classes).map(is_highest_other))),
    );
    m.finish()
}
