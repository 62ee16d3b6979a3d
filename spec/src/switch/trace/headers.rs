//! The addresses and priorities in a captured frame's first bytes.

use etherparse::{
    EtherType, Ethernet2HeaderSlice, IpDscp, Ipv4HeaderSlice, Ipv6HeaderSlice, SingleVlanHeaderSlice,
};
use pcap_parser::Linktype;

use super::record::{Address, Entry, Layer, Mark, Record};

const MPLS: EtherType = EtherType(0x8847);
const PPPOE_SESSION: EtherType = EtherType(0x8864);

#[derive(Clone, Copy)]
pub enum Link {
    Ethernet,
    /// What `tcpdump -i any` writes: the header's length, and where it has the protocol and the packet's type.
    Cooked {
        length: usize,
        protocol: usize,
        kind: usize,
    },
    /// IP after this many bytes.
    Ip(usize),
}

impl Link {
    pub fn of(link: Linktype) -> Option<Self> {
        Some(match link {
            Linktype::ETHERNET => Self::Ethernet,
            Linktype::LINUX_SLL => Self::Cooked { length: 16, protocol: 14, kind: 1 },
            Linktype::LINUX_SLL2 => Self::Cooked { length: 20, protocol: 0, kind: 10 },
            Linktype::NULL | Linktype::LOOP => Self::Ip(4),
            Linktype::RAW | Linktype::IPV4 | Linktype::IPV6 => Self::Ip(0),
            _ => return None,
        })
    }
}

/// Fills in the record's ends and marks from as much as `frame` holds, which may be only its start.
#[inline]
pub fn read(link: Link, layer: Layer, frame: &[u8], record: &mut Record) -> Entry {
    record.marks = [0; 3];
    let (mut has_ends, mut is_broadcast) = (false, false);
    let packet = match link {
        Link::Ethernet => Ethernet2HeaderSlice::from_slice(frame).ok().and_then(|header| {
            is_broadcast = Address::mac(header.destination()).is_group();
            if layer == Layer::Mac {
                (record.ends, has_ends) =
                    ([Address::mac(header.source()), Address::mac(header.destination())], true);
            }
            behind_tags(header.ether_type(), &frame[header.slice().len()..], record)
        }),
        Link::Cooked { length, protocol, kind } => {
            frame.split_at_checked(length).and_then(|(header, rest)| {
                const BROADCAST_AND_MULTICAST: [u8; 2] = [1, 2];
                is_broadcast = BROADCAST_AND_MULTICAST.contains(&header[kind]);
                behind_tags(
                    EtherType(u16::from_be_bytes([header[protocol], header[protocol + 1]])),
                    rest,
                    record,
                )
            })
        }
        Link::Ip(start) => frame.get(start..),
    };
    let (packet, by_ip) = (packet.unwrap_or_default(), layer == Layer::Ip);
    let dscp = if let Ok(ip) = Ipv4HeaderSlice::from_slice(packet) {
        if by_ip {
            (record.ends[0], record.ends[1]) = (Address::ip(ip.source()), Address::ip(ip.destination()));
        }
        Some(ip.dcp())
    } else if let Ok(ip) = Ipv6HeaderSlice::from_slice(packet) {
        if by_ip {
            (record.ends[0], record.ends[1]) = (Address::ip(ip.source()), Address::ip(ip.destination()));
        }
        Some(ip.dscp())
    } else {
        None
    };
    record.marks[Mark::Dscp as usize] = dscp.map_or(0, IpDscp::value);
    if by_ip && dscp.is_some() {
        (has_ends, is_broadcast) = (true, is_broadcast || record.ends[1].is_group());
    }
    match (has_ends, is_broadcast) {
        (false, _) => Entry::Unaddressed,
        (true, true) => Entry::Broadcast,
        (true, false) => Entry::Frame,
    }
}

/// The IP packet, if the frame carries one. The record gets the outermost tag's priority.
#[inline]
fn behind_tags<'a>(mut kind: EtherType, mut rest: &'a [u8], record: &mut Record) -> Option<&'a [u8]> {
    let mut pcp = None;
    loop {
        match kind {
            EtherType::IPV4 | EtherType::IPV6 => return Some(rest),
            EtherType::VLAN_TAGGED_FRAME
            | EtherType::PROVIDER_BRIDGING
            | EtherType::VLAN_DOUBLE_TAGGED_FRAME => {
                let tag = SingleVlanHeaderSlice::from_slice(rest).ok()?;
                record.marks[Mark::Pcp as usize] = *pcp.get_or_insert(tag.priority_code_point().value());
                (kind, rest) = (tag.ether_type(), &rest[tag.slice().len()..]);
            }
            MPLS => {
                let last = rest.chunks_exact(4).position(|label| label[2] & 1 == 1)?;
                return Some(&rest[4 * (last + 1)..]);
            }
            PPPOE_SESSION => {
                let (header, packet) = rest.split_at_checked(8)?;
                return matches!(header[6..], [0, 0x21 | 0x57]).then_some(packet);
            }
            _ => return None,
        }
    }
}
