//! The grants: the network's picks while it runs, and a greedy matching when its time is up.

use arbiloom_spec::annealed::{Annealed, ROUNDING_THRESHOLDS};

use super::neuron::reaches;
use crate::rtl::{BIT, Builder, Module, Type, Value, any, concat, mux, select, unsigned};

pub const LAST_PASS: usize = ROUNDING_THRESHOLDS.len();
pub const PASS: Type = unsigned(LAST_PASS.ilog2() as usize + 1);

/// The crosspoints of a row that this pass may grant.
pub fn eligible(spec: &Annealed, pass: &Value, potentials: &Value, requests: &Value) -> Value {
    let potentials = potentials.fields(spec.format.potential_bits);
    let above =
        |threshold| concat(potentials.iter().map(|potential| reaches(&potential.as_signed(), threshold)));
    let mut passes = ROUNDING_THRESHOLDS.map(above).to_vec();
    passes.push(requests.clone());
    select(pass, &passes)
}

/// The lowest of the bits that are set.
pub fn first(bits: &Value) -> Value {
    let earlier = |index| any((index > 0).then(|| bits.slice(0..index)));
    concat((0..bits.width()).map(|index| bits.bit(index) & !earlier(index)))
}

pub fn module(spec: &Annealed) -> Module {
    let (ports, bits) = (spec.shape.ports, spec.format.potential_bits);
    let row = unsigned(ports);
    let mut m = Builder::new(
        "grant_row",
        "An input's grant. It follows the network's picks. In rounding it takes its first candidate, \
         unless an earlier input claims that output too.",
    );
    let follow = m.input("follow", BIT, "take the picks");
    let round = m.input("round", BIT, "rounding is under way");
    let freeze = m.input("freeze", BIT, "the answer is on offer");
    let picks = m.input("picks", row, "the network's picks in this row");
    let pass = m.input("pass", PASS, "the pass of the rounding");
    let potentials = m.input("potentials", unsigned(ports * bits), "this row's potentials");
    let requests = m.input("requests", row, "this row's requests");
    let taken = m.input("taken", row, "the outputs that rounding has granted");
    let claimed = m.input("claimed", row, "the candidates of earlier inputs");

    let served = m.register("served", BIT);
    let candidates = (eligible(spec, &pass, &potentials, &requests) & !taken).only_if(!&served);
    let candidates = m.output("candidates", candidates, "the outputs that this input could have now");
    let won = m.output("won", first(&candidates) & !claimed, "the output that it gets now");
    m.next(&served).when(!&round, 0).when(won.any(), 1);
    let grant = m.register("kept_grant", row);
    m.next(&grant).when(!&freeze & !served, mux(follow, picks, won));
    m.output("grant", grant.only_if(freeze), "this row of the answer, while it is on offer");
    m.finish()
}
