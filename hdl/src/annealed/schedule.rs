//! The annealing schedule: when the gain doubles, what it takes in, and when the network starts again.

use arbiloom_spec::annealed::{Annealed, JITTER_BITS, NOISE_TAPS};
use arbiloom_spec::crossbar::ITERATION_BITS;
use arbiloom_spec::{bits_for, index_bits};

use crate::rtl::{BIT, Builder, Instance, Module, Type, Value, any, bit, concat, mux, select, unsigned};

pub const PLANE_DOC: &str = "marks the bit of the priority that the next doubling takes in, if any";

/// One bit for each of the priority's that an attempt does not start with.
pub fn plane_type(spec: &Annealed) -> Type {
    unsigned(spec.shape.priority_bits.saturating_sub(spec.format.again.planes).max(1))
}

/// The noise at a crosspoint, from the schedule's `noise` output.
pub fn noise_at(noise: &Value, row: usize, column: usize) -> Value {
    let ports = noise.width() / 2;
    noise.bit((row + column) % ports) ^ noise.bit(ports + column)
}

/// Whether the line with this `number` takes small steps.
pub fn is_gentle(schedule: &Instance, number: &Value) -> Value {
    schedule.output("gentle") & schedule.output("turn").differs(number)
}

pub fn line_number(spec: &Annealed, line: usize) -> Value {
    unsigned(spec.schedule.turn_bits).pattern(line as u64)
}

pub fn module(spec: &Annealed) -> Module {
    let (schedule, ports, priority_bits) = (&spec.schedule, spec.shape.ports, spec.shape.priority_bits);
    let mut m = Builder::new(
        "schedule",
        "The annealing schedule. A phase settles the network at one gain, and ends by doubling it. An attempt \
         that runs out of planes, or is spoiled, gives way to a more patient one.",
    );
    let load = m.input("load", BIT, "start a new problem");
    let decide = m.input("decide", BIT, "decide what the columns' step of this iteration does");
    let done = m.input("done", BIT, "the last decision has been carried out");
    let quiet = m.input("quiet", BIT, "no column was far from its aim in the last iteration");
    let idling = m.input("idling", BIT, "a slack neuron had an output");
    let returned = m.input("returned", BIT, "a saturated neuron had come back");

    m.comment("The iterations decided so far.");
    let iterations = m.register("count", unsigned(bits_for(spec.max_iterations.into())));
    m.comment("The iterations decided in this phase. It stops at its greatest value.");
    let age = m.register("age", unsigned(schedule.age_bits()));
    m.comment("The bit planes taken in.");
    let planes = m.register("planes", unsigned(bits_for(schedule.planes as u64)));
    let attempt = m.register("attempt", unsigned(index_bits(schedule.attempts.len())));
    let [was_careful, was_spoiled] = ["was_careful", "was_spoiled"].map(|name| m.register(name, BIT));
    let [double, restart] = ["is_doubling", "restarting"].map(|name| m.register(name, BIT));
    let stream = m.register("stream", unsigned(schedule.noise_bits()));
    let careful = m.wire("careful", &was_careful | idling);
    let spoiled = m.wire("spoiled", &was_spoiled | returned);

    let lasted = |length: &u16| age.at_least(length - 1);
    let quick = select(&planes, &schedule.quick_phases.iter().map(lasted).collect::<Vec<_>>());
    let settled = lasted(&schedule.attempts[0].patience) | quiet & age.any();
    let patience: Vec<_> =
        schedule.attempts.iter().map(|attempt| age.ty().constant(attempt.patience.into())).collect();
    let patient =
        age.at_least(select(&attempt, &patience) | stream.truncate(JITTER_BITS).extend(age.width()));
    let is_over = m.wire("phase_over", mux(attempt.any(), patient, mux(&careful, settled, quick)));
    let has_failed = m.wire("failed", &spoiled | &is_over & planes.equals(schedule.planes));
    let restarts = m.wire("restarts", &decide & &has_failed & iterations.less_than(schedule.last_restart));
    let may_double = iterations.less_than(schedule.last_doubling);
    let doubles = m.wire("doubles", &decide & is_over & !has_failed & may_double);

    m.next(&iterations).when(&load, 0).when(&decide, &iterations + 1);
    m.next(&double).when(&load, 0).when(&decide | &done, &doubles);
    m.next(&restart).when(&load, 0).when(&decide | &done, &restarts);
    m.next(&age).when(any([&load, &doubles, &restarts]), 0).when(&decide & !age.all(), &age + 1);
    m.next(&planes)
        .when(&load, spec.format.first.planes)
        .when(&restarts, spec.format.again.planes)
        .when(&doubles, &planes + 1);
    let following = mux(attempt.equals(schedule.attempts.len() - 1), attempt.ty().constant(1), &attempt + 1);
    m.next(&attempt).when(&load, 0).when(&restarts, following);
    m.next(&was_careful).when(&load, 0).otherwise(careful);
    m.next(&was_spoiled).when(&load | &restart, 0).otherwise(&spoiled);

    let first = schedule.first_noise(spec.seed);
    let taken = concat(NOISE_TAPS.map(|tap| stream.bit(tap))).parity();
    m.next(&stream)
        .when(&load, concat((0..stream.width()).map(|index| bit(first >> index & 1 == 1))))
        .when(&doubles, concat([taken, stream.truncate(stream.width() - 1)]));

    let gentle: Vec<_> = schedule.attempts.iter().map(|attempt| bit(attempt.is_gentle)).collect();
    let is_next =
        |bit: usize| planes.equals(priority_bits - 1 - bit) & (priority_bits > spec.format.again.planes);
    m.output("plane", concat((0..plane_type(spec).width).map(is_next)), PLANE_DOC);
    let noisy = planes.at_least(schedule.first_noise_plane);
    m.output(
        "noise",
        stream.truncate(2 * ports).only_if(noisy),
        "bits that break ties, once they can do no harm",
    );
    let at_first_gain = attempt.equals(0) & planes.equals(spec.format.first.planes);
    m.output("at_first_gain", at_first_gain, "the gain is the one that the problem started with");
    m.output("doubling", double, "the columns' step doubles the potentials");
    m.output("restart", restart, "the columns' step clears them");
    m.output("gentle", select(&attempt, &gentle), "take small steps");
    m.output("turn", age.truncate(schedule.turn_bits), "except in lines whose number ends in these bits");
    m.output("trusted", !spoiled, "no saturated neuron has come back in this attempt");
    m.output("iterations", iterations.extend(ITERATION_BITS), "the iterations begun");
    m.finish()
}

/// Whether `iterations` has reached the deadline that was in force when `load` was last high.
pub fn is_due(m: &mut Builder, spec: &Annealed, load: &Value, iterations: &Value) -> Value {
    let is_last = iterations.equals(spec.max_iterations);
    if !spec.has_deadline_port {
        return is_last;
    }
    let (given, kept) = (m.port("deadline"), m.register("kept_deadline", iterations.ty()));
    m.next(&kept).when(load, given);
    is_last | iterations.at_least(&kept)
}
