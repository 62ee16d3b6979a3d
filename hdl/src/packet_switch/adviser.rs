//! The guide, fed with the queues' lengths a row a clock.

use arbiloom_spec::guided::Guide;
use arbiloom_spec::index_bits;
use arbiloom_spec::packet_switch::PacketSwitch;

use crate::rtl::{BIT, Builder, Module, concat, mux, unsigned};
use crate::{crossbar, switch};

pub fn module(spec: &PacketSwitch, guide: &Guide, period: u32) -> Module {
    let (inputs, outputs, ports, count_bits) =
        (spec.inputs, spec.outputs, guide.0.shape.ports, spec.count_bits());
    let doc = format!(
        "Every {period} clocks, asks the guide for the matching that favours long queues most, and keeps its \
         answer."
    );
    let mut m = Builder::new("adviser", doc);
    let contending =
        m.input("contending", unsigned(inputs * outputs), "by input and then by output, where frames wait");
    let lengths = m.input("lengths", unsigned(inputs * outputs * count_bits), "their queues' pages");
    let core = m.instance("guide", &crossbar::module(&guide.0));

    m.section("The problem");
    let clock = m.register("clock", unsigned(index_bits(period as usize)));
    let wraps = m.wire("wraps", clock.equals(period - 1));
    m.next(&clock).reset(0).otherwise(mux(&wraps, clock.ty().zero(), &clock + 1));
    m.comment("The row that is sampled on this clock, if any.");
    let row = m.register("row", unsigned(ports));
    m.next(&row).reset(1).otherwise(concat([wraps, row.truncate(ports - 1)]));
    let [sampled, offering] = ["is_sampled", "offering"].map(|name| m.register(name, BIT));
    m.next(&sampled).reset(0).otherwise(row.any());
    m.next(&offering).reset(0).otherwise(sampled);
    let [requests, counts] = [("requests", contending), ("counts", lengths)].map(|(name, matrix)| {
        let width = matrix.width() / inputs;
        let chosen = m.tree(
            &format!("chosen_{name}"),
            inputs,
            |i| matrix.field(i, width).only_if(row.bit(i)),
            |a, b| a | b,
        );
        m.delay(name, chosen)
    });
    let level = switch::level::module(&spec.mapping(guide));
    let levels = m.gather("new_levels", outputs, |m, j| {
        let instance = m.instance("encoder", &level);
        m.connect(&instance, "count", counts.field(j, count_bits));
        instance.output("level")
    });
    let (requests, levels) = (m.delay("offered_requests", requests), m.delay("offered_levels", levels));
    m.connect(&core, "in_valid", offering);
    m.connect(&core, "in_request", requests.extend(ports));
    m.connect(&core, "in_priority", levels.extend(ports * guide.0.shape.priority_bits));
    m.connect(&core, "out_ready", true);

    m.section("The answer");
    let (answered, is_given) = (m.register("answered_row", row.ty()), core.output("out_valid"));
    m.next(&answered).reset(1).when(&is_given, answered.rotate_up(1));
    let rows = m.gather("answer", inputs, |m, i| {
        let pair = m.register("pair", unsigned(outputs));
        m.next(&pair).when(&is_given & answered.bit(i), core.output("out_grant").truncate(outputs));
        pair
    });
    m.comment("The pairs change together: part of one matching and part of another would clash.");
    let (is_whole, pairs) = (m.register("is_whole", BIT), m.register("kept_pairs", rows.ty()));
    m.next(&is_whole).reset(0).otherwise(is_given & answered.top_bit());
    m.next(&pairs).reset(0).when(is_whole, rows);
    m.output("pairs", pairs, "each input's output, if it has one");
    m.finish()
}
