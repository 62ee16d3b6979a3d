//! A trace of packets: a capture, its export, or a table. One pass checks and sizes it, and each run
//! streams it again, so neither holds it.

mod capture;
mod columns;
mod fields;
mod headers;
mod host_columns;
mod hosts;
mod on_wires;
mod one_output;
mod options;
mod pace;
mod port_map;
mod record;
mod seating;
mod shape;
mod stream;
mod survey;
mod text;
mod time;
mod urgency;

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use super::Traffic;
use crate::{Error, Keys, Result};
pub(super) use columns::{Columns, HEADERS};
pub(super) use fields::{Field, gigabits};
pub(crate) use options::Options;
use pace::Pace;
pub(super) use pace::read_load;
use record::{Layer, Record};
use seating::Seating;
pub(super) use stream::Opened;
use stream::{Counts, Stream};
use survey::Survey;
pub use time::Time;
use urgency::Urgency;

/// Its times are in nanoseconds if the file's unit is known, and otherwise in that unit.
#[derive(Debug)]
pub struct PacketTrace {
    pub ports: usize,
    pub classes: usize,
    /// From the first packet to the last.
    pub duration: f64,
    survey: Arc<Survey>,
    seating: Seating,
    urgency: Urgency,
}

/// Ports and classes count from 0, and times and slots from the first packet's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Packet {
    pub time: Time,
    pub slot: u64,
    pub input: usize,
    pub output: usize,
    /// 0 is the most urgent.
    pub class: usize,
    /// On the wire, before any padding. Where the file has no such lengths, those of whole cells.
    pub bytes: u64,
    pub cells: u32,
}

impl PacketTrace {
    /// The trace in a cell switch of `ports`.
    pub(super) fn read(
        keys: &mut Keys,
        path: &Path,
        options: &Options,
        ports: usize,
        slot_ns: Option<f64>,
    ) -> Result<Traffic> {
        let pace = |_: &mut Keys, trace: &Arc<Self>| {
            Ok(Pace { load_key: "load", busy_slots: trace.busiest_cells(), slot_ns })
        };
        Self::read_paced(keys, path, options, ports, pace)
    }

    fn read_paced(
        keys: &mut Keys,
        path: &Path,
        options: &Options,
        ports: usize,
        pace: impl FnOnce(&mut Keys, &Arc<Self>) -> Result<Pace>,
    ) -> Result<Traffic> {
        let most = super::MAX_CLASSES;
        let classes = if keys.has("classes") { keys.integer("classes", 1..=most, most)? } else { most };
        let trace = Arc::new(Self::new(keys, path, options, ports, classes)?);
        let (slot_time, times) = pace(keys, &trace)?.slot_time(keys, &trace.survey)?;
        if trace.slots(slot_time) >= 1 << 53 {
            let message = format!("{}: a trace lasts at most 2^53 slots", path.display());
            return Err(Error::new(message).help("give a longer slot_time, or a load to scale it to"));
        }
        keys.note(trace.describe([times]));
        Ok(Traffic::Trace { trace, slot_time })
    }

    fn new(keys: &mut Keys, path: &Path, options: &Options, ports: usize, classes: usize) -> Result<Self> {
        let survey = keys.read_once((path, options), || Survey::of(path, options))?;
        if !survey.about.has_hosts {
            options.refuse_map(keys)?;
        }
        let (seating, urgency) = (Seating::new(&survey, ports)?, Urgency::read(keys, &survey, classes)?);
        let duration = survey.duration.as_f64();
        Ok(Self { ports: seating.ports, classes: urgency.classes, duration, survey, seating, urgency })
    }

    /// Those that are played: neither broadcasts nor frames without an address.
    pub fn frames(&self) -> u64 {
        self.survey.frames
    }

    /// The cells that each port sends and receives.
    pub fn port_cells(&self) -> Vec<[u64; 2]> {
        self.seating.cells(&self.survey)
    }

    fn busiest_cells(&self) -> f64 {
        self.port_cells().into_iter().flatten().max().unwrap_or(0) as f64
    }

    /// The slots from the first packet's to the last one's, both included.
    pub fn slots(&self, slot_time: f64) -> u64 {
        pace::slots(self.survey.duration, slot_time)
    }

    /// The packets in order of time. A slot may be any period, such as a clock's.
    pub fn packets(
        self: &Arc<Self>,
        slot_time: f64,
    ) -> Result<impl Iterator<Item = Result<Packet>> + Send + use<>> {
        let mut stream = Stream::open(&self.survey.source)?;
        let (trace, slot_time) = (self.clone(), Time::of(slot_time));
        Ok(std::iter::from_fn(move || {
            let changed =
                || Error::new(format!("{} changed while it was read", trace.survey.source.path.display()));
            let record = stream.read().transpose()?;
            Some(record.and_then(|record| trace.packet(record, slot_time).ok_or_else(changed)))
        }))
    }

    /// `None` for a frame that the survey cannot have seen.
    #[inline]
    fn packet(&self, record: &Record, slot_time: Time) -> Option<Packet> {
        let Survey { source, hosts, start, .. } = &*self.survey;
        let port = |end: usize| self.seating.port(hosts.seat(&record.ends[end], &source.options.map)?);
        let time = (record.time >= *start).then(|| record.time - *start)?;
        Some(Packet {
            time,
            slot: time.periods(slot_time),
            input: port(0)?,
            output: port(1)?,
            class: self.urgency.class(record.marks)?,
            bytes: record.bytes,
            cells: record.bytes.div_ceil(source.options.cell_bytes.into()) as u32,
        })
    }

    /// What was read, and what became of it.
    fn describe(&self, more: impl IntoIterator<Item = String>) -> String {
        let Survey { source, about, counts, frames, hosts, .. } = &*self.survey;
        let Counts { broadcasts, unaddressed, late, .. } = *counts;
        let (over, count) = (if hosts.is_full() { "over " } else { "" }, hosts.mapped + hosts.unmapped.len());
        let (told, lacking) = match source.layer {
            Layer::Ip => ("", "not IP (addresses=mac takes them)"),
            Layer::Mac => (", by MAC address", "without a MAC address"),
        };
        let among = if about.has_hosts { format!(" among {over}{count} hosts{told}") } else { String::new() };
        let left_out = [(broadcasts, "broadcast or multicast"), (unaddressed, lacking)];
        let left_out =
            left_out.iter().filter(|(count, _)| *count > 0).map(|(count, why)| format!("{count} {why}"));
        let left_out = Some(left_out.format(", and ").to_string()).filter(|text| !text.is_empty());
        std::iter::once(format!("Read {}: {frames} frames{among}.", source.path.display()))
            .chain(about.remarks.iter().cloned())
            .chain(left_out.map(|frames| format!("Frames left out: {frames}.")))
            .chain((late > 0).then(|| format!("Frames that were out of order, and are sorted: {late}.")))
            .chain(self.seating.describe(&self.survey))
            .chain([self.urgency.describe()])
            .chain(more)
            .join("\n  ")
    }
}
