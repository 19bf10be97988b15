//! From a block of bytes to the MADs in it.

use mad_core::{
    mad::{BASE_VERSION, MAD_SIZE, RmppHeader},
    sa::{Message, SaHeader},
    types::Lid,
};

const LOCAL_ROUTE_HEADER: usize = 8;
const GLOBAL_ROUTE_HEADER: usize = 40;
const TRANSPORT_HEADERS: usize = 12 + 8;
const DATAGRAM_SEND: u8 = 0x64;
const CHECKSUMS: usize = 4 + 2;
const UMAD_HEADERS: [usize; 2] = [64, 56];

/// The block without its link or umad header, or cut into MADs if it holds several.
pub(crate) fn mads(block: &[u8]) -> Vec<&[u8]> {
    if let Some(mad) = in_link_packet(block).or_else(|| after_umad_header(block)) {
        return vec![mad];
    }
    let counts_block = |header: &SaHeader| {
        header.rmpp_flags().last() && header.data2() as usize == block.len() - RmppHeader::SIZE
    };
    let is_one_table = Message::parse(block).is_ok_and(|message| counts_block(message.header()));
    let starts_mads = block.len().is_multiple_of(MAD_SIZE)
        && block.chunks(MAD_SIZE).all(|mad| mad[0] == BASE_VERSION);
    if starts_mads && !is_one_table {
        block.chunks(MAD_SIZE).collect()
    } else {
        vec![block]
    }
}

/// A datagram as it is on a link.
pub(crate) struct LinkPacket<'a> {
    pub(crate) source: Lid,
    pub(crate) destination: Lid,
    /// The destination's. MADs go to 0 and 1.
    pub(crate) queue_pair: u32,
    /// All that follows the headers.
    payload: &'a [u8],
}

impl<'a> LinkPacket<'a> {
    /// `None` for any other kind of packet.
    pub(crate) fn parse(bytes: &'a [u8]) -> Option<Self> {
        let local: &[u8; LOCAL_ROUTE_HEADER] = bytes.first_chunk()?;
        let start = match local[1] & 3 {
            2 => LOCAL_ROUTE_HEADER,
            3 => LOCAL_ROUTE_HEADER + GLOBAL_ROUTE_HEADER,
            _ => return None,
        };
        let (transport, payload) = bytes
            .get(start..)?
            .split_first_chunk::<TRANSPORT_HEADERS>()?;
        (transport[0] == DATAGRAM_SEND).then_some(Self {
            source: Lid(u16::from_be_bytes([local[6], local[7]])),
            destination: Lid(u16::from_be_bytes([local[2], local[3]])),
            queue_pair: u32::from_be_bytes([0, transport[5], transport[6], transport[7]]),
            payload,
        })
    }

    /// The MAD, and what follows it.
    pub(crate) fn mad(&self) -> Option<(&'a [u8], &'a [u8])> {
        self.payload.split_at_checked(MAD_SIZE)
    }
}

fn in_link_packet(block: &[u8]) -> Option<&[u8]> {
    let (mad, tail) = LinkPacket::parse(block)?.mad()?;
    (mad[0] == BASE_VERSION && tail.len() <= CHECKSUMS).then_some(mad)
}

fn after_umad_header(block: &[u8]) -> Option<&[u8]> {
    // The header starts with a small agent id, so its second byte is 0, which is no management class.
    let header = UMAD_HEADERS
        .into_iter()
        .find(|header| block.len() == header + MAD_SIZE)?;
    (block[1] == 0 && block[header] == BASE_VERSION).then(|| &block[header..])
}
