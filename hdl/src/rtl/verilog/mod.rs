//! The one printer of Verilog text: a file for each kind of module.

mod body;
mod expression;

use std::rc::Rc;

use super::module::{Claim, Module};
use super::rust_hdl;

/// Provers define this to see the properties, and the logic that only they read.
pub const FORMAL_MACRO: &str = "ARBILOOM_FORMAL";
const LINE_WIDTH: usize = 110;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct VerilogFile {
    /// The module in it, which also names the file.
    pub module: String,
    pub text: String,
    /// The formal properties in it.
    pub properties: Vec<(Claim, String)>,
}

impl Module {
    /// This module as `name`, after every module below it as `<name>_<kind>`.
    pub fn verilog(&self, name: &str) -> Vec<VerilogFile> {
        let mut files: Vec<VerilogFile> = Vec::new();
        for module in self.hierarchy() {
            let is_top = Rc::ptr_eq(&module.0, &self.0);
            let own_name = if is_top { name.into() } else { format!("{name}_{}", module.0.kind) };
            let text = comment(&module.0.doc, "")
                + &rust_hdl::define(&own_name, &module.0, &body::print(&module.0, name));
            match files.iter().find(|file| file.module == own_name) {
                Some(twin) => {
                    assert!(twin.text == text, "two different modules are of kind {}", module.0.kind)
                }
                None => {
                    let properties =
                        module.0.properties.iter().map(|property| (property.claim, property.name.clone()));
                    files.push(VerilogFile { module: own_name, text, properties: properties.collect() });
                }
            }
        }
        files
    }

    /// Whether a signal or an instance of this module itself is called `name`.
    pub fn declares(&self, name: &str) -> bool {
        let signals = self.0.signals.iter().map(|signal| &signal.name);
        signals.chain(self.0.instances.iter().map(|placed| &placed.name)).any(|own| own == name)
    }

    /// Each module once, children first.
    fn hierarchy(&self) -> Vec<&Module> {
        fn visit<'a>(module: &'a Module, found: &mut Vec<&'a Module>) {
            if !found.iter().any(|known| Rc::ptr_eq(&known.0, &module.0)) {
                module.0.instances.iter().for_each(|placed| visit(&placed.module, found));
                found.push(module);
            }
        }
        let mut found = Vec::new();
        visit(self, &mut found);
        found
    }
}

fn comment(text: &str, indent: &str) -> String {
    let start = format!("{indent}// ");
    text.lines().map(|line| fill(line, &start, &start).trim_end().to_owned() + "\n").collect()
}

/// A statement, broken at blanks into lines that fit.
pub(super) fn wrap(statement: &str, indent: &str) -> String {
    fill(statement, indent, &format!("{indent}    "))
}

fn fill(text: &str, first: &str, rest: &str) -> String {
    let (mut filled, mut line_start) = (first.to_owned(), 0);
    for (number, word) in text.split(' ').enumerate() {
        if number > 0 && filled.len() - line_start + word.len() >= LINE_WIDTH {
            line_start = filled.len() + 1;
            filled.push('\n');
            filled.push_str(rest);
        } else if number > 0 {
            filled.push(' ');
        }
        filled.push_str(word);
    }
    filled + "\n"
}
