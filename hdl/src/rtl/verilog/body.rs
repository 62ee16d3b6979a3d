//! The statements of one module: declarations, instances, clocked blocks, outputs, then properties.

use itertools::Itertools;

use super::expression::{INDENT, Printer, declared};
use super::{FORMAL_MACRO, comment, wrap};
use crate::rtl::module::{Case, Claim, Driver, Netlist, Placed, Signal, Write};
use crate::rtl::value::Value;

/// `design` is the prefix of the children's module names.
pub fn print(netlist: &Netlist, design: &str) -> String {
    let connections = || netlist.instances.iter().flat_map(|placed| placed.connections.iter().flatten());
    let conditions = || netlist.properties.iter().map(|property| &property.condition);
    let sources = |index| [netlist.logic_before(index), netlist.clocked_by(index)].concat();
    let reached = |mut pending: Vec<usize>| {
        let mut is_reached = vec![false; netlist.signals.len()];
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut is_reached[index], true) {
                pending.extend(netlist.reads(sources(index)));
            }
        }
        is_reached
    };
    let in_circuit = reached([netlist.ports.clone(), netlist.reads(connections())].concat());
    let in_proofs = reached(netlist.reads(conditions()));
    let circuit = in_circuit.iter().positions(|&is_in| is_in).collect_vec();
    let proofs = (0..in_proofs.len()).filter(|&index| in_proofs[index] && !in_circuit[index]).collect_vec();

    let is_child = |index: usize| matches!(netlist.signals[index].driver, Driver::Child { .. });
    let own =
        circuit.iter().chain(&proofs).filter(|&&index| !is_child(index)).flat_map(|&index| sources(index));
    let mut body = Body {
        printer: Printer::new(netlist, own.chain(connections()).chain(conditions()).collect()),
        netlist,
    };
    body.declare(&circuit);
    netlist.instances.iter().for_each(|placed| body.instance(placed, design));
    body.drive(&circuit);
    body.sink_unread(&in_circuit);
    if !netlist.properties.is_empty() {
        body.printer.text += &format!("\n`ifdef {FORMAL_MACRO}");
        body.declare(&proofs);
        body.drive(&proofs);
        body.properties();
        body.printer.text += "`endif\n";
    }
    body.printer.text
}

struct Body<'a> {
    printer: Printer<'a>,
    netlist: &'a Netlist,
}

impl<'a> Body<'a> {
    fn paragraph(&mut self, doc: &str) {
        if !self.printer.text.ends_with("\n\n") && self.printer.text != "\n" {
            self.printer.text.push('\n');
        }
        self.printer.text += &comment(doc, INDENT);
    }

    fn declare(&mut self, signals: &[usize]) {
        self.paragraph("");
        for &index in signals {
            let Signal { name, ty, doc, attribute, driver } = &self.netlist.signals[index];
            if matches!(driver, Driver::Input | Driver::Output(_)) {
                continue;
            }
            if !doc.is_empty() {
                self.paragraph(doc);
            }
            let (kind, rest) = match driver {
                Driver::Wire(value) => {
                    // Icarus 11 warns of an attribute on a declaration that also assigns.
                    let apart = attribute.as_ref().map_or(String::new(), |_| format!("; assign {name}"));
                    ("wire", format!("{apart} = {}", self.printer.print_wire(value, index, name)))
                }
                Driver::Parameter(value) => ("localparam", format!(" = {}", self.printer.print(value, name))),
                Driver::Memory { depth, .. } => ("reg", format!(" [0:{}]", depth - 1)),
                Driver::Register { .. } => ("reg", String::new()),
                Driver::Free { constant: true } => ("(* anyconst *) reg", String::new()),
                Driver::Free { constant: false } => ("(* anyseq *) reg", String::new()),
                _ => ("wire", String::new()),
            };
            let attribute =
                attribute.as_ref().map_or(String::new(), |attribute| format!("(* {attribute} *) "));
            self.printer.statement(&format!("{attribute}{kind} {}{name}{rest};", declared(*ty)));
        }
    }

    fn instance(&mut self, placed: &'a Placed, design: &str) {
        self.paragraph(&placed.doc);
        let ports = placed.module.0.port_signals().zip(placed.connections.iter().flatten());
        let connections = ports.map(|(port, value)| match port.driver {
            Driver::Input => format!(".{}({})", port.name, self.printer.print(value, &placed.name)),
            _ => format!(".{0}({1}_{0})", port.name, placed.name),
        });
        let connections = connections.collect_vec().join(", ");
        self.printer
            .statement(&format!("{design}_{} {} ({connections});", placed.module.0.kind, placed.name));
    }

    fn drive(&mut self, signals: &[usize]) {
        let netlist = self.netlist;
        let signals = || signals.iter().map(|&index| &netlist.signals[index]);
        for Signal { name, driver, .. } in signals() {
            match driver {
                Driver::Register { initial, cases } => self.register(name, initial.as_ref(), cases),
                Driver::Memory { contents, writes, .. } => self.memory(name, contents.as_deref(), writes),
                _ => {}
            }
        }
        self.paragraph("");
        for Signal { name, driver, .. } in signals() {
            if let Driver::Output(Some(value)) = driver {
                let value = self.printer.print(value, name);
                self.printer.statement(&format!("assign {name} = {value};"));
            }
        }
    }

    fn register(&mut self, name: &'a str, initial: Option<&Value>, cases: &[Case]) {
        self.paragraph("");
        if let Some(initial) = initial {
            let initial = self.printer.print(initial, name);
            self.printer.statement(&format!("initial {name} = {initial};"));
        }
        let cases = cases.iter().enumerate().map(|(number, case)| {
            let otherwise = if number > 0 { "else " } else { "" };
            format!(
                "{otherwise}{}{name} <= {};",
                self.guard(&case.condition, name),
                self.printer.print(&case.value, name)
            )
        });
        let cases = cases.collect_vec();
        self.block("always @(posedge clk)", &cases, false);
    }

    fn memory(&mut self, name: &'a str, contents: Option<&[Value]>, writes: &[Write]) {
        if let Some(contents) = contents {
            self.paragraph("");
            let words = contents.iter().map(|word| self.printer.print(word, name)).collect_vec();
            if words.iter().all_equal() {
                let (index, depth) = (format!("{name}_fill"), words.len());
                self.printer.statement(&format!("integer {index};"));
                let each = format!(
                    "for ({index} = 0; {index} < {depth}; {index} = {index} + 1) {name}[{index}] = {};",
                    words[0]
                );
                self.block("initial", &[each], false);
            } else {
                // A block to a line: Yosys takes time with the square of a block's length.
                for line in &words.iter().enumerate().chunks(4) {
                    let line = line.map(|(address, word)| format!("{name}[{address}] = {word};")).join(" ");
                    self.printer.statement(&format!("initial begin {line} end"));
                }
            }
        }
        if !writes.is_empty() {
            self.paragraph("");
            let writes = writes.iter().map(|Write { enable, address, data }| {
                let [address, data] = [address, data].map(|value| self.printer.print(value, name));
                format!("{}{name}[{address}] <= {data};", self.guard(enable, name))
            });
            let writes = writes.collect_vec();
            self.block("always @(posedge clk)", &writes, writes.len() > 1);
        }
    }

    fn properties(&mut self) {
        self.paragraph("");
        for property in &self.netlist.properties {
            let claim = match property.claim {
                Claim::Assert => "assert",
                Claim::Assume => "assume",
                Claim::Cover => "cover",
            };
            let condition = self.printer.print(&property.condition, &property.name);
            self.printer.statement(&format!("always @* {}: {claim} ({condition});", property.name));
        }
    }

    /// Linters want every bit read. Rounding, carries and the fixed ports leave some that are not.
    fn sink_unread(&mut self, in_circuit: &[bool]) {
        let is_clocked = in_circuit
            .iter()
            .positions(|&is_in| is_in)
            .any(|index| !self.netlist.clocked_by(index).is_empty());
        let needs_reading = |index: usize| match self.netlist.signals.get(index) {
            Some(signal) if signal.name == "clk" && is_clocked => false,
            Some(signal) => {
                in_circuit[index] && !matches!(signal.driver, Driver::Output(_) | Driver::Parameter(_))
            }
            None => true,
        };
        let nets = self.printer.nets.iter().enumerate().filter(|&(index, _)| needs_reading(index));
        let unread = nets.flat_map(|(_, net)| net.unread()).join(", ");
        if !unread.is_empty() {
            self.paragraph("Bits that the circuit does not need.");
            self.printer.statement(&format!("wire unused = &{{1'b0, {unread}}};"));
        }
    }

    fn guard(&mut self, condition: &Value, purpose: &'a str) -> String {
        if condition.is_all(true) {
            String::new()
        } else {
            format!("if ({}) ", self.printer.print(condition, purpose))
        }
    }

    fn block(&mut self, head: &str, lines: &[String], needs_begin: bool) {
        if let [only] = lines {
            return self.printer.statement(&format!("{head} {only}"));
        }
        self.printer.statement(&format!("{head}{}", if needs_begin { " begin" } else { "" }));
        self.printer.text.extend(lines.iter().map(|line| wrap(line, &INDENT.repeat(2))));
        if needs_begin {
            self.printer.statement("end");
        }
    }
}
