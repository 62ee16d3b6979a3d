//! The folded core's timing: rows in, passes over the memories, rows out.

use arbiloom_spec::annealed::Folding;
use arbiloom_spec::index_bits;

use crate::annealed::rounding::{PASS, PASSES};
use crate::rtl::{BIT, Builder, Module, Value, mux, unsigned};

pub fn module(folding: Folding) -> Module {
    let mut m = Builder::new(
        "sequencer",
        "Takes a problem's rows, runs passes until the answer is proved or rounded, and gives its rows. A pass \
         reads every word, lets the pipeline drain, and then has one closing and one finishing clock.",
    );
    let in_valid = m.input("in_valid", BIT, "a row is offered");
    let out_ready = m.input("out_ready", BIT, "a row of the answer can be taken");
    let proves = m.input("proves", BIT, "on the closing clock: this pass has proved its picks");
    let is_due = m.input("due", BIT, "on the finishing clock: this was the last iteration");
    let [taking, giving, late, first] =
        ["is_taking", "is_giving", "is_late", "is_first"].map(|name| m.register(name, BIT));
    let address = unsigned(index_bits(folding.words));
    m.comment("The row that is being taken or given.");
    let (word, bank) =
        (m.register("beat_word", address), m.register("beat_bank", unsigned(index_bits(folding.rows))));
    let moves = m.wire("moves", &taking & &in_valid | &giving & out_ready);
    let wraps = m.wire("wraps", &moves & bank.equals(folding.rows - 1));
    let ends = m.wire("ends", &wraps & word.equals(folding.words - 1));
    let next_word = m.wire("next_word", mux(&wraps, following(&word, folding.words), &word));
    m.next(&bank).reset(0).when(moves, following(&bank, folding.rows));
    m.next(&word).reset(0).otherwise(&next_word);

    let (reading, address_0) = (m.register("reading", BIT), m.register("read_address", address));
    let (mut valid, mut addresses) = (vec![reading.clone()], vec![address_0.clone()]);
    for stage in 1..=4 {
        let register = m.register(&format!("stage_{stage}_valid"), BIT);
        m.next(&register).reset(0).otherwise(&valid[stage - 1]);
        valid.push(register);
        addresses.push(m.delay(&format!("stage_{stage}_address"), &addresses[stage - 1]));
    }
    let [closing, finishing] = ["is_closing", "is_finishing"].map(|name| m.register(name, BIT));
    m.next(&closing).reset(0).otherwise(&valid[4] & !&valid[3]);
    m.next(&finishing).reset(0).otherwise(&closing);
    let (pass, is_proved) = (m.register("rounding_pass", PASS), m.delay("proved", proves));
    let is_done = m.wire("done", &finishing & mux(&late, pass.equals(PASSES - 1), is_proved));
    let begins = m.wire("begins", &taking & &ends | &finishing & !&is_done);

    m.next(&reading).reset(0).when(&begins, 1).when(address_0.equals(folding.words - 1), 0);
    m.next(&address_0).reset(0).when(&reading, following(&address_0, folding.words));
    m.next(&taking).reset(1).when(&ends, &giving);
    m.next(&giving).reset(0).when(&is_done, 1).when(ends, 0);
    m.next(&late).when(&taking, 0).when(&finishing & !is_done & is_due, 1);
    m.next(&pass).when(!&late, 0).when(&finishing, &pass + 1);
    m.next(&first).when(&taking, 1).when(&finishing, 0);

    for (name, value, doc) in [
        (
            "at_first_row",
            &taking & !word.any() & !bank.any(),
            "the next row to be taken is a problem's first",
        ),
        ("take", &taking & in_valid, "a row is taken"),
        ("taking", taking, "a problem is being taken"),
        ("word", word, "the word of the row that is being taken or given"),
        ("bank", bank, "its bank"),
        ("grant_address", mux(&valid[1], &addresses[1], next_word), "the row whose grant to read"),
        ("giving", giving, "an answer is being given"),
        ("address_0", address_0, "the row to read"),
        ("valid_1", valid[1].clone(), "stage 1 holds a row"),
        ("valid_2", valid[2].clone(), "stage 2 holds a row"),
        ("valid_3", valid[3].clone(), "stage 3 holds a row"),
        ("address_3", addresses[3].clone(), "which one"),
        ("valid_4", valid[4].clone(), "stage 4 holds a row"),
        ("first_pass", first, "this is a problem's first pass"),
        ("closing", closing & !&late, "an iteration's rows have all gone by"),
        ("finish", finishing & !&late, "the clock after"),
        ("late", late, "the deadline has passed, and passes round"),
        ("pass", pass, "the pass of the rounding"),
    ] {
        m.output(name, value, doc);
    }
    m.finish()
}

/// The next of `count` values, going round.
fn following(index: &Value, count: usize) -> Value {
    mux(index.differs(count - 1), index + 1, 0)
}
