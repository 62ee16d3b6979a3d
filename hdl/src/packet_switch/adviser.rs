//! The guide, fed with the queues' lengths a row a clock.

use arbiloom_spec::guided::Guide;
use arbiloom_spec::index_bits;
use arbiloom_spec::packet_switch::PacketSwitch;

use super::choice::{Chain, choose};
use crate::rtl::{BIT, Builder, Module, concat, mux, unsigned};
use crate::{crossbar, switch};

pub fn module(spec: &PacketSwitch, guide: &Guide, period: u32) -> Module {
    let (inputs, outputs, ports, count_bits) =
        (spec.inputs, spec.outputs, guide.0.shape.ports, spec.count_bits());
    let doc = format!(
        "Every {period} clocks, asks the guide for the matching that favours urgent and long queues most, and keeps its \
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
    let next_row = mux(m.reset(), row.ty().constant(1), concat([wraps, row.truncate(ports - 1)]));
    let next_row = m.wire("next_row", next_row);
    m.next(&row).otherwise(&next_row);
    let [sampled, offering] = ["is_sampled", "offering"].map(|name| m.register(name, BIT));
    m.next(&sampled).reset(0).otherwise(row.any());
    m.next(&offering).reset(0).otherwise(sampled);
    let rows =
        (0..inputs).map(|i| concat([contending.field(i, outputs), lengths.field(i, outputs * count_bits)]));
    let rows: Vec<_> = rows.enumerate().map(|(i, row)| m.wire(&format!("row_{i}"), row)).collect();
    let chosen = choose(&mut m, &rows, &next_row.truncate(inputs), Chain::Whole);
    let chosen = m.delay("sampled_row", chosen);
    let (requests, counts) = (chosen.truncate(outputs), chosen.shift_right_floor(outputs));
    let level = switch::level::module(&spec.mapping(guide));
    let class_bits = spec.dest_bits() - spec.output_bits();
    let classes = (class_bits > 0).then(|| {
        let classes =
            m.input("classes", unsigned(outputs * class_bits), "by output, the class of those frames");
        m.delay("sampled_classes", classes)
    });
    let levels = m.gather("new_levels", outputs, |m, j| {
        let instance = m.instance("encoder", &level);
        m.connect(&instance, "count", counts.field(j, count_bits));
        // The class takes the level's top bits, so that no length outweighs it.
        let class = classes.as_ref().map(|classes| classes.field(j, class_bits));
        concat([instance.output("level")].into_iter().chain(class)).shift_right_floor(class_bits)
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
