//! Colours and markers.

use plotters::style::RGBColor;

pub const INK: RGBColor = RGBColor(0x1b, 0x1f, 0x24);
pub const MUTED: RGBColor = RGBColor(0x57, 0x60, 0x6a);
pub const RULE: RGBColor = RGBColor(0xe3, 0xe6, 0xea);
pub const PAPER: RGBColor = RGBColor(0xff, 0xff, 0xff);
pub const BLUE: RGBColor = RGBColor(0x00, 0x72, 0xb2);
pub const ORANGE: RGBColor = RGBColor(0xe6, 0x9f, 0x00);
pub const VERMILION: RGBColor = RGBColor(0xd5, 0x5e, 0x00);
pub const SKY: RGBColor = RGBColor(0x56, 0xb4, 0xe9);

/// Okabe and Ito's colours, ordered so that neighbours differ in lightness.
const COLOURS: [RGBColor; 7] =
    [BLUE, ORANGE, INK, RGBColor(0x00, 0x9e, 0x73), SKY, VERMILION, RGBColor(0xcc, 0x79, 0xa7)];

/// Each marker's corners, at about the area of a circle of radius 1. The circle itself has none.
const MARKERS: [&[(f64, f64)]; 5] = [
    &[],
    &[(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
    &[(0.0, -1.35), (1.2, 0.8), (-1.2, 0.8)],
    &[(0.0, -1.3), (1.2, 0.0), (0.0, 1.3), (-1.2, 0.0)],
    &[(0.0, 1.35), (1.2, -0.8), (-1.2, -0.8)],
];

pub fn colour(style: usize) -> RGBColor {
    COLOURS[style % COLOURS.len()]
}

pub fn marker(style: usize) -> &'static [(f64, f64)] {
    MARKERS[style % MARKERS.len()]
}

/// `from` at 0 and `to` at 1.
pub fn blend(from: RGBColor, to: RGBColor, share: f64) -> RGBColor {
    let mix =
        |a: u8, b: u8| (f64::from(a) + (f64::from(b) - f64::from(a)) * share.clamp(0.0, 1.0)).round() as u8;
    RGBColor(mix(from.0, to.0), mix(from.1, to.1), mix(from.2, to.2))
}

/// Steadily darker from 0 to 1.
pub fn ramp(share: f64) -> RGBColor {
    const STOPS: [RGBColor; 4] = [
        RGBColor(0xf7, 0xf7, 0xd4),
        RGBColor(0x8f, 0xd0, 0xbd),
        RGBColor(0x21, 0x80, 0xb5),
        RGBColor(0x0d, 0x24, 0x5c),
    ];
    let place = share.clamp(0.0, 1.0) * 3.0;
    let stop = (place as usize).min(2);
    blend(STOPS[stop], STOPS[stop + 1], place - stop as f64)
}

/// From 0 for black to 255 for white.
pub fn lightness(RGBColor(red, green, blue): RGBColor) -> f64 {
    0.299 * f64::from(red) + 0.587 * f64::from(green) + 0.114 * f64::from(blue)
}

/// The colour for text on `ground`.
pub fn ink_on(ground: RGBColor) -> RGBColor {
    if lightness(ground) > 135.0 { INK } else { PAPER }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn colours_survive_grey_print() {
        let darkening = (0..=20).map(|step| lightness(ramp(f64::from(step) / 20.0)));
        assert!(darkening.tuple_windows().all(|(before, after)| after < before));
        assert!(COLOURS.map(lightness).iter().tuple_windows().all(|(a, b)| (a - b).abs() > 25.0));
    }
}
