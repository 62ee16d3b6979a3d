//! One frame as any form of trace gives it, before its addresses become ports.

use std::fmt::{self, Display};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use itertools::Itertools;

use super::time::{Time, Unit};
use crate::Result;

/// The most bytes in a frame, or cells where a trace counts those.
pub const LENGTH_LIMIT: u64 = 1 << 20;

pub trait Reader: Send {
    /// Fills `record` in place, since moving it from call to call would take most of a frame's time.
    fn read(&mut self, record: &mut Record) -> Result<Option<Entry>>;

    /// Complete once the last entry has been read.
    fn about(&self) -> &About;
}

/// What a reader can tell of its file.
#[derive(Debug, Clone, Default)]
pub struct About {
    pub unit: Option<Unit>,
    /// Whether frames have addresses or names, not port numbers.
    pub has_hosts: bool,
    /// Whether a frame's link says if it is a broadcast. A subnet's broadcast address alone does not.
    pub shows_broadcasts: bool,
    /// What [`Record::place`] counts.
    pub place: &'static str,
    pub remarks: Vec<String>,
}

impl About {
    /// Measured times may be a little out of order. In a trace that was typed or computed, that is a slip.
    pub fn is_measured(&self) -> bool {
        self.has_hosts || matches!(self.unit, Some(Unit::Nanoseconds(_)))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Entry {
    /// From one host to another. Only then is the record whole.
    Frame,
    /// Multicast too.
    Broadcast,
    /// It has no address in the layer that is read.
    Unaddressed,
}

#[derive(Debug)]
pub struct Record {
    pub time: Time,
    /// Its line, or its number in a capture.
    pub place: u64,
    /// The source and the destination.
    pub ends: [Address; 2],
    /// On the wire.
    pub bytes: u64,
    /// By [`Mark`]; 0 where there is none.
    pub marks: [u8; 3],
}

/// What can say how urgent a frame is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Class,
    /// The 802.1p priority in a VLAN tag.
    Pcp,
    Dscp,
}

/// The addresses that tell hosts apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    Ip,
    Mac,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Address {
    /// As the file numbers it.
    Port(u32),
    /// Whole words move and hash far quicker than the standard types' bytes.
    Ipv4(u32),
    Ipv6([u64; 2]),
    Mac(u64),
    /// In lower case.
    Name(Arc<str>),
}

impl Record {
    pub const EMPTY: Self = Self {
        time: Time::ZERO,
        place: 0,
        ends: [Address::Port(0), Address::Port(0)],
        bytes: 0,
        marks: [0; 3],
    };
}

impl Address {
    #[inline]
    pub fn ip(ip: impl Into<IpAddr>) -> Self {
        match ip.into() {
            IpAddr::V4(ip) => Self::Ipv4(ip.to_bits()),
            IpAddr::V6(ip) => Self::Ipv6([(ip.to_bits() >> 64) as u64, ip.to_bits() as u64]),
        }
    }

    #[inline]
    pub fn mac([a, b, c, d, e, f]: [u8; 6]) -> Self {
        Self::Mac(u64::from_be_bytes([0, 0, a, b, c, d, e, f]))
    }

    pub fn as_ip(&self) -> Option<IpAddr> {
        match *self {
            Self::Ipv4(bits) => Some(Ipv4Addr::from_bits(bits).into()),
            Self::Ipv6([high, low]) => {
                Some(Ipv6Addr::from_bits(u128::from(high) << 64 | u128::from(low)).into())
            }
            _ => None,
        }
    }

    /// `None` for a mistyped IP address, and for what is too long for a name.
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(mac) = parse_mac(text) {
            return Some(Self::Mac(mac));
        }
        if let Ok(ip) = text.parse().or_else(|_| text.parse().map(|socket: SocketAddr| socket.ip())) {
            return Some(Self::ip(ip));
        }
        let is_like_ip = text.split('.').filter(|part| part.parse::<u16>().is_ok()).count() > 2
            && text.split('.').count() <= 4;
        (!is_like_ip && (1..256).contains(&text.len())).then(|| Self::Name(text.to_lowercase().into()))
    }

    /// Wireshark shows a MAC address with its maker's name, as `Cisco_12:34:56`.
    #[inline]
    pub fn is_mac(&self) -> bool {
        match self {
            Self::Name(name) => name.rsplit_once('_').is_some_and(|(_, octets)| octets.contains(':')),
            other => matches!(other, Self::Mac(_)),
        }
    }

    /// Whether it stands for many hosts.
    #[inline]
    pub fn is_group(&self) -> bool {
        match self {
            Self::Port(_) => false,
            Self::Ipv4(bits) => bits >> 28 == 0xe || *bits == u32::MAX,
            Self::Ipv6([high, _]) => high >> 56 == 0xff,
            Self::Mac(bits) => bits >> 40 & 1 == 1,
            Self::Name(name) => names_a_group(name),
        }
    }
}

fn names_a_group(name: &str) -> bool {
    const WIRESHARK_GROUPS: [&str; 7] =
        ["broadcast", "spanning-tree-", "nearest-", "cdp/", "pvst+", "lldp_multicast", "slow-protocols"];
    name.contains("mcast") || WIRESHARK_GROUPS.iter().any(|it| name.starts_with(it))
}

/// As the standard library reads four numbers with points between them, in half the time.
#[inline(always)]
pub fn parse_ipv4(text: &str) -> Option<u32> {
    let digit = |byte: u8| u32::from(byte - b'0');
    let (mut bits, mut rest) = (0, text.as_bytes());
    for place in 0..4 {
        if place > 0 {
            rest = rest.strip_prefix(b".")?;
        }
        let (octet, length) = match *rest {
            [a @ b'1'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9', ..] => {
                (100 * digit(a) + 10 * digit(b) + digit(c), 3)
            }
            [a @ b'1'..=b'9', b @ b'0'..=b'9', ..] => (10 * digit(a) + digit(b), 2),
            [a @ b'0'..=b'9', ..] => (digit(a), 1),
            _ => return None,
        };
        (bits, rest) = (bits << 8 | u32::from(u8::try_from(octet).ok()?), &rest[length..]);
    }
    rest.is_empty().then_some(bits)
}

/// Six pairs of digits, with `:` or `-` between them.
#[inline]
pub fn parse_mac(text: &str) -> Option<u64> {
    let bytes: &[u8; 17] = text.as_bytes().try_into().ok()?;
    let (mut bits, mut is_mac) = (0, true);
    // Without a branch, since no processor can guess which digits are letters.
    for (at, &byte) in bytes.iter().enumerate() {
        if at % 3 == 2 {
            is_mac &= matches!(byte, b':' | b'-');
        } else {
            is_mac &= byte.is_ascii_hexdigit();
            bits = bits << 4 | u64::from((byte & 15) + 9 * (byte >> 6));
        }
    }
    is_mac.then_some(bits)
}

impl Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Port(number) => number.fmt(formatter),
            Self::Ipv4(_) | Self::Ipv6(_) => self.as_ip().iter().format("").fmt(formatter),
            Self::Mac(bits) => write!(formatter, "{:02x}", bits.to_be_bytes()[2..].iter().format(":")),
            // A name can hold codes that a terminal would obey.
            Self::Name(name) => name.escape_debug().fmt(formatter),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ipv4_is_read_as_the_standard_library_reads_it() {
        let parts = ["", "0", "00", "07", "9", "10", "99", "100", "255", "256", "1000", "1x", "1.1"];
        for text in std::iter::repeat_n(parts, 4).multi_cartesian_product().map(|parts| parts.join(".")) {
            assert_eq!(parse_ipv4(&text), text.parse().ok().map(Ipv4Addr::to_bits), "{text}");
        }
    }

    #[test]
    fn a_mac_address_has_digits_of_either_case() {
        assert_eq!(parse_mac("09:aF-Af:90:00:ff"), Some(0x09af_af90_00ff));
        assert_eq!(["09:af:af:90:00:fg", "09:af:af:90:00.ff", "09:af:af:90:00:f"].map(parse_mac), [None; 3]);
    }
}
