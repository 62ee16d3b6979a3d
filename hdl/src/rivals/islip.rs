//! One iteration of iSLIP.

use crate::rtl::{BIT, Builder, Module, Value, any, concat, mux, unsigned};

pub fn picker(ports: usize) -> Module {
    let mut m = Builder::new(
        "picker",
        "One iteration of iSLIP. Each output grants one of the inputs that request it, and each input accepts \
         one of its grants. Only pairs made in a problem's first iteration move the pointers.",
    );
    let live = super::live(&mut m, ports);
    let working = m.input("working", BIT, "this clock is an iteration");
    let first = m.input("first", BIT, "it is the problem's first");
    let moves_pointers = m.wire("moves_pointers", working & first);

    let arbiter = arbiter(ports);
    let mut arbiters =
        |role| (0..ports).map(|port| m.instance(&format!("{role}_{port}"), &arbiter)).collect::<Vec<_>>();
    let (grants, accepts) = (arbiters("grant"), arbiters("accept"));
    for (port, (grant, accept)) in grants.iter().zip(&accepts).enumerate() {
        m.connect(grant, "request", concat(live.fields(ports).iter().map(|row| row.bit(port))));
        let accepted = any(accepts.iter().map(|accept| accept.output("winner").bit(port)));
        m.connect(grant, "advance", &moves_pointers & accepted);

        let offers = concat(grants.iter().map(|grant| grant.output("winner").bit(port)));
        let offers = m.wire(&format!("offers_{port}"), offers);
        m.connect(accept, "advance", &moves_pointers & offers.any());
        m.connect(accept, "request", offers);
    }
    super::pairs(&mut m, ports, |input, output| accepts[input].output("winner").bit(output));
    m.finish()
}

fn arbiter(ports: usize) -> Module {
    let mut m = Builder::new("arbiter", "Round robin: the first request at or after the pointer wins.");
    let request = m.input("request", unsigned(ports), "those that ask");
    let advance = m.input("advance", BIT, "move the pointer to just past the winner");
    m.comment("The pointer, as the places from it to the end. With none, the search starts at 0.");
    let ahead = m.register("ahead", unsigned(ports));
    let early = m.wire("early", &request & &ahead);
    let past_first_early = m.wire("past_first_early", past_first(&early));
    let past_first_request = m.wire("past_first_request", past_first(&request));
    let any_early = m.wire("any_early", early.any());
    m.next(&ahead).reset(0).when(advance, mux(&any_early, &past_first_early, &past_first_request));
    let winner = mux(any_early, early & !past_first_early, request & !past_first_request);
    m.output("winner", winner, "one of them, if any");
    m.finish()
}

/// The places above the lowest bit that is set.
fn past_first(bits: &Value) -> Value {
    concat((0..bits.width()).map(|place| any((place > 0).then(|| bits.slice(0..place)))))
}
