//! With finite buffers a switch's memory is bounded. This file has one test, since it counts the whole heap.

use std::alloc::{GlobalAlloc, Layout, System};
use std::fmt::Write;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use arbiloom_spec::{Design, Setting};

static IN_USE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(IN_USE.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        IN_USE.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The most bytes that reading and running an overloaded switch takes.
fn peak_bytes(settings: &[Setting]) -> usize {
    let before = IN_USE.load(Relaxed);
    PEAK.store(before, Relaxed);
    let design = Design::example("islip", "traffic=diagonal input_buffer=50 output_buffer=8 link_rate=0.5");
    let results =
        arbiloom_sim::switch::simulate(&[design.with(settings).unwrap()], &|_| {}).remove(0).unwrap();
    assert!(results.all.lost > 0);
    PEAK.load(Relaxed) - before
}

#[test]
fn memory_grows_with_neither_the_slots_nor_the_trace() {
    let folder = tempfile::tempdir().unwrap();
    let trace = |packets: i64| {
        let (path, mut text) = (folder.path().join(format!("{packets}.csv")), String::new());
        (0..packets).for_each(|at| writeln!(text, "{},{},{},0,200", at / 4, at % 8, at % 7).unwrap());
        std::fs::write(&path, text).unwrap();
        Setting::new("traffic", path.to_str().unwrap())
    };
    let slots = |slots: i64| Setting::new("slots", slots);
    for [short, long] in [[slots(5_000), slots(200_000)], [trace(5_000), trace(200_000)]] {
        let (short, long) = (peak_bytes(&[short]), peak_bytes(&[long]));
        assert!(long < short + 20_000, "{short} bytes, and then {long}");
    }
}
