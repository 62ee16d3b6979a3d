//! Values as Verilog expressions.
//!
//! Operands always have their result's width, so Verilog's context-determined widths change nothing.
//! Signs matter only where they are asked for, and are cast there. What is indexed or used twice gets a wire.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use itertools::Itertools;

use super::wrap;
use crate::rtl::module::Netlist;
use crate::rtl::value::{Binary, Node, Op, Type, Value};

pub const INDENT: &str = "    ";

pub struct Printer<'a> {
    pub text: String,
    /// The netlist's signals, then the wires added here.
    pub nets: Vec<Net>,
    names: HashSet<String>,
    uses: HashMap<*const Node, usize>,
    added: HashMap<*const Node, usize>,
    /// Added wires are named after what they help to compute.
    purpose: &'a str,
}

pub struct Net {
    pub name: String,
    pub ty: Type,
    pub read: Vec<bool>,
}

struct Term {
    text: String,
    /// Whether Verilog takes it as signed, which a cast in our own types does not change.
    signed: bool,
    /// The outermost operator, if parentheses could be needed.
    operator: Option<&'static str>,
}

impl<'a> Printer<'a> {
    /// `roots` are all the values that will be printed.
    pub fn new(netlist: &'a Netlist, mut roots: Vec<&Value>) -> Self {
        let mut uses = HashMap::new();
        while let Some(value) = roots.pop() {
            if is_cheap(value)
                || *uses.entry(value.identity()).and_modify(|count| *count += 1).or_insert(1) == 1
            {
                roots.extend(&value.0.operands);
            }
        }
        let nets: Vec<_> =
            netlist.signals.iter().map(|signal| Net::new(signal.name.clone(), signal.ty)).collect();
        let others = netlist
            .instances
            .iter()
            .map(|placed| &placed.name)
            .chain(netlist.properties.iter().map(|p| &p.name));
        let names = nets.iter().map(|net| &net.name).chain(others).cloned().collect();
        Self { text: String::new(), nets, names, uses, added: HashMap::new(), purpose: "" }
    }

    /// The expression for `value`, after declaring any wires that it needs.
    pub fn print(&mut self, value: &Value, purpose: &'a str) -> String {
        self.purpose = purpose;
        self.term(value).text
    }

    /// As `print`, for the value of wire `net`, which then stands for it wherever else it is used.
    pub fn print_wire(&mut self, value: &Value, net: usize, purpose: &'a str) -> String {
        self.purpose = purpose;
        if is_cheap(value) || self.added.contains_key(&value.identity()) {
            return self.term(value).text;
        }
        let text = self.spell_out(value).text;
        self.added.insert(value.identity(), net);
        text
    }

    pub fn statement(&mut self, statement: &str) {
        self.text += &wrap(statement, INDENT);
    }

    fn term(&mut self, value: &Value) -> Term {
        let is_shared = self.uses.get(&value.identity()).is_some_and(|&count| count > 1);
        // A product alone takes its width from its context, so its context is a wire of its own.
        let is_product = value.0.op == Op::Binary(Binary::Multiply);
        if is_shared || is_product || self.added.contains_key(&value.identity()) {
            return self.bits(value, 0..value.width());
        }
        self.spell_out(value)
    }

    fn spell_out(&mut self, value: &Value) -> Term {
        let Node { ty, op, operands } = &*value.0;
        match op {
            Op::Constant(bits) if ty.signed => {
                let number = ty.number_of(bits);
                let minus = (number < 0.into()).then_some("-");
                let text = format!("{}{}'sd{}", minus.unwrap_or_default(), ty.width, number.magnitude());
                Term { text, signed: true, operator: minus.map(|_| "negative") }
            }
            Op::Constant(bits) if ty.width == 1 => Term::plain(format!("1'b{bits}")),
            Op::Constant(bits) if bits.bits() > 16 => Term::plain(format!("{}'h{bits:x}", ty.width)),
            Op::Constant(bits) => Term::plain(format!("{}'d{bits}", ty.width)),
            Op::Signal(_) => self.bits(value, 0..ty.width),
            Op::Read(memory) => {
                self.nets[memory.index].read.fill(true);
                let address = self.term(&operands[0]).cast(false).text;
                Term {
                    signed: ty.signed,
                    ..Term::plain(format!("{}[{address}]", self.nets[memory.index].name))
                }
            }
            Op::Cast => self.term(&operands[0]),
            Op::Slice(low) => self.bits(&operands[0], *low..low + ty.width),
            Op::Concat => Term::plain(format!(
                "{{{}}}",
                operands.iter().rev().map(|part| self.term(part).text).join(", ")
            )),
            Op::Repeat => Term::plain(format!("{{{}{{{}}}}}", ty.width, self.term(&operands[0]).text)),
            Op::Mux => {
                let [condition, then, otherwise] = [0, 1, 2].map(|at| self.term(&operands[at]));
                let signed = then.signed && otherwise.signed;
                let text =
                    format!("{} ? {} : {}", condition.within(""), then.within(""), otherwise.within("?"));
                Term { text, signed, operator: Some("?") }
            }
            Op::Not => self.prefix("~", &operands[0], true),
            Op::Negate => self.prefix("-", &operands[0], true),
            Op::Any => self.prefix("|", &operands[0], false),
            Op::All => self.prefix("&", &operands[0], false),
            Op::Parity => self.prefix("^", &operands[0], false),
            Op::Binary(binary) => self.infix(*binary, &operands[0], &operands[1]),
        }
    }

    fn prefix(&mut self, symbol: &'static str, operand: &Value, keeps_sign: bool) -> Term {
        let term = self.term(operand);
        let signed = keeps_sign && term.signed;
        let operand = if term.operator.is_some() { format!("({})", term.text) } else { term.text };
        Term {
            text: format!("{symbol}{operand}"),
            signed,
            operator: Some(if symbol == "~" { "~" } else { "prefix" }),
        }
    }

    fn infix(&mut self, binary: Binary, a: &Value, b: &Value) -> Term {
        use Binary::*;
        let signed = a.ty().signed;
        let symbol = match binary {
            Add => "+",
            Subtract => "-",
            Multiply => "*",
            And => "&",
            Or => "|",
            Xor => "^",
            Equal => "==",
            Differ => "!=",
            Less => "<",
            AtMost => "<=",
            Greater => ">",
            AtLeast => ">=",
            ShiftLeft => "<<",
            ShiftRight if signed => ">>>",
            ShiftRight => ">>",
        };
        let [a, b] = [a, b].map(|operand| match binary {
            // Whole names, since the product's width would reach into an expression.
            Multiply => self.bits(operand, 0..operand.width()).cast(signed),
            Less | AtMost | Greater | AtLeast | ShiftRight => self.term(operand).cast(operand.ty().signed),
            _ => self.term(operand),
        });
        let is_comparison = matches!(binary, Equal | Differ | Less | AtMost | Greater | AtLeast);
        let is_signed = !is_comparison && a.signed && (b.signed || matches!(binary, ShiftLeft | ShiftRight));
        let chains = matches!(binary, Add | Subtract | And | Or | Xor);
        let text = format!("{} {symbol} {}", a.within(if chains { symbol } else { "" }), b.within(""));
        match symbol {
            // In an unsigned context `>>>` would shift in zeros.
            ">>>" => Term { signed: true, ..Term::plain(format!("$signed({text})")) },
            _ => Term { text, signed: is_signed, operator: Some(symbol) },
        }
    }

    /// Some bits of a value, by name.
    fn bits(&mut self, value: &Value, range: Range<usize>) -> Term {
        let index = match (&value.0.op, self.added.get(&value.identity())) {
            (Op::Signal(id), _) => id.index,
            (Op::Cast, _) => return self.bits(&value.0.operands[0], range),
            (_, Some(&index)) => index,
            _ => self.add_wire(value),
        };
        let Net { name, ty, read } = &mut self.nets[index];
        read[range.clone()].fill(true);
        Term { signed: ty.signed && range.len() == ty.width, ..Term::plain(part(name, *ty, range)) }
    }

    fn add_wire(&mut self, value: &Value) -> usize {
        let expression = self.spell_out(value).text;
        let role = match value.0.op {
            Op::Binary(Binary::Add) => "sum",
            Op::Binary(Binary::Subtract) => "difference",
            Op::Binary(Binary::Multiply) => "product",
            Op::Mux => "choice",
            Op::Read(_) => "word",
            _ if value.width() == 1 => "test",
            _ => "term",
        };
        let stem = format!("{}_{role}", self.purpose);
        let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}{number}")));
        let name = names.find(|name| !self.names.contains(name)).expect("the numbers do not end");
        self.statement(&format!("wire {}{name} = {expression};", declared(value.ty())));
        self.names.insert(name.clone());
        self.nets.push(Net::new(name, value.ty()));
        self.added.insert(value.identity(), self.nets.len() - 1);
        self.nets.len() - 1
    }
}

impl Net {
    fn new(name: String, ty: Type) -> Self {
        Self { name, ty, read: vec![false; ty.width] }
    }

    /// Each run of bits that nothing reads.
    pub fn unread(&self) -> Vec<String> {
        let runs = (0..self.ty.width).chunk_by(|&bit| self.read[bit]);
        let unread = runs
            .into_iter()
            .filter(|(is_read, _)| !is_read)
            .filter_map(|(_, bits)| bits.minmax().into_option());
        unread.map(|(low, high)| part(&self.name, self.ty, low..high + 1)).collect()
    }
}

impl Term {
    fn plain(text: String) -> Self {
        Self { text, signed: false, operator: None }
    }

    fn cast(self, signed: bool) -> Self {
        if self.signed == signed {
            return self;
        }
        Self { signed, ..Self::plain(format!("${}signed({})", if signed { "" } else { "un" }, self.text)) }
    }

    /// The text as an operand: in parentheses, unless its operator is `~` or the one that it `continues`.
    fn within(self, continues: &str) -> String {
        match self.operator {
            Some(operator) if operator != "~" && operator != continues => format!("({})", self.text),
            _ => self.text,
        }
    }
}

/// Whether a value is shorter to repeat than to name.
fn is_cheap(value: &Value) -> bool {
    matches!(value.0.op, Op::Constant(_) | Op::Signal(_) | Op::Cast | Op::Slice(_) | Op::Not | Op::Repeat)
}

fn part(name: &str, ty: Type, range: Range<usize>) -> String {
    match range.len() {
        width if width == ty.width => name.into(),
        1 => format!("{name}[{}]", range.start),
        _ => format!("{name}[{}:{}]", range.end - 1, range.start),
    }
}

/// What stands between `wire` or `reg` and the name.
pub fn declared(ty: Type) -> String {
    let sign = if ty.signed { "signed " } else { "" };
    if ty.width == 1 { sign.into() } else { format!("{sign}[{}:0] ", ty.width - 1) }
}
