//! The circuit that plays a recording to a core, and compares what comes back.

use arbiloom_hdl::rtl::{BIT, Builder, Module, Value, any, concat, unsigned};
use arbiloom_spec::{Direction, index_bits};

use super::recording::{Recording, Rom, Track};

/// The core is held in reset for 2 to this many clocks after configuration.
const WARM_UP_BITS: usize = 10;
/// At 25 MHz the heartbeat has a period of two thirds of a second.
const HEARTBEAT_BITS: usize = 24;

/// Its ports are `clk`, `led`, and `core_<port>` for each of the core's.
pub fn module(recording: &Recording) -> Module {
    let doc = format!(
        "Plays {} recorded clocks to a core, once after configuration, and compares every output with the model's.",
        recording.clocks()
    );
    let mut m = Builder::new("player", doc);
    let age = m.register("age", unsigned(HEARTBEAT_BITS));
    let started = m.register("started", BIT);
    let position = m.register("position", unsigned(index_bits(recording.script.words.len())));
    let at_end = m.wire("at_end", position.equals(recording.script.words.len() - 1));
    m.next(&age).initially(0).otherwise(&age + 1);
    m.next(&started).initially(0).when(age.bit(WARM_UP_BITS), 1);
    m.next(&position).initially(0).when(&started & !&at_end, &position + 1);

    let coming = read(&mut m, "script", &recording.script, &position);
    let now = m.delay("now", &coming);
    let mut differences = Vec::new();
    for track @ Track { port, low, changes } in &recording.tracks {
        let recorded = match changes {
            Some(rom) => follow(&mut m, &port.name, rom, &coming.bit(*low), &started),
            None => now.slice(*low..low + track.field_width()),
        };
        let name = format!("core_{}", port.name);
        match port.direction {
            Direction::Input => drop(m.output(&name, recorded, "to the core")),
            Direction::Output => {
                differences.push(m.input(&name, recorded.ty(), "from the core").differs(recorded))
            }
        }
    }

    let [failed, done] = ["failed", "done"].map(|name| m.register(name, BIT));
    m.next(&failed).initially(0).when(&started, &failed | now.bit(0) & any(differences));
    m.next(&done).initially(0).when(at_end & !now.bit(0), 1);
    let passed = m.wire("passed", &done & !&failed);
    let led = concat([failed, !done, passed, unsigned(4).zero(), age.top_bit()]);
    m.output("led", led, "0: failed; 1: running; 2: passed; 7: blinks while the clock runs");
    m.finish()
}

/// A wide port's value, which moves on to the next word of `rom` a clock after `changes` is high.
fn follow(m: &mut Builder, port: &str, rom: &Rom, changes: &Value, started: &Value) -> Value {
    let index = m.register(&format!("{port}_index"), unsigned(index_bits(rom.words.len())));
    let next = m.wire(&format!("{port}_next"), &index + (changes & started).extend(index.width()));
    m.next(&index).initially(0).otherwise(&next);
    read(m, port, rom, &next)
}

/// The word at `address` a clock later, from one memory for each 32 bits.
fn read(m: &mut Builder, name: &str, rom: &Rom, address: &Value) -> Value {
    let parts = (0..rom.width.div_ceil(32)).map(|part| {
        let mut words: Vec<_> = rom.words.iter().map(|word| i64::from(word[part])).collect();
        words.resize(words.len().max(2), 0);
        let ty = unsigned((rom.width - 32 * part).min(32));
        let memory = m.memory(&format!("{name}_rom_{part}"), ty, words.len(), Some(&words));
        m.delay(&format!("{name}_part_{part}"), memory.read(address))
    });
    concat(parts)
}
