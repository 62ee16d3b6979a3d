//! The board's top level, simulated from configuration to its verdict.

use arbiloom_flow::Rtl;
use arbiloom_flow::self_test::{SelfTest, ULX3S_PINS, clock_constraints};
use arbiloom_flow::synth::Device;
use arbiloom_flow::tool::{ICARUS, VERILATOR, VVP, Workspace};
use arbiloom_hdl::Circuit;
use arbiloom_sim::Bench;
use arbiloom_spec::{Design, Result};

/// LEDs 2, 1 and 0, each time they change.
const PASSES: &str = "010\n100\n";
const FAILS: &str = "010\n011\n001\n";

/// The self-test of a design, after `spoil` has had its way with each of the core's files.
fn self_test(name: &str, settings: &str, spoil: impl Fn(&str) -> String) -> Result<SelfTest> {
    let design = Design::example(name, settings);
    let mut core = Rtl::of(&Circuit::of(&design)?);
    core.files.iter_mut().for_each(|(_, text)| *text = spoil(text));
    SelfTest::new(&core, Bench::of(&design, None)?)
}

fn leds(test: &SelfTest) -> Result<String> {
    let (top, clocks) = (&test.rtl.top, test.clocks + 2000);
    let board = format!(
        "module board;
            reg clk = 0;
            wire [7:0] led;
            wire [2:0] verdict = led[2:0];
            {top} fpga (.clk_25mhz(clk), .led(led), .wifi_gpio0());
            initial $monitor(\"%b\", verdict);
            initial repeat (2 * {clocks}) #1 clk = !clk;
        endmodule"
    );
    let workspace = Workspace::new()?;
    workspace.write("board.v", board)?;
    let sources = test.rtl.write(&workspace)?;
    let sources = || sources.iter().map(String::as_str);
    workspace.run(&VERILATOR.find()?, ["--lint-only", "-Wall"].into_iter().chain(sources()))?;
    workspace.run(&ICARUS.find()?, ["-g2001", "-o", "board", "board.v"].into_iter().chain(sources()))?;
    workspace.run(&VVP.find()?, ["board"])
}

#[test]
fn sound_cores_pass() -> Result<()> {
    for (name, settings) in
        [("islip", "ports=6"), ("hopfield", "ports=3 priority_bits=12"), ("atm-2-paper", "")]
    {
        let test = self_test(name, settings, str::to_owned)?;
        assert!(test.answers > Some(50), "{name}");
        assert_eq!(leds(&test)?, PASSES, "{name}");
    }
    Ok(())
}

#[test]
fn spoiled_cores_fail() -> Result<()> {
    // A fault that shows on a wide port alone, and one on a narrow port.
    for (sound, spoiled) in [
        ("assign out_grant = grant;", "assign out_grant = {grant[35] & ~grant[0], grant[34:0]};"),
        ("assign out_optimal = 1'b0;", "assign out_optimal = iterations == 2'd3;"),
    ] {
        let test = self_test("islip", "ports=6", |text| text.replace(sound, spoiled))?;
        assert_eq!(leds(&test)?, FAILS, "{spoiled}");
    }
    Ok(())
}

#[test]
fn the_recording_outlasts_the_projection_networks_default_deadline() -> Result<()> {
    for ports in [2, 3, 5, 9] {
        let never_converges = format!("ports={ports} lower_threshold=0 upper_threshold=1 dt=0.001");
        assert!(self_test("hopfield-paper", &never_converges, str::to_owned)?.answers > Some(0));
    }
    Ok(())
}

#[test]
fn a_test_without_an_answer_or_without_a_board_is_refused() -> Result<()> {
    let endless = "ports=5 max_iterations=65535 lower_threshold=0 upper_threshold=1";
    let error = self_test("hopfield-paper", endless, str::to_owned).err().expect("it is refused");
    assert!(error.to_string().contains("no answer"), "{error}");
    let error = self_test("islip", "", str::to_owned)?.route("ice40-hx8k".parse::<Device>()?, 1).unwrap_err();
    assert!(error.to_string().contains("ULX3S"), "{error}");
    Ok(())
}

#[test]
fn constraints_name_every_pin_and_take_any_frequency() {
    for pin in (0..8).map(|led| format!("led[{led}]")).chain(["clk_25mhz".into(), "wifi_gpio0".into()]) {
        assert_eq!(ULX3S_PINS.matches(&format!("LOCATE COMP \"{pin}\"")).count(), 1);
    }
    let files = clock_constraints(62.5);
    let commands = files.iter().map(|(extension, text)| (*extension, text.lines().last().unwrap()));
    let create_clock = "create_clock -name clk -period 16.000 [get_ports {clk}]";
    let (lpf, pcf) = ("FREQUENCY PORT \"clk\" 62.5 MHZ;", "set_frequency clk 62.5");
    assert!(commands.eq([("sdc", create_clock), ("xdc", create_clock), ("lpf", lpf), ("pcf", pcf)]));
    assert!(files.iter().all(|(_, text)| text.contains("at 62.5 MHz")));
}
