//! The circuit language: its arithmetic against plain integers, and the mistakes that it refuses.

use arbiloom_hdl::rtl::{BIT, Builder, Claim, Module, Simulator, Type, Value, signed, unsigned};

fn small_types() -> impl Iterator<Item = Type> + Clone {
    (1..=5).flat_map(|width| [unsigned(width), signed(width)])
}

fn range(ty: Type) -> std::ops::RangeInclusive<i128> {
    if ty.signed { -(1 << (ty.width - 1))..=(1 << (ty.width - 1)) - 1 } else { 0..=(1 << ty.width) - 1 }
}

#[track_caller]
fn agrees(ty: Type, circuit: impl Fn(&Value) -> Value, expected: impl Fn(i128) -> i128) {
    let mut m = Builder::new("block", "");
    let x = m.input("x", ty, "");
    m.output("y", circuit(&x), "");
    let mut block = Simulator::new(&m.finish());
    for x in range(ty) {
        block.set("x", x);
        assert_eq!(block.get("y"), expected(x), "{x} as {ty:?}");
    }
}

#[test]
fn saturation_clamps_between_any_two_types() {
    for (from, to) in itertools::iproduct!(small_types(), small_types()) {
        agrees(from, |x| x.saturate(to), |x| x.clamp(*range(to).start(), *range(to).end()));
    }
}

#[test]
fn shifts_floor_and_round_negative_numbers_too() {
    for (ty, bits) in itertools::iproduct!(small_types(), 0..7) {
        agrees(ty, |x| x.shift_left(bits), |x| x << bits);
        agrees(ty, |x| x.shift_right_floor(bits), |x| x >> bits);
        agrees(ty, |x| x.shift_right_nearest(bits), |x| (2 * x + (1 << bits)) >> (bits + 1));
    }
}

#[test]
fn comparisons_with_the_ends_of_a_range_are_right() {
    for ty in small_types() {
        for limit in range(ty) {
            agrees(ty, |x| x.less_than(limit as i64), |x| (x < limit).into());
            agrees(ty, |x| x.at_most(limit as i64), |x| (x <= limit).into());
            agrees(ty, |x| x.multiply(&ty.constant(limit as i64)), |x| x * limit);
        }
    }
}

fn inverter() -> Module {
    let mut m = Builder::new("inverter", "");
    let a = m.input("a", BIT, "");
    m.output("y", !a, "");
    m.finish()
}

#[test]
#[should_panic = "logic loops through"]
fn a_loop_through_instances_is_refused() {
    let (mut m, inverter) = (Builder::new("ring", ""), inverter());
    let [first, second] = ["first", "second"].map(|name| m.instance(name, &inverter));
    m.connect(&first, "a", second.output("y"));
    m.connect(&second, "a", first.output("y"));
    m.finish();
}

#[test]
#[should_panic = "nothing drives count, lone.a"]
fn what_is_not_driven_is_named() {
    let mut m = Builder::new("open", "");
    m.register("count", BIT);
    m.instance("lone", &inverter());
    m.finish();
}

#[test]
#[should_panic = "expected unsigned(4), found signed(4)"]
fn a_sign_that_does_not_match_is_refused() {
    let _ = unsigned(4).zero() + signed(4).zero();
}

#[test]
fn like_instances_share_a_module_and_proof_logic_stays_out_of_the_circuit() {
    let (mut m, inverter) = (Builder::new("pair", ""), inverter());
    let a = m.input("a", BIT, "");
    let [first, second] = ["first", "second"].map(|name| m.instance(name, &inverter));
    m.connect(&first, "a", &a);
    m.connect(&second, "a", first.output("y"));
    let y = m.output("y", second.output("y"), "");
    let same = m.wire("same", y.equals(&a));
    m.property(Claim::Assert, "twice_is_none", same);

    let files = m.finish().verilog("demo");
    assert_eq!(files.iter().map(|file| &file.module).collect::<Vec<_>>(), ["demo_inverter", "demo"]);
    let (circuit, proofs) = files[1].text.split_once("`ifdef").unwrap();
    assert!(!circuit.contains("same") && proofs.contains("wire same"));
}
