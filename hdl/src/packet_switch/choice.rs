//! A wide multiplexer in few LUTs.

use crate::rtl::{Builder, Value, any, mux, tree};

/// The options that one chain chooses among. A longer one would be too slow.
const CHAIN: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Chain {
    Whole,
    /// A register halves it. The choice takes a clock more, and the options that are [`is_late`] come a clock later.
    Cut,
}

pub fn is_late(option: usize) -> bool {
    option % CHAIN >= CHAIN / 2
}

/// The option whose bit of `next` was high a clock ago, or zero. A chain takes one LUT of four inputs for each two
/// options, where a tree would take a quarter more.
pub fn choose(m: &mut Builder, options: &[Value], next: &Value, chain: Chain) -> Value {
    let (ty, next) = (options[0].ty(), next.fields(1));
    m.comment(
        "Each bit carries \"take the odd one\" along a chain, until the chosen pair puts its data there.",
    );
    let chains = (0..options.len()).step_by(CHAIN).map(|first| {
        let [middle, end] = [CHAIN / 2, CHAIN].map(|length| options.len().min(first + length));
        let odd = next[first..end].iter().skip(1).step_by(2).cloned().reduce(|a, b| a | b);
        let mut carried =
            odd.map_or(ty.zero(), |odd| m.delay(&format!("is_odd_from_{first}"), odd).repeat(ty.width));
        for even in (first..end).step_by(2) {
            let odd = (even + 1).min(end - 1);
            let mut is_chosen = m.delay(&format!("pair_{even}_is_chosen"), any(&next[even..=odd]));
            if chain == Chain::Cut && is_late(even) {
                is_chosen = m.delay(&format!("pair_{even}_was_chosen"), is_chosen);
            }
            let data = &options[even] & !&carried | &options[odd] & &carried;
            let (name, past) = (format!("past_pair_{even}"), mux(is_chosen, data, carried));
            let is_cut = chain == Chain::Cut && odd + 1 == middle;
            carried = if is_cut { m.delay(&name, past) } else { m.wire(&name, past) };
        }
        carried
    });
    tree(chains, |a, b| a | b)
}
