//! Everything that touches rust-hdl: its checks, its module definitions and its simulator.

mod simulator;
mod view;

use rust_hdl::core::ast::{Verilog, VerilogExpression, VerilogStatement, Wrapper};
use rust_hdl::core::atom::AtomKind;
use rust_hdl::core::block::Block;
use rust_hdl::core::check_error::{CheckError, check_all};
use rust_hdl::core::module_defines::ModuleDefines;

use super::module::{Driver, Netlist, Signal};
pub use simulator::Simulator;
use view::{Net, View};

/// Panics if rust-hdl finds an undriven signal or a loop of logic.
#[track_caller]
pub(super) fn check(netlist: &Netlist) {
    let mut nets: Vec<Net> = netlist.signals.iter().map(net).collect();
    for placed in &netlist.instances {
        let ports = placed.module.0.port_signals().zip(&placed.connections);
        nets.extend(ports.filter(|(_, connection)| connection.is_none()).map(|(port, _)| Net {
            name: format!("{}.{}", placed.name, port.name),
            ty: port.ty,
            kind: AtomKind::StubInputSignal,
            is_driven: false,
        }));
    }

    // Its loop check asks only whether each wire is assigned before it is read.
    let name = |index: usize| VerilogExpression::Signal(netlist.signals[index].name.clone());
    let assignments =
        netlist.order.iter().filter(|&&index| nets[index].kind == AtomKind::LocalSignal).flat_map(|&index| {
            let sources = netlist.reads(netlist.logic_before(index)).into_iter().map(name);
            sources
                .chain([VerilogExpression::Literal(false.into())])
                .map(move |source| VerilogStatement::Assignment(name(index), source))
        });
    let mut view = View::new(Verilog::Combinatorial(assignments.collect()), nets);
    view.connect_all();
    let (fault, mut names): (_, Vec<_>) = match check_all(&view) {
        Ok(()) => return,
        Err(CheckError::OpenSignal(open)) => {
            ("nothing drives", open.into_values().map(|net| net.name).collect())
        }
        Err(CheckError::LogicLoops(nets)) => {
            ("logic loops through", nets.into_iter().map(|net| net.name).collect())
        }
        Err(CheckError::WritesToInputs(nets)) => {
            ("logic drives", nets.into_iter().map(|net| net.name).collect())
        }
    };
    names.sort();
    panic!("in module {}, {fault} {}", netlist.kind, names.join(", "));
}

fn net(signal: &Signal) -> Net {
    let (kind, is_driven) = match &signal.driver {
        Driver::Input => (AtomKind::InputParameter, false),
        Driver::Output(value) => (AtomKind::LocalSignal, value.is_some()),
        Driver::Register { cases, .. } => (AtomKind::StubInputSignal, !cases.is_empty()),
        Driver::Memory { contents, writes, .. } => {
            (AtomKind::StubInputSignal, contents.is_some() || !writes.is_empty())
        }
        Driver::Free { .. } => (AtomKind::StubInputSignal, true),
        Driver::Wire(_) | Driver::Parameter(_) | Driver::Child { .. } => (AtomKind::LocalSignal, true),
    };
    Net { name: signal.name.clone(), ty: signal.ty, kind, is_driven }
}

/// The module's definition: rust-hdl's header and port declarations around `body`.
pub(super) fn define(name: &str, netlist: &Netlist, body: &str) -> String {
    let port = |signal: &Signal| match signal.driver {
        Driver::Input => net(signal),
        _ => Net { kind: AtomKind::OutputParameter, ..net(signal) },
    };
    let wrapper = Wrapper { code: String::new(), cores: String::new() };
    let mut defines = ModuleDefines::default();
    View::new(Verilog::Wrapper(wrapper), netlist.port_signals().map(port).collect())
        .accept(name, &mut defines);

    // Its comments are about its own workings, so the ports' descriptions replace them.
    let defined = defines.defines();
    let mut lines = defined.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//"));
    let mut text =
        super::verilog::wrap(&lines.next().unwrap_or_default().replace('(', " (").replace(',', ", "), "");
    let declarations: Vec<_> = lines.take(netlist.ports.len()).map(|line| line.replace("  ", " ")).collect();
    let width = declarations.iter().map(String::len).max().unwrap_or(0);
    for (declaration, port) in declarations.iter().zip(netlist.port_signals()) {
        text += &format!("    {declaration:width$}  // {}\n", port.doc);
    }
    text + body + "endmodule\n"
}
