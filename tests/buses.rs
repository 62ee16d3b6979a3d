//! The bus wrappers under cocotbext-axi's models, and their C header.

use crate::common::{Desk, Ran, assert_says};

const BUSES: &str = "--set axi_stream=true --set axi_lite=true --set name=dut --out core";

/// Runs a module of `tests/axi`, which has this many tests, under the Python that has cocotb.
fn drive(module: &str, tests: usize, design: &str) {
    let desk = Desk::new();
    desk.ok(&format!("generate {design}"));
    let python = Ran::of(&mut desk.tool("cocotb-config", "--python-bin")).exits(0).stdout;
    let mut command = desk.tool(python.trim(), "-B");
    command.args([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/axi/run.py"), module]);
    let ran = Ran::of(command.env("CORE_FOLDER", desk.path("core")).env("DESIGN", design)).exits(0);
    assert_says(&ran.stdout, &[&format!("{tests} tests, 0 failed")]);
}

#[test]
fn other_peoples_bus_models_drive_a_crossbar_core() {
    drive("crossbar", 4, &format!("hopfield --set ports=3 --set priority_bits=4 {BUSES}"));
}

#[test]
fn other_peoples_bus_models_drive_a_sarsa_core() {
    drive("sarsa", 4, &format!("atm-1-paper --set links=3 --set q_bits=20 {BUSES}"));
}

#[test]
fn other_peoples_bus_models_drive_packet_switches() {
    for settings in [
        "data_bits=8 buffer_bytes=48 ports=3 classes=2",
        "data_bits=8 buffer_bytes=48 inputs=2 outputs=3 when_full=drop guide=none",
        "data_bits=64 buffer_bytes=384 inputs=3 outputs=2 user_bits=5 guide=none",
        "data_bits=64 buffer_bytes=384 ports=4 when_full=drop classes=3",
        "data_bits=512 buffer_bytes=3072 ports=2 guide=none",
        "data_bits=512 buffer_bytes=3072 inputs=2 outputs=1 when_full=drop",
    ] {
        let design = format!("packet-switch {settings} numbered_ports=true axi_lite=true name=dut");
        drive("packet_switch", 2, &format!("{} --out core", design.replace(' ', " --set ")));
    }
}

#[test]
fn the_header_compiles_as_c_and_as_cpp() {
    let desk = Desk::new();
    desk.ok(&format!("generate atm-1-paper --set links=3 {BUSES}"));
    desk.ok("generate hopfield --set axi_lite=true --out other");
    desk.ok("generate packet-switch --set ports=2 --set axi_lite=true --out switch");
    let program = "#include \"switch/include/packet_switch.h\"\n\
        #include \"core/include/dut.h\"\n#include \"core/include/dut.h\"\n\
        #include \"other/include/hopfield.h\"\n\
        int main(void) {\n\
            unsigned links = (DUT_SHAPE_RESET & DUT_SHAPE_LINKS_MASK) >> DUT_SHAPE_LINKS_SHIFT;\n\
            return !(links == 3 && DUT_TABLE_OFFSET(1 + 1, 1) == 0x304 && HOPFIELD_DEADLINE_MASK == 0xFFFF\n\
                && PACKET_SWITCH_OUTPUT_BYTES_OFFSET(0 + 1) == 0x418);\n\
        }\n";
    desk.write("driver.txt", program);
    for language in ["c -std=c99", "c++ -std=c++11"] {
        let options = format!("-x {language} -Wall -Wextra -pedantic -Werror driver.txt -o driver");
        Ran::of(&mut desk.tool("cc", &options)).exits(0);
        Ran::of(&mut desk.tool(desk.path("driver").to_str().unwrap(), "")).exits(0);
    }
}
