//! Pairing free ports, in three pipelined clocks.
//!
//! Inputs propose, since an output that proposes often finds its input just taken. Each such loss puts a port three
//! clocks out of step with the rest, and ports that are not free together cannot follow the guide.

use arbiloom_spec::packet_switch::PacketSwitch;

use super::sizes::Sizes;
use crate::rivals::arbiter;
use crate::rtl::{Builder, Index, Module, Value, concat, unsigned};

pub fn module(spec: &PacketSwitch) -> Module {
    let (inputs, outputs, classes) = (spec.inputs, spec.outputs, spec.classes);
    let doc = format!(
        "Starts a round of matching on every clock: candidates, then each input's proposal, then each output's \
         choice. An input prefers an output that waits for it, then the guide's pair, then the most urgent class. \
         Crosspoint k joins input k / {outputs} to output k % {outputs}."
    );
    let mut m = Builder::new("matcher", doc);
    let (row, matrix) = (Sizes::of(spec).row, unsigned(inputs * outputs));
    let request = m.input("request", matrix, "the output would take a page from the input");
    let pressing = m.input("pressing", row, "the outputs that wait for one input");
    let served = (classes > 1)
        .then(|| m.input("is_served", unsigned(matrix.width * classes), "by input, class and output"));
    let pairs = if spec.guide.is_some() { m.input("pairs", matrix, "the guide's") } else { matrix.zero() };
    let input_released = m.input("input_released", unsigned(inputs), "the inputs that become free");
    let released = m.input("released", matrix, "and their outputs");
    let any_row = |m: &mut Builder, name: &str, matrix: &Value| {
        m.tree(name, inputs, |i| matrix.field(i, outputs), |a, b| a | b)
    };
    let column = |m: &mut Builder, name: &str, matrix: &Value, j: &Index| {
        m.gather(name, inputs, |_, i| matrix.bit(i * outputs + j))
    };

    m.section("Candidates");
    let (input_free, output_free) =
        (m.register("input_free", unsigned(inputs)), m.register("output_free", row));
    let possible = m.gather("possible", inputs, |_, i| {
        (request.field(i, outputs) & &output_free).only_if(input_free.bit(i))
    });
    let guided = m.wire("guided", &possible & &pairs);
    let output_guided = any_row(&mut m, "output_guided", &guided);
    let candidates = m.gather("candidates", inputs, |m, i| {
        let narrow = |among: &Value, preferred: Value| {
            among & (&preferred | !(among & &preferred).any().repeat(outputs))
        };
        let (possible, pair) = (possible.field(i, outputs), pairs.field(i, outputs));
        let of_class = |class: usize| {
            served.as_ref().map_or(row.most(), |served| served.field(i * classes + class, outputs))
        };
        let unclaimed = m.wire("unclaimed", narrow(&possible, pair.clone()) & (pair | !&output_guided));
        let usual = (0..classes - 1).fold(unclaimed, |among, class| narrow(&among, of_class(class)));
        let pressed = m.wire("pressed", possible & &pressing);
        let candidates = m.register("candidate", row);
        m.next(&candidates).reset(0).otherwise(&pressed | usual.only_if(!pressed.any()));
        candidates
    });

    m.section("Proposals");
    let paired = m.register("new_pairs", matrix);
    let proposer = arbiter("proposer", outputs);
    let is_busy = m.gather("is_busy", inputs, |_, i| paired.field(i, outputs).any());
    let will_be_free = m.wire("will_be_free", &input_free & !&is_busy | input_released);
    m.next(&input_free).reset(input_free.ty().most()).otherwise(&will_be_free);
    if classes > 1 {
        m.output("free_inputs", will_be_free, "the inputs that will be free on the next clock");
    }
    let proposals = m.gather("proposals", inputs, |m, i| {
        m.comment("An input hears of its proposal's fate three clocks later, and makes no other until then.");
        let awaited = m.register("awaited", unsigned(2));
        let is_ready = m.wire("is_ready", input_free.bit(i) & !awaited.any());
        let arbiter = m.instance("proposing", &proposer);
        m.connect(&arbiter, "request", candidates.field(i, outputs));
        m.connect(&arbiter, "served", paired.field(i, outputs));
        m.connect(&arbiter, "advance", is_busy.bit(i));
        m.next(&awaited).reset(0).otherwise(concat([&is_ready & arbiter.output("any"), awaited.bit(0)]));
        let proposal = m.register("proposal", row);
        let is_silent = m.reset() | !is_ready;
        m.next(&proposal).when(is_silent, 0).otherwise(arbiter.output("winner"));
        proposal
    });

    m.section("Choices");
    let chooser = arbiter("chooser", inputs);
    let (is_asked, is_released) =
        (any_row(&mut m, "is_asked", &proposals), any_row(&mut m, "is_released", &released));
    m.next(&output_free).reset(row.most()).otherwise(&output_free & !is_asked | is_released);
    let choices = m.array_of("choices", outputs, |m, j| {
        let (offers, served_input) =
            (column(m, "offers", &proposals, j), column(m, "served_input", &paired, j));
        let arbiter = m.instance("choosing", &chooser);
        m.connect(&arbiter, "request", offers);
        m.connect(&arbiter, "advance", served_input.any());
        m.connect(&arbiter, "served", served_input);
        arbiter.output("winner").only_if(output_free.bit(j))
    });
    let matched =
        m.gather("chosen", inputs, |m, i| m.gather("chosen_by", outputs, |_, j| choices.at(j).bit(i)));
    m.next(&paired).reset(0).otherwise(&matched);
    m.output("matched", matched, "the new pairs");
    m.output("paired", paired, "those of the last clock");
    m.finish()
}
