//! The two hosts in a row of a table.

use super::columns::Columns;
use super::fields::Field;
use super::record::{Address, Entry, Layer, parse_ipv4, parse_mac};
use crate::Result;
use crate::table::Row;

#[derive(Clone, Copy)]
pub struct HostColumns {
    pub layer: Layer,
    pub macs: Option<[usize; 2]>,
    /// An export leaves a frame's addresses empty if it has none in that layer.
    pub is_export: bool,
}

impl HostColumns {
    #[inline]
    pub fn read(self, row: &Row, columns: &Columns, ends: &mut [Address; 2]) -> Result<Entry> {
        let Self { layer, macs, is_export } = self;
        let place = |field| columns.filled(row, field).unwrap_or(columns.of_field(field)[0]);
        let places = match macs {
            Some(macs) if layer == Layer::Mac => macs,
            _ => [place(Field::Input), place(Field::Output)],
        };
        if is_export && places.iter().any(|&column| row.text(column).is_empty() && column < row.width()) {
            return Ok(Entry::Unaddressed);
        }
        // The usual kinds are tried in line, since passing an address through memory takes as long as parsing it.
        for (end, column) in ends.iter_mut().zip(places) {
            match parse_ipv4(row.text(column)) {
                Some(bits) => *end = Address::Ipv4(bits),
                None => *end = address(row, column)?,
            }
        }
        let is_group = |column| match parse_mac(row.text(column)) {
            Some(bits) => Address::Mac(bits).is_group(),
            None => address(row, column).is_ok_and(|named| named.is_group()),
        };
        Ok(match (layer, ends[0].is_mac()) {
            (Layer::Ip, true) => Entry::Unaddressed,
            _ if ends[1].is_group() || macs.is_some_and(|[_, to]| is_group(to)) => Entry::Broadcast,
            (Layer::Mac, false) if macs.is_none() => {
                let error = row.error(places[0], "this frame's MAC address is not in the file");
                return Err(error.help("export the columns eth.src and eth.dst, or give the capture itself"));
            }
            _ => Entry::Frame,
        })
    }
}

fn address(row: &Row, column: usize) -> Result<Address> {
    let text = outermost(row, column);
    Address::parse(text)
        .ok_or_else(|| row.error(column, format!("{text:.60?} is neither an address nor a name")))
}

/// tshark lists a field once for each header that has it.
pub fn outermost(row: &Row, column: usize) -> &str {
    let text = row.text(column);
    &text[..text.bytes().position(|byte| byte == b',').unwrap_or(text.len())]
}
