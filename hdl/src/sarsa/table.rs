//! The table: a memory for each column, read some stages before it is written.

use arbiloom_spec::sarsa::Sarsa;

use super::parts::{Line, Stages};
use super::states::{column_of, row_of};
use crate::rtl::{Builder, Memory, Value, concat, mux, select, unsigned};

/// Up to these sizes, the interleaved pipeline gives each link memories of its own. They then fit LUT
/// RAM with a register close behind, which is faster than inferred block RAM.
const BANK_ROWS: usize = 64;
const BANKS: usize = 16;

/// One write, as it stands in the stage `write`.
pub struct Write {
    pub enable: Value,
    pub entry: Value,
    pub value: Value,
}

pub struct Table<'a> {
    sarsa: &'a Sarsa,
    stages: Stages,
    link: &'a Line,
    /// By bank, then by column.
    memories: Vec<Vec<Memory>>,
    /// The forwarding pipeline's reads, which are driven once the write is known: register, row and column.
    reads: Vec<(Value, Value, usize)>,
}

impl<'a> Table<'a> {
    pub fn new(m: &mut Builder, sarsa: &'a Sarsa, stages: Stages, link: &'a Line) -> Self {
        let is_banked = stages.deep && sarsa.states() <= BANK_ROWS && sarsa.links <= BANKS;
        let (banks, sharers) =
            if is_banked { (sarsa.links, 1) } else { (1, sarsa.links.next_power_of_two()) };
        m.comment("The table. Reset keeps what it has learned.");
        let mut memory = |bank: usize, column: usize| {
            let words = sarsa.table.iter().skip(column).step_by(sarsa.entry_stride());
            let contents: Vec<i64> =
                words.flat_map(|&word| std::iter::repeat_n(word.into(), sharers)).collect();
            let class = if sarsa.columns() > 1 { format!("_class{}", column + 1) } else { String::new() };
            let link = if banks > 1 { format!("_link{bank}") } else { String::new() };
            m.memory(&format!("values{link}{class}"), unsigned(sarsa.q_bits), contents.len(), Some(&contents))
        };
        let memories =
            (0..banks).map(|bank| (0..sarsa.columns()).map(|column| memory(bank, column)).collect());
        Self { sarsa, stages, link, memories: memories.collect(), reads: Vec::new() }
    }

    /// Each column of `row`, which is given in the stage `address`, as it stands in the stage `compare`.
    pub fn read(&mut self, m: &mut Builder, name: &str, row: &Value) -> Vec<Value> {
        let (stage, word) = (self.stages.address, unsigned(self.sarsa.q_bits));
        let columns = 0..self.sarsa.columns();
        let named = |column: usize| {
            if columns.len() > 1 { format!("{name}_class{}", column + 1) } else { name.into() }
        };
        if !self.stages.deep {
            let registers: Vec<_> = columns.clone().map(|column| m.register(&named(column), word)).collect();
            self.reads
                .extend(columns.zip(&registers).map(|(column, value)| (value.clone(), row.clone(), column)));
            return registers;
        }
        let address = self.address(&self.link[stage], row);
        let addresses = self.for_each_bank(m, &format!("{name}_address"), stage, &address);
        let column = |column: usize| {
            let banks = self.memories.iter().zip(&addresses).enumerate();
            let read = |(bank, (memories, address)): (usize, (&Vec<Memory>, &Value))| {
                m.delay(&format!("{}_bank{bank}", named(column)), memories[column].read(address))
            };
            let words: Vec<_> = banks.map(read).collect();
            m.delay(&named(column), select(&self.link[stage + 2], &words))
        };
        columns.clone().map(column).collect()
    }

    pub fn write(&self, m: &mut Builder, write: &Write) {
        let (sarsa, stage) = (self.sarsa, self.stages.write);
        let (link, row) = (&self.link[stage], row_of(sarsa, &write.entry));
        let address = m.wire("write_address", self.address(link, &row));
        let enable = |column: usize| &write.enable & column_of(sarsa, &write.entry).equals(column);
        if self.stages.deep {
            let addresses = self.for_each_bank(m, "write_address", stage, &address);
            let values = self.for_each_bank(m, "write_value", stage, &write.value);
            for (bank, memories) in self.memories.iter().enumerate() {
                for (column, &memory) in memories.iter().enumerate() {
                    let enabled = m.register(&format!("write_bank{bank}_column{column}"), unsigned(1));
                    m.next(&enabled).initially(0).otherwise(enable(column) & self.is_bank(bank, link));
                    m.write(memory, enabled, &addresses[bank], &values[bank]);
                }
            }
            return;
        }
        let enables: Vec<_> = (0..sarsa.columns())
            .map(|column| m.wire(&format!("write_column{column}"), enable(column)))
            .collect();
        for (&memory, enable) in self.memories[0].iter().zip(&enables) {
            m.write(memory, enable, &address, &write.value);
        }
        for (register, row, column) in &self.reads {
            let wanted = self.address(&self.link[self.stages.address], row);
            let is_forwarded = &enables[*column] & address.equals(&wanted);
            m.next(register).otherwise(mux(
                is_forwarded,
                &write.value,
                self.memories[0][*column].read(wanted),
            ));
        }
    }

    /// What the memories hold for an entry at this moment. For properties only.
    pub fn stored(&self, link: &Value, entry: &Value) -> Value {
        let (address, column) =
            (self.address(link, &row_of(self.sarsa, entry)), column_of(self.sarsa, entry));
        let in_bank = |memories: &Vec<Memory>| {
            select(&column, &memories.iter().map(|memory| memory.read(&address)).collect::<Vec<_>>())
        };
        select(link, &self.memories.iter().map(in_bank).collect::<Vec<_>>())
    }

    fn address(&self, link: &Value, row: &Value) -> Value {
        if self.sarsa.links == self.memories.len() { row.clone() } else { concat([link, row]) }
    }

    fn is_bank(&self, bank: usize, link: &Value) -> Value {
        if self.memories.len() > 1 { link.equals(bank) } else { unsigned(1).constant(1) }
    }

    /// A copy of `value` a clock later beside each bank. Their enables differ, so synthesis keeps them apart.
    fn for_each_bank(&self, m: &mut Builder, name: &str, stage: usize, value: &Value) -> Vec<Value> {
        let copy = |bank: usize| {
            let register = m.register(&format!("{name}{bank}"), value.ty());
            m.next(&register).when(self.is_bank(bank, &self.link[stage]), value);
            register
        };
        (0..self.memories.len()).map(copy).collect()
    }
}
