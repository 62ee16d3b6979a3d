//! The row-a-clock search, and the wavefront that follows a guide: their circuits, and what they carry.

use crate::common::{Desk, Ran, assert_says};

fn design(words: &str) -> String {
    words.replace("by-rows", "hopfield core=hungarian rows_per_clock=1").replace(' ', " --set ")
        + " --set name=dut"
}

fn check(words: &str, how: &str) {
    let (desk, design) = (Desk::new(), design(words));
    desk.ok(&format!("generate {design} --out ."));
    let lint = Ran::of(&mut desk.tool("verilator", "--lint-only -Wall -f dut.f")).exits(0);
    assert!(!lint.stderr.contains("Warning"), "{words}: {}", lint.stderr);
    assert_eq!(desk.json(&format!("cosim {design} {how}"))["mismatches"], 0, "{words}");
}

/// Icarus also finds unknown values.
#[test]
fn every_shape_under_icarus() {
    for words in [
        "by-rows ports=2 priority_bits=1",
        "by-rows ports=3 priority_bits=20 max_iterations=1",
        "by-rows ports=5 priority_bits=2 axi_stream=true axi_lite=true",
        "by-rows ports=17 priority_bits=3 max_iterations=9",
        "guided ports=2 priority_bits=1",
        "guided ports=5 diagonals=1 input=rows mapping=true",
        "guided ports=3 guide=hopfield",
        "guided ports=3 guide=hopfield rows_per_clock=0 warm_start=true axi_stream=true axi_lite=true",
    ] {
        check(words, "--simulator icarus --cycles 2000");
    }
}

#[test]
fn both_under_verilator() {
    check("by-rows ports=9 deadline_port=true", "--cycles 500000");
    check("guided ports=6", "--cycles 300000");
}

#[test]
fn a_period_must_leave_the_guide_time_to_answer() {
    let message = Desk::new().refused("generate guided --set ports=16 --set guide_period=3");
    assert_says(&message, &["guide_period must be at least 11"]);
    assert_says(&Desk::new().refused("generate guided --set max_iterations=3"), &["no key `max_iterations`"]);
}

#[test]
fn it_carries_uneven_traffic_at_ten_gigabits() {
    let line = "--set ports=16 --set line_rate=10 --set clock_mhz=156.25 --load 0.9999 --slots 40000";
    for traffic in ["quasi-diagonal", "log-diagonal", "diagonal"] {
        let result = Desk::new().json(&format!("switch guided {line} --traffic {traffic}"));
        assert_eq!(result["deadline"]["clocks"], 8);
        assert!(result["throughput"].as_f64().unwrap() > 0.99, "{traffic}: {result}");
    }
}

#[test]
fn the_floating_point_network_solves_but_has_no_circuit() {
    let desk = Desk::new();
    desk.write("three.csv", "0,5,255\n40,200,90\n17,3,120\n");
    let float = "hopfield-paper --set state_bits=float";
    assert_eq!(desk.json(&format!("solve {float} three.csv"))["grants"], serde_json::json!([0, 2, 1]));
    assert_says(&desk.refused(&format!("generate {float}")), &["no circuit"]);
}

#[test]
fn it_carries_random_mixes_of_permutations() {
    use rand::RngExt;
    use rand::seq::SliceRandom;

    let (desk, mut random) = (Desk::new(), arbiloom_sim::random::stream(11, 0));
    for permutations in 2..=9 {
        let (mut rates, mut outputs) = ([[0.0; 16]; 16], std::array::from_fn::<_, 16, _>(|output| output));
        for _ in 0..permutations {
            let share: f64 = random.random();
            outputs.shuffle(&mut random);
            rates.iter_mut().zip(outputs).for_each(|(row, output)| row[output] += share);
        }
        desk.write("rates.csv", rates.map(|row| row.map(|rate| format!("{rate:.9}")).join(",")).join("\n"));
        let [guided, islip] = ["guided", "islip"].map(|core| {
            desk.json(&format!("switch {core} --traffic rates.csv --load 0.9999"))["throughput"]
                .as_f64()
                .unwrap()
        });
        println!("{permutations} permutations: guided {guided:.4}, iSLIP {islip:.4}");
        assert!(guided > 0.99, "{permutations} permutations: {guided}");
    }
}
