//! `arbiloom synth`

use crate::common::{Desk, Ran, assert_says};
use arbiloom_flow::synth::{Cost, Device};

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

#[test]
fn an_ice40_core_fits_only_if_its_packed_cells_do() {
    let desk = Desk::new();
    for design in ["greedy --set ports=4", "atm-1-paper --set q_bits=8"] {
        let counted = desk.json(&format!("synth {design} --set name=dut --device ice40-hx8k"));
        desk.ok(&format!("generate {design} --set name=dut --out {}", &design[..3]));
        // In the list's order, since another can move Yosys's count by a tenth.
        let folder = &design[..3];
        let files: String =
            desk.read(&format!("{folder}/dut.f")).lines().map(|it| format!(" {folder}/{it}")).collect();
        let script = format!("-q -p 'read_verilog{files}; synth_ice40 -top dut -json dut.json'");
        Ran::of(&mut desk.tool("yosys", &script)).exits(0);
        let packer = arbiloom_flow::tool::NEXTPNR_ICE40.find().unwrap().path;
        let options = "--hx8k --package ct256 --json dut.json --pack-only";
        let log = Ran::of(&mut desk.tool(packer.to_str().unwrap(), options)).stderr;
        let packed = log.split_once("ICESTORM_LC:").and_then(|(_, rest)| rest.split_once('/')).expect(&log);
        let packed: f64 = packed.0.trim().parse().unwrap();
        let [luts, cells] = ["luts", "logic_cells"].map(|field| counted[field].as_f64().unwrap());
        assert!(luts < 0.95 * packed && (0.98..1.06).contains(&(cells / packed)), "{luts} {cells} {packed}");
    }
    let full = Cost { luts: 7597, logic_cells: Some(7681), ..Cost::default() };
    let shortfall = "ice40-hx8k".parse::<Device>().unwrap().shortfall(full);
    assert_says(&shortfall.unwrap(), &["7681 logic cells of 7680"]);
}
