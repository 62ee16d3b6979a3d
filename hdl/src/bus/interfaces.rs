//! The attributes by which Vivado's block designer knows AXI ports for interfaces.

use arbiloom_spec::Ports;
use arbiloom_spec::bus::interface;
use itertools::Itertools;

use crate::rtl::Builder;

pub fn label(m: &mut Builder, ports: &Ports) {
    let attribute = |info: &str, parameter: Option<&str>| {
        let parameter = parameter.map(|parameter| format!(", X_INTERFACE_PARAMETER = \"{parameter}\""));
        format!("X_INTERFACE_INFO = \"xilinx.com:{info}\"{}", parameter.unwrap_or_default())
    };
    let mut present = Vec::new();
    for port in ports.iter() {
        let Some(name) = interface(&port.name) else { continue };
        // Streams that lie side by side in vectors are no one interface.
        if ports.find(&format!("{name}_tvalid")).is_some_and(|valid| valid.width > 1) {
            continue;
        }
        let signal = &port.name[name.len() + 1..];
        let kind = if name.ends_with("axil") { "aximm" } else { "axis" };
        let protocol = (kind == "aximm" && !present.contains(&name)).then_some("PROTOCOL AXI4LITE");
        let info = format!("interface:{kind}:1.0 {name} {}", signal.to_uppercase());
        m.attribute(&port.name, &attribute(&info, protocol));
        present.push(name);
    }
    let clocked = format!("ASSOCIATED_BUSIF {}, ASSOCIATED_RESET rst", present.iter().unique().join(":"));
    m.attribute("clk", &attribute("signal:clock:1.0 clk CLK", Some(&clocked)));
    m.attribute("rst", &attribute("signal:reset:1.0 rst RST", Some("POLARITY ACTIVE_HIGH")));
}
