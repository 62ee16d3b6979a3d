//! The files in `constraints/`.

/// The clock and the LEDs of the ULX3S board, as an LPF file.
pub const ULX3S_PINS: &str = include_str!("../../constraints/ulx3s.lpf");

/// Each format's extension, and its constraint for 100 MHz.
const CLOCKS: [(&str, &str); 4] = [
    ("sdc", include_str!("../../constraints/clock.sdc")),
    ("xdc", include_str!("../../constraints/clock.xdc")),
    ("lpf", include_str!("../../constraints/clock.lpf")),
    ("pcf", include_str!("../../constraints/clock.pcf")),
];

/// The constraint on port `clk` in each format, with the format's extension.
pub fn clock_constraints(mhz: f64) -> Vec<(&'static str, String)> {
    let (frequency, period) = (format!(" {mhz}"), format!("-period {:.3}", 1000.0 / mhz));
    let retimed = |text: &str| text.replace(" 100", &frequency).replace("-period 10.000", &period);
    CLOCKS.map(|(extension, text)| (extension, retimed(text))).into()
}
