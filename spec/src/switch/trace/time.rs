//! Exact times. A float cannot tell one nanosecond since 1970 from the next.

use std::ops::Sub;

use itertools::Itertools;
use toml::value::{Datetime, Offset};

/// A time is kept to this many decimals of its unit.
const DECIMALS: i32 = 15;
const ONE: i128 = 10i128.pow(DECIMALS as u32);
/// Far past any date, and small enough that no sum of two overflows.
const LIMIT: i128 = 10i128.pow(37);

const POWERS: [i128; 38] = {
    let (mut powers, mut at) = ([1; 38], 1);
    while at < powers.len() {
        (powers[at], at) = (10 * powers[at - 1], at + 1);
    }
    powers
};

/// In nanoseconds if the file's unit is known, and otherwise in that unit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(i128);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Slots,
    /// This power of ten of a nanosecond.
    Nanoseconds(i32),
}

impl Unit {
    pub const SECONDS: Self = Self::Nanoseconds(9);
    /// Each one's symbol and name.
    pub const ALL: [(&str, &str, Self); 6] = [
        ("s", "seconds", Self::SECONDS),
        ("ms", "milliseconds", Self::Nanoseconds(6)),
        ("us", "microseconds", Self::Nanoseconds(3)),
        ("ns", "nanoseconds", Self::Nanoseconds(0)),
        ("ps", "picoseconds", Self::Nanoseconds(-3)),
        ("slots", "slots", Self::Slots),
    ];

    /// The unit that a word in lower case stands for: `ns`, `nsec`, `nanos` or `nanoseconds`.
    pub fn named(word: &str) -> Option<Self> {
        let word = word.replace(['µ', 'μ'], "u");
        let stands_for = |symbol: &str, name: &str| {
            let short = word.strip_suffix("ecs").or(word.strip_suffix("ec")).unwrap_or(&word);
            let stem = word.strip_suffix('s').unwrap_or(&word);
            short == symbol || stem.len() > 3 && name.starts_with(stem)
        };
        Self::ALL.iter().find(|(symbol, name, _)| stands_for(symbol, name)).map(|&(.., unit)| unit)
    }

    pub fn name(self) -> &'static str {
        Self::ALL.iter().find(|&&(.., unit)| unit == self).expect("every unit is listed").1
    }

    /// The power of ten from a number in `unit` to a [`Time`].
    pub fn power(unit: Option<Self>) -> i32 {
        if let Some(Self::Nanoseconds(power)) = unit { power } else { 0 }
    }
}

impl Time {
    pub const ZERO: Self = Self(0);
    pub(super) const SECOND: Self = Self(ONE * 1_000_000_000);

    /// A decimal number, in any notation, times 10^`power`. Gives `None` past the limit.
    pub(super) fn parse(text: &str, power: i32) -> Option<Self> {
        let (mut digits, mut power) = (0i128, power + DECIMALS);
        let (mut is_fraction, unsigned) = (false, text.trim_start_matches(['-', '+']));
        for (at, byte) in unsigned.bytes().enumerate() {
            match byte {
                b'0'..=b'9' if digits < LIMIT => {
                    digits = digits * 10 + i128::from(byte - b'0');
                    power -= i32::from(is_fraction);
                }
                b'0'..=b'9' => power += i32::from(!is_fraction),
                b'.' | b',' => is_fraction = true,
                _ => {
                    power += i32::from(unsigned.get(at + 1..)?.parse::<i16>().ok()?);
                    break;
                }
            }
        }
        let digits = Self(if text.starts_with('-') { -digits } else { digits });
        match POWERS.get(power.unsigned_abs() as usize) {
            Some(&scale) if power >= 0 => digits.times(scale),
            Some(&scale) => Some(digits.divided(scale)),
            None => (power < 0).then_some(Self(0)),
        }
    }

    /// As [`Self::parse`] and far quicker, for text of any kind. It takes only digits, a point and digits.
    #[inline]
    pub(super) fn parse_plain(text: &str, power: i32) -> Option<Self> {
        let (mut digits, mut point) = (0u64, None);
        for (at, byte) in text.bytes().enumerate() {
            match byte {
                b'0'..=b'9' => digits = digits.wrapping_mul(10).wrapping_add((byte - b'0').into()),
                b'.' if point.is_none() => point = Some(at + 1),
                _ => return None,
            }
        }
        let decimals = text.len() - point.unwrap_or(text.len());
        let fits = (1..=19).contains(&(text.len() - usize::from(point.is_some())));
        Self(digits.into())
            .times(*POWERS.get((power + DECIMALS - decimals as i32) as usize).filter(|_| fits)?)
    }

    /// A time of day such as `12:34:56.789`, with or without a date before it.
    pub(super) fn parse_clock(text: &str) -> Option<Self> {
        let Datetime { date, time, offset } =
            tshark_date(text).unwrap_or(text.replace(',', ".")).parse().ok()?;
        let days = date.map_or(0, |date| {
            // Years that start in March end with their leap day.
            let (month, is_early) = ((i128::from(date.month) + 9) % 12, date.month < 3);
            let year = i128::from(date.year) - i128::from(is_early);
            365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + i128::from(date.day)
        });
        let ahead = if let Some(Offset::Custom { minutes }) = offset { minutes.into() } else { 0 };
        let time = time?;
        let minutes = (days * 24 + i128::from(time.hour)) * 60 + i128::from(time.minute) - ahead;
        let seconds = minutes * 60 + i128::from(time.second?);
        Self(ONE).times(seconds * 1_000_000_000 + i128::from(time.nanosecond.unwrap_or(0)))
    }

    /// The positive time that `units` is to 15 digits, so that 51.2 is exactly that.
    pub fn of(units: f64) -> Self {
        Self::parse(&format!("{units:.14e}"), 0).unwrap_or(Self(LIMIT)).max(Self(1))
    }

    pub fn as_f64(self) -> f64 {
        (self.0 / ONE) as f64 + (self.0 % ONE) as f64 / ONE as f64
    }

    pub(super) fn is_whole(self) -> bool {
        self.0 % ONE == 0
    }

    #[inline]
    pub(super) fn times(self, count: i128) -> Option<Self> {
        self.0.checked_mul(count).filter(|time| time.unsigned_abs() < LIMIT as u128).map(Self)
    }

    pub(super) fn divided(self, parts: i128) -> Self {
        Self(self.0 / parts)
    }

    /// The whole periods in a time from 0 up. One that a float had left a hair short of a boundary is on it.
    #[inline]
    pub fn periods(self, period: Self) -> u64 {
        let (time, period) = (self.0 as u128, period.0 as u128);
        ((time + (period >> 20)) / period).try_into().unwrap_or(u64::MAX)
    }
}

/// tshark's `Jan  1, 2025 12:00:00.5 UTC` in ISO form, without the zone.
fn tshark_date(text: &str) -> Option<String> {
    const MONTHS: [&str; 12] =
        ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    let [month, day, year, time] = text.split_whitespace().next_array()?;
    let month = MONTHS.iter().position(|&name| name == month)? + 1;
    Some(format!("{year}-{month:02}-{:0>2} {time}", day.strip_suffix(',')?))
}

impl Sub for Time {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self(self.0 - earlier.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_notation_is_exact() {
        let nanoseconds = |text, power| Time::parse(text, power).map(|time| (time.0 / ONE, time.is_whole()));
        for (text, power) in
            [("1735689600000000001", 0), ("1735689600,000000001", 9), ("1.735689600000000001E+15", 3)]
        {
            assert_eq!(nanoseconds(text, power), Some((1_735_689_600_000_000_001, true)));
        }
        assert_eq!(nanoseconds("-25e-1", 0), Some((-2, false)));
        assert_eq!((Time::parse("1e-99", 0), Time::parse("1e99", 0)), (Some(Time(0)), None));
        assert_eq!(Time::parse("51200000000000", 0).unwrap().periods(Time::of(51.2)), 1_000_000_000_000);
    }

    #[test]
    fn the_quick_way_gives_the_same_time_or_none() {
        for text in ["0", "12.", ".5", "1735689600.000000001", "9999999999999999999"] {
            assert_eq!(Time::parse_plain(text, 0), Some(Time::parse(text, 0).unwrap()), "{text}");
        }
        for text in ["", ".", "1.2.3", "1e3", "-1", "18446744073709551616", "0.0000000000000001"] {
            assert_eq!(Time::parse_plain(text, 0), None, "{text}");
        }
    }

    #[test]
    fn dates_count_leap_days_and_zones() {
        let between = |from, to| (Time::parse_clock(to).unwrap() - Time::parse_clock(from).unwrap()).as_f64();
        assert_eq!(between("2024-02-28 23:59:59.999999999", "2024-03-01 00:00:00"), 86_400e9 + 1.0);
        assert_eq!(between("2024-12-31T23:59:59Z", "2025-01-01T01:00:00+01:00"), 1e9);
        assert_eq!(
            between("Jan 31, 2025 23:59:59.5 CET", "Feb  1, 2025 00:00:00.000000001 CET"),
            0.5e9 + 1.0
        );
        assert_eq!(between("09:59:59,5", "10:00:00,25"), 0.75e9);
    }

    #[test]
    fn units_have_their_usual_spellings() {
        let power = |word| Unit::named(word).map(|unit| Unit::power(Some(unit)));
        let words = ["sec", "second", "msecs", "millis", "µs", "usec", "microseconds", "nsec", "nanos", "ps"];
        assert_eq!(words.map(power), [9, 9, 6, 6, 3, 3, 3, 0, 0, -3].map(Some));
        assert_eq!(["min", "cycles", "stamp", "se"].map(Unit::named), [None; 4]);
    }
}
