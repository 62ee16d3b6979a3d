//! Frames from a table: a trace with numbered ports, or what Wireshark and tshark export.

use super::columns::Columns;
use super::fields::{Field, MAC_ADDRESSES};
use super::host_columns::{HostColumns, outermost};
use super::options::Options;
use super::record::{About, Address, Entry, LENGTH_LIMIT, Layer, Reader, Record};
use super::time::{Time, Unit};
use crate::Result;
use crate::crossbar::MAX_PORTS;
use crate::switch::MAX_CLASSES;
use crate::table::heading::{name_and_unit, plain, words};
use crate::table::{Cell, Row, Table};

pub struct Text {
    table: Table,
    decoder: Decoder,
    about: About,
}

struct Decoder {
    columns: Columns,
    /// `None` where ports are numbered.
    hosts: Option<HostColumns>,
    unit: Option<Unit>,
    /// The bits in the unit of length, or in a whole frame if there are no lengths.
    length_bits: u64,
    /// Wireshark's last column is free text, whose quotes need not pair up.
    ends_in_text: bool,
}

impl Text {
    pub fn new(table: Table, columns: Columns, options: &Options, layer: Layer) -> Result<Self> {
        let header = columns.header.as_ref();
        let [time, input] = [Field::Time, Field::Input].map(|field| columns.heading(field));
        let is_tshark =
            |heading: &str| ["frame.", "_ws.col.", "ip.", "eth."].iter().any(|it| heading.starts_with(it));
        let is_number =
            |row: &Row, field| columns.first(field).is_some_and(|at| matches!(row.cell(at), Cell::Number(_)));
        let has_hosts =
            !table.ahead().any(|row| is_number(row, Field::Input) || is_number(row, Field::Output));
        let is_wireshark = has_hosts
            && plain(time) == "time"
            && (plain(input) == "source" || header.is_some_and(|header| header.column(&["No."]).is_some()));
        let is_clock =
            |row: &Row| columns.first(Field::Time).and_then(|at| Time::parse_clock(row.text(at))).is_some();
        let is_in_seconds = is_wireshark || is_tshark(time);
        let named_unit = || words(time).iter().rev().find_map(|word| Unit::named(word));
        let unit = match table.ahead().next().is_some_and(is_clock) {
            true => Some(Unit::SECONDS),
            false => options.time_unit.or_else(named_unit).or(is_in_seconds.then_some(Unit::SECONDS)),
        };
        let macs = header
            .and_then(|header| Some([header.column(MAC_ADDRESSES[0])?, header.column(MAC_ADDRESSES[1])?]));
        let is_export = is_wireshark || is_tshark(input) || header.is_none();
        let hosts = has_hosts.then_some(HostColumns { layer, macs, is_export });
        let (length_bits, lengths) = length_unit(&columns, options)?;
        let about = About {
            unit,
            has_hosts,
            shows_broadcasts: macs.is_some(),
            place: "line",
            remarks: vec![format!("{} {lengths}", columns.describe(macs.as_ref().map_or(&[], |macs| macs)))],
        };
        let ends_in_text =
            header.is_some_and(|header| plain(header.text(header.extent().end - 1)).ends_with("info"));
        Ok(Self { table, decoder: Decoder { columns, hosts, unit, length_bits, ends_in_text }, about })
    }
}

impl Reader for Text {
    fn read(&mut self, record: &mut Record) -> Result<Option<Entry>> {
        loop {
            match self.table.next_row() {
                Ok(None) => return Ok(None),
                Ok(Some(row)) if row.is_blank() => continue,
                Ok(Some(row)) => {
                    let entry = self.decoder.decode(row, record);
                    let lacks_cells = entry.is_err() && row.extent().end < self.decoder.columns.width;
                    if !(self.about.has_hosts && row.is_open() && (lacks_cells || row.has_open_quote())) {
                        return entry.map(Some);
                    }
                }
                Err(error) => self.table.is_cut_off().then_some(()).ok_or(error)?,
            }
            self.about
                .remarks
                .push("The file is cut off: its last line is not whole, and the rest is used.".into());
            return Ok(None);
        }
    }

    fn about(&self) -> &About {
        &self.about
    }
}

impl Decoder {
    fn decode(&self, row: &Row, record: &mut Record) -> Result<Entry> {
        if !self.ends_in_text {
            self.columns.check_width(row).map_err(|error| match self.hosts {
                Some(HostColumns { is_export: true, .. }) => error.help("export it with tshark's -E quote=d"),
                _ => error,
            })?;
        }
        (record.time, record.place) = (self.time(row)?, row.line() as u64);
        let length =
            |column| row.whole(column, "the length", 1..=LENGTH_LIMIT * (8 / self.length_bits).max(1));
        record.bytes =
            (self.columns.first(Field::Length).map_or(Ok(1), length)? * self.length_bits).div_ceil(8);
        let class = |column| {
            let class = row.whole(column, "the class", 0..=MAX_CLASSES as u64);
            class.map_err(|error| {
                error.help(format!(
                    "for 802.1p or DSCP, --set columns.pcp={0} or columns.dscp={0}",
                    column + 1
                ))
            })
        };
        let class = self.columns.first(Field::Class).map_or(Ok(0), class)? as u8;
        record.marks = [class, self.mark(row, Field::Pcp, 7)?, self.mark(row, Field::Dscp, 63)?];
        if let Some(hosts) = self.hosts {
            return hosts.read(row, &self.columns, &mut record.ends);
        }
        record.ends =
            [self.port(row, Field::Input, "the input")?, self.port(row, Field::Output, "the output")?];
        Ok(Entry::Frame)
    }

    fn time(&self, row: &Row) -> Result<Time> {
        let column = self.columns.first(Field::Time).expect("a trace has times");
        let (text, power) = (row.text(column), Unit::power(self.unit));
        if let Some(time) = Time::parse_plain(text, power).filter(|_| !row.is_ambiguous(column)) {
            return Ok(time);
        }
        let time = match row.number(column, "the time") {
            Ok(_) => Time::parse(text, power),
            Err(error) if !text.contains(':') => return Err(error),
            Err(_) => Time::parse_clock(text).filter(|_| self.unit == Some(Unit::SECONDS)),
        };
        time.ok_or_else(|| {
            row.error(column, format!("{text:.40?} is no time")).help(
                "write a number, as tshark's frame.time_epoch is, or a date such as 2025-01-31 12:00:00.5",
            )
        })
    }

    fn port(&self, row: &Row, field: Field, what: &str) -> Result<Address> {
        Ok(Address::Port(row.whole(self.columns.of_field(field)[0], what, 0..=MAX_PORTS as u64)? as u32))
    }

    #[inline(always)]
    fn mark(&self, row: &Row, field: Field, most: u8) -> Result<u8> {
        let Some(column) = self.columns.filled(row, field) else { return Ok(0) };
        match row.text(column).parse() {
            Ok(mark) if mark <= most => Ok(mark),
            _ => spelled_mark(row, column, field, most),
        }
    }
}

/// A mark that is not one plain number.
fn spelled_mark(row: &Row, column: usize, field: Field, most: u8) -> Result<u8> {
    let text = outermost(row, column);
    let number = text.parse::<f64>().ok().filter(|number| number.fract() == 0.0 && *number >= 0.0);
    let mark = number.map(|number| number as u8).or_else(|| named_mark(text, field));
    mark.filter(|&mark| mark <= most).ok_or_else(|| {
        row.error(
            column,
            format!("the {} must be a whole number from 0 to {most}, not {text:.40?}", field.key()),
        )
    })
}

/// A dash is 0, and Wireshark shows a DSCP by its name: `EF`, `CS6`, `Assured Forwarding 41`.
fn named_mark(text: &str, field: Field) -> Option<u8> {
    let name = plain(text);
    let (name, digits) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
    match (name, digits.as_bytes()) {
        ("", []) => Some(0),
        _ if field != Field::Dscp => None,
        ("default" | "be", []) => Some(0),
        ("le" | "lowereffort", []) => Some(1),
        ("ef" | "efphb" | "expeditedforwarding", []) => Some(46),
        ("cs" | "classselector", [class @ b'0'..=b'7']) => Some(8 * (class - b'0')),
        ("af" | "assuredforwarding", [class @ b'1'..=b'4', drop @ b'1'..=b'3']) => {
            Some(8 * (class - b'0') + 2 * (drop - b'0'))
        }
        _ => None,
    }
}

/// The bits in the unit of length, and a sentence that names it.
fn length_unit(columns: &Columns, options: &Options) -> Result<(u64, String)> {
    const OTHERS: [&str; 9] = ["kb", "kib", "mb", "kbit", "kbits", "kbytes", "words", "flits", "beats"];
    let (heading, cell_bits) = (columns.heading(Field::Length), 8 * u64::from(options.cell_bytes));
    let Some(column) = columns.first(Field::Length) else {
        return Ok((cell_bits, "Each frame is one cell.".into()));
    };
    let (words, unit) = (words(heading), name_and_unit(heading).1);
    let has = |names: &[&str]| words.iter().any(|word| names.contains(&word.as_str()));
    let (bits, name) = match &columns.header {
        _ if has(&["bit", "bits"]) => (1, "bits"),
        _ if has(&["cell", "cells"]) => (cell_bits, "cells"),
        Some(header)
            if has(&OTHERS)
                || !(unit.is_empty()
                    || unit.len() == 2 && unit.starts_with('B')
                    || has(&["byte", "bytes", "octets"])) =>
        {
            return Err(header
                .error(column, "this unit of length is not known")
                .help("give lengths in bytes, bits or cells"));
        }
        _ => (8, "bytes"),
    };
    Ok((bits, format!("Lengths are in {name}.")))
}
