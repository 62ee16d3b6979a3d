//! One crosspoint's neuron.

use arbiloom_spec::bits_for;
use arbiloom_spec::projection::{BRIGHTNESS_BITS, Projection, Step};

use super::Widths;
use crate::rtl::{BIT, Builder, Module, Value, concat, signed, tree, unsigned};

pub fn module(network: &Projection, widths: Widths) -> Module {
    let (bits, state) = (network.shape.priority_bits, unsigned(network.state_bits));
    let doc = format!(
        "One crosspoint. Its output v is a fraction of {} bits, and an iteration makes it \
         clip(v + drive - row_offset - column_mean). The drive is the time step times the frame's weight: \
         that differs from the descent along the cost only by a constant, which the projection removes.",
        state.width
    );
    let mut m = Builder::new("neuron", doc);
    let load = m.input("load", BIT, "take the next three");
    let request = m.input("request", BIT, "a frame waits here");
    let level = m.input("level", unsigned(bits), "its priority");
    let start = m.input("start", state, "the output to begin with");
    let update = m.input("update", BIT, "this clock ends an iteration");
    let row_offset = m.input("row_offset", signed(widths.offset), "the row's mean, less the lift");
    let column_mean = m.input("column_mean", unsigned(widths.mean), "the column's mean");

    let weight = m.wire("weight", ((!level).extend(bits + 1) + 1).only_if(&request));
    let new_drive = times_step(&mut m, network, &weight);
    let drive = m.register("drive", new_drive.ty());
    let has_frame = m.register("has_frame", BIT);
    let v = m.register("v", state);
    let potential = v.extend(widths.potential) + drive.extend(widths.potential);
    let potential = m.output("potential", potential, "v after the gradient step");
    let wide = row_offset.ty();
    let projected = m.wire("projected", potential.widen(wide) - column_mean.widen(wide) - row_offset);
    m.next(&drive).when(&load, new_drive);
    m.next(&has_frame).when(&load, request);
    m.next(&v).when(load, start).when(update, projected.saturate(state));

    let lit = m.output("lit", v.at_least(network.upper_threshold), "v is at or over the upper threshold");
    m.output("dark", v.at_most(network.lower_threshold), "v is at or under the lower threshold");
    let brightness = v.shift_right_floor(state.width - BRIGHTNESS_BITS);
    m.output("rank", !concat([brightness, lit]), "its priority in rounding: 0 is the brightest");
    m.output("requested", has_frame, "a frame waits here");
    m.finish()
}

/// The floor of `weight` times the step, by shifts and adds: there are too many neurons for a DSP each.
fn times_step(m: &mut Builder, network: &Projection, weight: &Value) -> Value {
    let step = network.step;
    let zeros = step.trailing_zeros();
    let factor = step.to_bits() >> zeros;
    let places = (0..bits_for(factor)).filter(|place| factor >> place & 1 == 1);
    let product = tree(places.map(|place| weight.shift_left(place)), |a, b| a.add_widening(&b));
    let product = m.wire(&format!("weight_times_{factor}"), product);
    let drive = match zeros.checked_sub(Step::FRAC_NBITS) {
        Some(places) => product.shift_left(places as usize),
        None => product.shift_right_floor((Step::FRAC_NBITS - zeros) as usize),
    };
    drive.truncate(bits_for(network.drive(network.shape.levels()).into()))
}
