//! Reading and writing a table at another entry in each lane, which is most of a slot's time.
//!
//! That goes lane by lane, and the compiler would take the work around it out of the vector unit too.
//! `black_box` keeps the two apart. AVX2's own gather is slower than this.

use std::hint::black_box;

use wide::u32x4;

use crate::sarsa::lanes;

/// For each entry, its value in each lane.
pub type Table<const L: usize> = [[u32; L]];

#[inline(always)]
pub fn gather<const L: usize>(table: &Table<L>, entries: &[u32; L]) -> [u32; L] {
    if !L.is_multiple_of(4) {
        return lanes(|lane| table[entries[lane] as usize][lane]);
    }
    let (places, mut found) = (places(table, entries), [0; L]);
    for (found, places) in found.as_chunks_mut().0.iter_mut().zip(black_box(&places).as_chunks::<4>().0) {
        // SAFETY: `places` gives none past the table's end.
        let four = lanes(|lane| unsafe { *table.as_flattened().get_unchecked(places[lane] as usize) });
        *found = black_box(u32x4::from_array(four)).to_array();
    }
    found
}

#[inline(always)]
pub fn scatter<const L: usize>(table: &mut Table<L>, entries: &[u32; L], values: &[u32; L]) {
    let both = [places(table, entries), *values];
    let [places, values] = if L > 1 { black_box(&both) } else { &both };
    for (&place, &value) in places.iter().zip(values) {
        // SAFETY: as above.
        unsafe { *table.as_flattened_mut().get_unchecked_mut(place as usize) = value };
    }
}

/// In the flattened table. One clamp for all lanes takes far less than a check for each.
#[inline(always)]
fn places<const L: usize>(table: &Table<L>, entries: &[u32; L]) -> [u32; L] {
    let last = table.len().strict_sub(1) as u32;
    lanes(|lane| entries[lane].min(last) * L as u32 + lane as u32)
}
