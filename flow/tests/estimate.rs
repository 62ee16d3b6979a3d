//! Estimates against full synthesis.

use arbiloom_flow::synth::Device;
use arbiloom_flow::{Rtl, estimate, synth};
use arbiloom_hdl::Circuit;
use arbiloom_spec::Design;

#[test]
fn an_estimate_is_near_full_synthesis() {
    let rtl = Rtl::of(&Circuit::of(&Design::example("greedy", "ports=4 priority_bits=4")).unwrap());
    let [estimate, full] = [estimate::cost, synth::cost].map(|cost| cost(&rtl, Device::DEFAULT).unwrap());
    assert_eq!(estimate.ffs, full.ffs);
    assert!(estimate.luts.abs_diff(full.luts) * 3 < full.luts, "{estimate:?} against {full:?}");
}
