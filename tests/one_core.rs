//! One design file means one core, whichever command reads it.

use crate::common::{Desk, assert_says};

#[test]
fn generate_builds_the_core_that_switch_simulates() {
    let desk = Desk::new();
    desk.write("rates.csv", "0.5,0.2,0.1\n0.1,0.5,0.2\n0.2,0.1,0.5\n");
    desk.write(
        "line.toml",
        "core = 'hopfield'\ntraffic = 'rates.csv'\nline_rate = 10\ncell_bytes = 512\nclock_mhz = 80\n",
    );
    // A slot is 32 clocks, and holds a decision and its answer's beats.
    for (bus, beats) in [("", 1), ("--set axi_stream=true", 3)] {
        let deadline = &desk.json(&format!("switch line.toml {bus} --slots 100"))["deadline"];
        let most = desk.json(&format!("generate line.toml {bus} --out core{beats}"))["most_clocks"]
            .as_u64()
            .unwrap();
        assert!((31..=32).contains(&(most + beats)), "{most} clocks {bus}");
        let built = desk.read(&format!("core{beats}/design.toml"));
        assert_says(&built, &["ports = 3\n", &format!("max_iterations = {}\n", deadline["max_iterations"])]);
        desk.ok(&format!("cosim line.toml {bus} --rtl core{beats}/rtl --simulator icarus --cycles 500"));
    }
}

#[test]
fn the_guarantee_holds_at_the_stream_ports() {
    use arbiloom_sim::{Bench, Pin};

    let design = arbiloom_spec::Design::example("wavefront", "axi_stream=true traffic=uniform");
    let (_, mut bench): (_, Bench) = arbiloom_sim::switch::benches(&design).unwrap().remove(0);
    let pins =
        ["s_axis_tvalid", "s_axis_tready", "m_axis_tvalid"].map(|name| Pin::new(&design.ports(), name));
    let highs: Vec<_> =
        (0..200).map(|_| bench.clock().map(|frame| pins.map(|pin| frame.is_high(pin))).unwrap()).collect();
    let taken = highs.iter().position(|&[valid, ready, _]| valid && ready).unwrap();
    let offered = highs.iter().position(|&[.., valid]| valid).unwrap();
    assert_eq!(Some((offered - taken) as u32), design.guaranteed_clocks());
}
