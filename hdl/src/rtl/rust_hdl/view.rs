//! A module as rust-hdl sees one: a block of atoms, with widths that are not known at compile time.

use rust_hdl::core::ast::{Verilog, VerilogLiteral};
use rust_hdl::core::atom::{Atom, AtomKind};
use rust_hdl::core::block::Block;
use rust_hdl::core::constraint::PinConstraint;
use rust_hdl::core::logic::Logic;
use rust_hdl::core::probe::Probe;
use rust_hdl::core::synth::VCDValue;
use rust_hdl::core::type_descriptor::{TypeDescriptor, TypeKind};

use crate::rtl::Type;

pub struct View {
    code: Verilog,
    nets: Vec<Net>,
}

pub struct Net {
    pub name: String,
    pub ty: Type,
    pub kind: AtomKind,
    pub is_driven: bool,
}

impl View {
    pub fn new(code: Verilog, nets: Vec<Net>) -> Self {
        Self { code, nets }
    }
}

impl Logic for View {
    fn update(&mut self) {}

    fn hdl(&self) -> Verilog {
        self.code.clone()
    }
}

impl Block for View {
    /// The builder has made every connection, and each net knows whether it got one.
    fn connect_all(&mut self) {}

    fn update_all(&mut self) {}

    fn has_changed(&self) -> bool {
        false
    }

    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        probe.visit_start_scope(name, self);
        self.nets.iter().for_each(|net| probe.visit_atom(&net.name, net));
        probe.visit_end_scope(name, self);
    }
}

impl Atom for Net {
    fn bits(&self) -> usize {
        self.ty.width
    }

    fn connected(&self) -> bool {
        self.is_driven
    }

    fn changed(&self) -> bool {
        false
    }

    fn kind(&self) -> AtomKind {
        self.kind
    }

    fn descriptor(&self) -> TypeDescriptor {
        let kind = if self.ty.signed { TypeKind::Signed } else { TypeKind::Bits };
        TypeDescriptor { name: String::new(), kind: kind(self.ty.width) }
    }

    fn vcd(&self) -> VCDValue {
        VCDValue::String(self.name.clone())
    }

    fn id(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    fn verilog(&self) -> VerilogLiteral {
        false.into()
    }

    fn constraints(&self) -> Vec<PinConstraint> {
        Vec::new()
    }
}
