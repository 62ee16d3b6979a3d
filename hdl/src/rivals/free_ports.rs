//! What is left to match, for a picker that only chooses.

use crate::rtl::{BIT, Builder, Value, concat, tree, unsigned};

pub struct FreePorts {
    /// The requests whose input and output are both free.
    pub live: Value,
    pub working: Value,
    inputs: Value,
    outputs: Value,
}

impl FreePorts {
    pub fn new(m: &mut Builder, ports: usize) -> Self {
        let request = m.input("request", unsigned(ports * ports), "a frame waits");
        let working = m.input("working", BIT, "this clock is an iteration");
        let [inputs, outputs] = ["input_free", "output_free"].map(|name| m.register(name, unsigned(ports)));
        m.comment("The requests whose input and output are both free.");
        let live =
            m.wire("live", request & concat((0..ports).map(|input| outputs.only_if(inputs.bit(input)))));
        m.output("any_live", live.any(), "some request joins two free ports");
        Self { live, working, inputs, outputs }
    }

    /// Takes the ports of each input and output that `is_picked`.
    pub fn pair(self, m: &mut Builder, is_picked: impl Fn(usize, usize) -> Value) {
        let ports = self.inputs.width();
        let row = |input| concat((0..ports).map(|output| is_picked(input, output)));
        let rows: Vec<_> = (0..ports).map(|input| m.wire(&format!("pairs_{input}"), row(input))).collect();
        m.output("pairs", concat(&rows), "such requests, at most one in each row and column");
        let matched = [concat(rows.iter().map(Value::any)), tree(rows, |a, b| a | b)];
        for (free, matched) in [self.inputs, self.outputs].iter().zip(matched) {
            m.next(free).when(!&self.working, free.ty().most()).otherwise(free & !matched);
        }
    }
}
