//! `arbiloom synth`

mod common;

use common::{Desk, assert_says};

#[test]
fn cost_grows_with_the_core_on_every_family() {
    let desk = Desk::new();
    for device in ["ecp5-85k", "ice40-hx8k", "xc7"] {
        let [small, large] =
            [2, 4].map(|ports| desk.json(&format!("synth islip --set ports={ports} --device {device}")));
        for field in ["luts", "ffs"] {
            assert!(
                Some(0) < small[field].as_u64() && small[field].as_u64() < large[field].as_u64(),
                "{small} {large}"
            );
        }
        assert!(small["fmax_mhz"].is_null() && small["device"] == device);
        assert_says(small["tools"]["yosys"].as_str().unwrap(), &["Yosys 0."]);
    }
}

#[test]
fn routing_gives_a_frequency_a_named_path_and_a_bitstream_at_the_same_cost() {
    let desk = Desk::new();
    for (device, bitstream, preamble) in
        [("ecp5-25k", "bit", [0xff, 0xff, 0xbd, 0xb3]), ("ice40-up5k", "bin", [0x7e, 0xaa, 0x99, 0x7e])]
    {
        // 300 pins, which neither package has.
        let command = format!("synth greedy --set ports=4 --set priority_bits=16 --device {device}");
        let (plain, routed) = (desk.json(&command), desk.json(&format!("{command} --route --out routed")));
        assert_eq!((&plain["luts"], &plain["ffs"]), (&routed["luts"], &routed["ffs"]));

        let (period, path) =
            (1000.0 / routed["fmax_mhz"].as_f64().unwrap(), routed["critical_path"].as_array().unwrap());
        assert!(
            !path.is_empty() && path.iter().all(|step| step["ns"].as_f64().unwrap() < period + 0.01),
            "{routed}"
        );
        let bitstream = std::fs::read(desk.path(&format!("routed/greedy.{bitstream}"))).unwrap();
        assert!(bitstream[..100].windows(4).any(|bytes| bytes == preamble));
    }
}

#[test]
fn a_device_that_cannot_do_it_is_refused() {
    let desk = Desk::new();
    assert_says(&desk.refused("synth islip --device xc7 --route"), &["costs only"]);
    assert_says(&desk.refused("synth islip --device ecp6"), &["ecp5-85k"]);
}

#[test]
fn a_core_that_does_not_fit_says_by_how_much_and_what_would() {
    let ran = Desk::new().run("synth greedy --set ports=32 --device ice40-up5k --route --json").exits(1);
    assert_eq!((ran.json()["fits"].as_bool(), ran.json()["estimated"].as_bool()), (Some(false), Some(true)));
    assert_says(&ran.stderr, &["does not fit ice40-up5k", "LUTs of 5280", "too many", "--set ports="]);
}
