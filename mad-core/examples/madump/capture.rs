//! Capture files: pcap, as ibdump writes it, and pcapng, which is Wireshark's default.

use crate::{input::Block, packets::LinkPacket};

/// The first word of a pcap file, with times in microseconds or in nanoseconds.
const PCAP_MAGICS: [u32; 2] = [0xa1b2_c3d4, 0xa1b2_3c4d];

// The blocks of a pcapng file, and the word in a section's header that shows its byte order.
const SECTION: u32 = 0x0a0d_0d0a;
const INTERFACE: u32 = 1;
const SIMPLE_PACKET: u32 = 3;
const ENHANCED_PACKET: u32 = 6;
const BYTE_ORDER_MAGIC: u32 = 0x1a2b_3c4d;

// The link types: a packet as on the wire, or one inside a record of Endace's format.
const LINK_INFINIBAND: u16 = 247;
const LINK_ERF: u16 = 197;
const ERF_INFINIBAND: u8 = 21;
const ERF_HEADER: usize = 16;

/// The MADs in a capture file, without its other traffic. `None` if `file` is not one.
pub(crate) fn blocks(file: &[u8]) -> Option<Result<Vec<Block>, String>> {
    let mut capture = Capture::default();
    let is_whole = match ByteOrder::of(file, 0, &PCAP_MAGICS) {
        Some(order) => capture.pcap(file, order),
        None if file.starts_with(&SECTION.to_be_bytes())
            && ByteOrder::of(file, 8, &[BYTE_ORDER_MAGIC]).is_some() =>
        {
            capture.pcapng(file)
        }
        None => return None,
    };
    let Capture {
        mut blocks,
        frames,
        other_link,
    } = capture;
    if is_whole.is_none() {
        blocks.push(Block::Fault(format!(
            "the capture is cut short or damaged after {frames} frames"
        )));
    }
    Some(match other_link {
        _ if !blocks.is_empty() => Ok(blocks),
        Some(link) => Err(format!(
            "the capture's link type is {link}, which is not InfiniBand"
        )),
        None => Err(format!("no MAD is among the capture's {frames} frames")),
    })
}

#[derive(Clone, Copy)]
enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    /// The order in which the word at `offset` is one of `magics`.
    fn of(bytes: &[u8], offset: usize, magics: &[u32]) -> Option<Self> {
        let fits = |order: &Self| {
            order
                .word(bytes, offset)
                .is_some_and(|word| magics.contains(&word))
        };
        [Self::Little, Self::Big].into_iter().find(fits)
    }

    fn word(self, bytes: &[u8], offset: usize) -> Option<u32> {
        let word = u32::from_be_bytes(*bytes.get(offset..)?.first_chunk()?);
        Some(match self {
            Self::Little => word.swap_bytes(),
            Self::Big => word,
        })
    }

    fn half_word(self, bytes: &[u8]) -> Option<u16> {
        let half = u16::from_be_bytes(*bytes.first_chunk()?);
        Some(match self {
            Self::Little => half.swap_bytes(),
            Self::Big => half,
        })
    }

    /// The bytes from `start` whose number is the word at `length_offset`.
    fn counted(self, bytes: &[u8], length_offset: usize, start: usize) -> Option<&[u8]> {
        bytes
            .get(start..)?
            .get(..self.word(bytes, length_offset)? as usize)
    }
}

/// The readers give `None` at the first record that does not fit the file.
#[derive(Default)]
struct Capture {
    blocks: Vec<Block>,
    frames: usize,
    /// The link type of a frame that was not InfiniBand's.
    other_link: Option<u16>,
}

impl Capture {
    fn pcap(&mut self, file: &[u8], order: ByteOrder) -> Option<()> {
        // The link type's upper half holds flags.
        let link = order.word(file, 20)? as u16;
        let mut rest = file.get(24..)?;
        while !rest.is_empty() {
            let frame = order.counted(rest, 8, 16)?;
            self.frame(link, frame);
            rest = &rest[16 + frame.len()..];
        }
        Some(())
    }

    fn pcapng(&mut self, mut rest: &[u8]) -> Option<()> {
        let (mut order, mut links) = (ByteOrder::Little, Vec::new());
        while !rest.is_empty() {
            // A section's type reads the same in both orders.
            let kind = order.word(rest, 0)?;
            if kind == SECTION {
                order = ByteOrder::of(rest, 8, &[BYTE_ORDER_MAGIC])?;
                links.clear();
            }
            // A block has its type and length before its body, and its length again after it.
            let block = order.counted(rest, 4, 0)?;
            let body = block.get(8..block.len().checked_sub(4)?)?;
            match kind {
                INTERFACE => links.push(order.half_word(body)?),
                SIMPLE_PACKET => self.frame(*links.first()?, body.get(4..)?),
                ENHANCED_PACKET => {
                    let link = links.get(order.word(body, 0)? as usize)?;
                    self.frame(*link, order.counted(body, 12, 20)?);
                }
                _ => {}
            }
            rest = &rest[block.len()..];
        }
        Some(())
    }

    fn frame(&mut self, link: u16, frame: &[u8]) {
        self.frames += 1;
        let packet = match link {
            LINK_INFINIBAND => Some(frame),
            LINK_ERF => in_erf_record(frame),
            _ => return self.other_link = Some(link),
        };
        let Some(packet) = packet
            .and_then(LinkPacket::parse)
            .filter(|packet| packet.queue_pair <= 1)
        else {
            return;
        };
        let (frame, from, to) = (self.frames, packet.source, packet.destination);
        self.blocks.push(match packet.mad() {
            Some((mad, _)) => Block::Captured {
                origin: format!("frame {frame}, from LID {from} to LID {to}"),
                mad: mad.to_vec(),
            },
            None => Block::Fault(format!(
                "frame {frame} was captured with only a part of its MAD"
            )),
        });
    }
}

fn in_erf_record(record: &[u8]) -> Option<&[u8]> {
    // The top bit of the type, and of each extension header, says that an extension header follows.
    let kind = *record.get(8)?;
    let (mut rest, mut flag) = (record.get(ERF_HEADER..)?, kind);
    while flag & 0x80 != 0 {
        (flag, rest) = (*rest.first()?, rest.get(8..)?);
    }
    (kind & 0x7f == ERF_INFINIBAND).then_some(rest)
}
