//! A whole AXI4-Stream switch.

mod adviser;
mod choice;
mod contract;
mod counter;
mod input;
mod lists;
mod matcher;
mod output;
mod queue;
mod reader;
mod requests;
mod sizes;
mod writer;

use arbiloom_spec::packet_switch::PacketSwitch;
use arbiloom_spec::{Described, index_bits};

use crate::Hardware;
use crate::rtl::{BIT, Builder, Index, Instances, Module, Value, concat, mux, unsigned};

impl Hardware for PacketSwitch {
    fn module(&self) -> Module {
        let doc = format!(
            "{}. Each input keeps a queue for each output and class, and a matcher pairs free ports on every clock.",
            self.summary()
        );
        let mut m = Builder::with_ports("switch", doc, &self.ports());
        let inputs = m.instances("inputs", &input::module(self), self.inputs);
        let outputs = m.instances("outputs", &output::module(self), self.outputs);
        let matched = schedule(&mut m, self, &inputs, &outputs);

        m.section("The ports");
        let fields = self.beat_fields();
        m.each("each_input", self.inputs, |m, i| {
            let input = m.place(&inputs, i);
            m.connect(&input, "tvalid", m.port("s_axis_tvalid").bit(i));
            m.connect(
                &input,
                "beat",
                concat(fields.map(|(name, bits)| m.port(&format!("s_axis_{name}")).field(i, bits))),
            );
            m.connect(&input, "tdest", m.port("s_axis_tdest").field(i, self.dest_bits()));
            m.connect(&input, "matched", matched.field(i, self.outputs));
            m.connect(&input, "room", outputs.output("room").whole());
        });
        m.comment("Each output chooses among these in two clocks.");
        let beats = inputs.output("leaving").whole().fields(self.beat_bits()).into_iter().enumerate();
        let beats: Vec<_> = beats
            .map(|(i, beat)| if choice::is_late(i) { m.delay(&format!("late_beat_{i}"), beat) } else { beat })
            .collect();
        let beats = m.wire("beats", concat(beats));
        m.each("each_output", self.outputs, |m, j| {
            let output = m.place(&outputs, j);
            let sending = m.gather("sending", self.inputs, |_, i| inputs.output("sending").at(i).bit(j));
            m.connect(&output, "beats", &beats);
            m.connect(&output, "sending", sending);
            m.connect(&output, "tready", m.port("m_axis_tready").bit(j));
        });
        fields.iter().fold(0, |low, &(name, bits)| {
            let all = m.gather(name, self.outputs, |_, j| outputs.output("beat").at(j).part(low, bits));
            m.assign(&format!("m_axis_{name}"), all);
            low + bits
        });
        m.assign("s_axis_tready", inputs.output("tready").whole());
        m.assign("dropped", inputs.output("dropped").whole());
        m.assign("m_axis_tvalid", outputs.output("tvalid").whole());
        m.assign("m_axis_tid", outputs.output("tid").whole());
        m.finish()
    }

    fn contract(&self) -> Option<Module> {
        Some(contract::module(self))
    }
}

/// The new pairs on each clock, by input and then by output.
fn schedule(m: &mut Builder, spec: &PacketSwitch, inputs: &Instances, outputs: &Instances) -> Value {
    let matcher = m.instance("matcher", &matcher::module(spec));
    let guide = spec.guide.as_ref();
    let adviser = guide.map(|(guide, period)| m.instance("adviser", &adviser::module(spec, guide, *period)));
    m.section("What each output asks for");
    let (clock, tick) =
        (m.register("clock", unsigned(index_bits(spec.patience as usize))), m.register("tick", BIT));
    let wraps = m.wire("wraps", clock.equals(spec.patience - 1));
    m.next(&clock).reset(0).otherwise(mux(&wraps, clock.ty().zero(), &clock + 1));
    m.next(&tick).reset(0).otherwise(wraps);
    let requests = m.instances("requests", &requests::module(spec), spec.outputs);
    m.each("each_request", spec.outputs, |m, j| {
        let asker = m.place(&requests, j);
        for (port, classes) in [("wanted", spec.classes), ("is_served", spec.classes), ("owed", 1)] {
            let bit =
                |k: &Index| inputs.output(port).at(k % spec.inputs).bit(k / spec.inputs * spec.outputs + j);
            let column = m.gather(port, classes * spec.inputs, |_, k| bit(k));
            m.connect(&asker, port, column);
        }
        let advised = adviser.as_ref().filter(|_| spec.classes > 1).map(|it| ("advised", it.output("pairs")));
        for (port, matrix) in [("paired", matcher.output("paired"))].into_iter().chain(advised) {
            let column = m.gather(port, spec.inputs, |_, i| matrix.bit(i * spec.outputs + j));
            m.connect(&asker, port, column);
        }
        if spec.classes > 1 {
            m.connect(&asker, "free_inputs", matcher.output("free_inputs"));
        }
        m.connect(&asker, "room", outputs.output("open").at(j));
        m.connect(&asker, "tick", &tick);
    });
    let by_input = |m: &mut Builder, port: &str| {
        let row = |m: &mut Builder, i: &_| {
            m.gather(&format!("{port}_row"), spec.outputs, |_, j| requests.output(port).at(j).bit(i))
        };
        m.gather(&format!("{port}_by_input"), spec.inputs, row)
    };

    m.section("The matching");
    let request = by_input(m, "request");
    m.connect(&matcher, "request", request);
    m.connect(&matcher, "pressing", requests.output("pressing").whole());
    m.connect(&matcher, "input_released", inputs.output("releases").whole());
    for port in ["released"].into_iter().chain((spec.classes > 1).then_some("is_served")) {
        m.connect(&matcher, port, inputs.output(port).whole());
    }
    if let Some(adviser) = adviser {
        if spec.classes > 1 {
            m.connect(&adviser, "classes", requests.output("urgent_class").whole());
        }
        let contending = by_input(m, "contending");
        m.connect(&adviser, "contending", contending);
        m.connect(&adviser, "lengths", inputs.output("lengths").whole());
        m.connect(&matcher, "pairs", adviser.output("pairs"));
    }
    matcher.output("matched")
}
