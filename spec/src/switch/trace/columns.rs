//! Which columns of a table hold a trace's fields, and whether the table is a trace at all.

use crate::crossbar::MAX_PORTS;
use crate::switch::MAX_CLASSES;
use crate::table::{Row, Table};
use crate::{Error, Result, suggestion};

const TIME: &[&str] = &["time", "timestamp", "slot", "t", "ts", "arrival", "arrival time", "time slot"];
const INPUT: &[&str] = &["input", "in", "src", "source", "ingress", "input port", "in port"];
const OUTPUT: &[&str] = &["output", "out", "dst", "dest", "destination", "egress", "output port", "out port"];
const CLASS: &[&str] = &["class", "priority", "prio", "cos", "qos", "traffic class"];
const BYTES: &[&str] = &["length", "len", "bytes", "size", "length bytes", "size bytes", "packet length"];
const CELLS: &[&str] = &["cells", "length cells"];
const UNITS_NS: [(&str, f64); 9] = [
    ("s", 1e9),
    ("sec", 1e9),
    ("seconds", 1e9),
    ("ms", 1e6),
    ("us", 1e3),
    ("µs", 1e3),
    ("μs", 1e3),
    ("ns", 1.0),
    ("ps", 1e-3),
];
const FIELDS: usize = 5;
const LENGTH_LIMIT: u64 = 1 << 20;
const HEADER_HELP: &str = "a trace's header is time,input,output,class,length";

#[derive(Debug, Clone, Copy)]
pub struct Columns {
    time: usize,
    input: usize,
    output: usize,
    class: Option<usize>,
    length: Option<usize>,
    /// A row with cells past this many has been split in the wrong place.
    width: usize,
    /// The length that one cell holds.
    cell_length: u32,
    pub unit_ns: Option<f64>,
}

/// One row, with ports and classes numbered as in the file.
pub struct Record {
    pub time: f64,
    pub input: usize,
    pub output: usize,
    pub class: usize,
    pub cells: u32,
}

impl Columns {
    /// `None` if the table is a matrix. Without a header, a trace is five columns that are not square.
    pub fn of(table: Table, cell_bytes: u32) -> Result<Option<Self>> {
        let name = table.name().to_owned();
        let (header, rows) = table.records()?;
        let names_a_field = |header: &Row, names: &&[&str]| header.column(names).is_some();
        if let Some(header) = header.filter(|header| {
            [TIME, INPUT, OUTPUT, CLASS, BYTES].iter().filter(|names| names_a_field(header, names)).count()
                > 1
        }) {
            return Self::named(&header, cell_bytes).map(Some);
        }
        let rows: Vec<Row> = rows.take(FIELDS + 1).collect::<Result<_>>()?;
        let Some(first) = rows.first().filter(|row| row.extent().len() == FIELDS) else { return Ok(None) };
        let [time, input, output, class, length, width] = std::array::from_fn(|at| first.extent().start + at);
        let (class, length) = (Some(class), Some(length));
        let columns =
            Self { time, input, output, class, length, width, cell_length: cell_bytes, unit_ns: None };
        let mut latest = f64::NEG_INFINITY;
        let reads_as_packets = rows.iter().all(|row| columns.read(row, &mut latest).is_ok());
        match rows.len() {
            FIELDS if reads_as_packets => {
                Err(Error::new(format!("{name} could be five packets, or a rate matrix"))
                    .help(format!("{HEADER_HELP}; write one of a matrix's rates with a fraction or as -")))
            }
            // A matrix of four ports has five columns too, when its rows are labelled.
            ..=FIELDS if !reads_as_packets => Ok(None),
            _ => Ok(Some(columns)),
        }
    }

    fn named(header: &Row, cell_bytes: u32) -> Result<Self> {
        let words = |column| {
            let text = header.text(column).to_lowercase();
            text.split(|c: char| !c.is_alphabetic()).map(String::from).collect::<Vec<_>>()
        };
        let starts_like_time =
            |&column: &usize| ["time", "timestamp", "t", "ts"].contains(&words(column)[0].as_str());
        let time = header.column(TIME).or_else(|| header.extent().find(starts_like_time));
        let [input, output, class, bytes, cells] =
            [INPUT, OUTPUT, CLASS, BYTES, CELLS].map(|names| header.column(names));
        let length = bytes.or(cells);
        let missing =
            |what: &str| header.line_error(format!("no column is named `{what}`")).help(HEADER_HELP);
        // A column may be left out, but a misnamed one must not pass for that.
        let is_other = |&column: &usize| ![time, input, output, class, length].contains(&Some(column));
        let mut others = header.extent().filter(is_other).map(|column| header.text(column));
        if length.is_none() && others.clone().any(|name| !name.is_empty()) {
            return Err(missing("length"));
        }
        if class.is_none() && others.any(|name| suggestion(name, ["class", "priority"]).is_some()) {
            return Err(missing("class"));
        }
        let time = time.ok_or_else(|| missing("time"))?;
        let counts_cells = length.is_some_and(|column| words(column).contains(&"cells".into()));
        let unit = UNITS_NS.iter().find(|(unit, _)| words(time).iter().any(|word| word == unit));
        Ok(Self {
            time,
            input: input.ok_or_else(|| missing("input"))?,
            output: output.ok_or_else(|| missing("output"))?,
            class,
            length,
            width: header.extent().end,
            cell_length: if counts_cells { 1 } else { cell_bytes },
            unit_ns: unit.map(|&(_, nanoseconds)| nanoseconds),
        })
    }

    /// `latest` is the previous row's time, and becomes this one's.
    pub fn read(&self, row: &Row, latest: &mut f64) -> Result<Record> {
        if let Some(column) = (self.width..row.width()).find(|&column| !row.text(column).is_empty()) {
            return Err(row.error(column, format!("a row of this trace has {} columns", self.width)));
        }
        let time = row.number(self.time, "the time")?;
        if time < *latest {
            let error = row.error(self.time, format!("the time goes back from {latest} to {time}"));
            return Err(error.help("sort the packets by time"));
        }
        *latest = time;
        let input = row.whole(self.input, "the input", 0..=MAX_PORTS as u64)? as usize;
        let output = row.whole(self.output, "the output", 0..=MAX_PORTS as u64)? as usize;
        let class =
            self.class.map_or(Ok(0), |column| row.whole(column, "the class", 0..=MAX_CLASSES as u64))?;
        let length = self.length.map_or(Ok(1), |column| row.whole(column, "the length", 1..=LENGTH_LIMIT))?;
        Ok(Record {
            time,
            input,
            output,
            class: class as usize,
            cells: (length as u32).div_ceil(self.cell_length),
        })
    }
}
