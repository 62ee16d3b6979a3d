//! Frames a second from each form of one capture, beside reading the file's bytes and nothing more.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../spec/tests/traffic/frames.rs"]
mod frames;

use std::path::Path;

use arbiloom_spec::switch::Traffic;
use arbiloom_spec::{Design, Setting};
use rand::RngExt;

use crate::measure::{rate, show};
use frames::{Form, Frame, gzip, tshark, wireshark};

const FRAMES: u64 = 500_000;
const HOSTS: u32 = 1000;

pub fn run() {
    let mut random = arbiloom_sim::random::stream(1, 0);
    // One frame in a hundred is out of order, so both passes sort.
    let frame = |at: u64| {
        let ([from, to], bytes) =
            ([(); 2].map(|()| random.random_range(0..HOSTS) * 2), random.random_range(64..=1514));
        let frame = Frame::new(at + 3 * u64::from(at.is_multiple_of(100)), from, to, bytes);
        Frame { pcp: Some(random.random_range(0..8)), ..frame }
    };
    let frames: Vec<_> = (0..FRAMES).map(frame).collect();
    let pcap = Form::USUAL.pcap(&frames);
    let file = tempfile::NamedTempFile::new().unwrap();
    for (name, bytes) in [
        ("pcap", &pcap),
        ("pcapng", &Form::USUAL.pcapng(&frames)),
        ("gzipped pcap", &gzip(&pcap)),
        ("Wireshark's CSV", &wireshark(&frames)),
        ("tshark's 11 fields", &tshark(&frames)),
    ] {
        std::fs::write(&file, bytes).unwrap();
        measure(name, file.path());
    }
}

fn measure(name: &str, path: &Path) {
    let bytes_alone = rate(|| {
        std::io::copy(&mut fs_err::File::open(path).unwrap(), &mut std::io::sink()).map(|_| FRAMES).unwrap()
    });
    let load = || Design::load("islip", &[Setting::new("traffic", path.to_str().unwrap())]).unwrap();
    let trace = |design: Design| match design.switch.unwrap().traffic {
        Traffic::Trace { trace, slot_time } => (trace, slot_time),
        _ => unreachable!("a capture is a trace"),
    };
    let checked = rate(|| trace(load()).0.frames());
    let (trace, slot_time) = trace(load());
    let played = rate(|| {
        trace.packets(slot_time).unwrap().map(|packet| std::hint::black_box(packet).map_or(0, |_| 1)).sum()
    });
    show(&format!("{name}, checked and sized"), checked, "frames", Some(("reading its bytes", bytes_alone)));
    show(&format!("{name}, played"), played, "frames", Some(("reading its bytes", bytes_alone)));
}
