//! A wide multiplexer in few LUTs.

use crate::rtl::{Builder, Value, any, mux, tree};

/// The options that one chain chooses among. A longer one would be too slow.
const CHAIN: usize = 8;

/// The option whose bit of `next` was high a clock ago, or zero. A chain takes one LUT of four inputs for each two
/// options, where a tree would take a quarter more.
pub fn choose(m: &mut Builder, options: &[Value], next: &Value) -> Value {
    let (ty, next) = (options[0].ty(), next.fields(1));
    m.comment(
        "Each bit carries \"take the odd one\" along a chain, until the chosen pair puts its data there.",
    );
    let chains = (0..).step_by(CHAIN).zip(options.chunks(CHAIN).zip(next.chunks(CHAIN)));
    let chains = chains.map(|(first, (options, next))| {
        let odd = next.iter().skip(1).step_by(2).cloned().reduce(|a, b| a | b);
        let odd = odd.map_or(ty.zero(), |odd| m.delay(&format!("is_odd_from_{first}"), odd).repeat(ty.width));
        let pairs = (first..).step_by(2).zip(options.chunks(2).zip(next.chunks(2)));
        pairs.fold(odd, |carried, (first, (pair, next))| {
            let is_chosen = m.delay(&format!("pair_{first}_is_chosen"), any(next));
            let data = match pair {
                [even, odd] => even & !&carried | odd & &carried,
                _ => pair[0].clone(),
            };
            m.wire(&format!("past_pair_{first}"), mux(is_chosen, data, carried))
        })
    });
    tree(chains, |a, b| a | b)
}
