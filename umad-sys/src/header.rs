//! The structures of the kernel's `ib_user_mad.h`.

use core::ffi::c_ulong;

use crate::{Address, Class, Queue};

/// The header that `REGISTER_AGENT2` selects.
pub(crate) const NEW_SIZE: usize = 64;
/// The header without a P_Key index, which `REGISTER_AGENT` selects.
pub(crate) const OLD_SIZE: usize = 56;

const QP1_QKEY: u32 = 0x8001_0000;

/// `ib_user_mad_reg_req`.
#[derive(Default)]
#[repr(C, packed(4))]
pub(crate) struct OldRegistration {
    pub(crate) id: u32,
    method_mask: [c_ulong; 16 / size_of::<c_ulong>()],
    qpn: u8,
    class: u8,
    class_version: u8,
    oui: [u8; 3],
    rmpp_version: u8,
    padding: u8,
}

/// `ib_user_mad_reg_req2`.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Registration {
    pub(crate) id: u32,
    qpn: u32,
    class: u8,
    class_version: u8,
    reserved: u16,
    flags: u32,
    method_mask: [u64; 2],
    oui: u32,
    rmpp_version: u8,
    padding: [u8; 3],
}

/// `_IOWR(0x1b, number, size)`, which unlike `_IO` and `_IOW` is the same on every architecture.
const fn read_write_request(number: u32, size: usize) -> u32 {
    0xc000_0000 | (size as u32) << 16 | 0x1b << 8 | number
}

pub(crate) const REGISTER_AGENT: u32 = read_write_request(1, size_of::<OldRegistration>());
pub(crate) const REGISTER_AGENT2: u32 = read_write_request(4, size_of::<Registration>());

impl Registration {
    pub(crate) fn new(class: &Class) -> Self {
        let [high, middle, low] = class.oui;
        Self {
            qpn: class.queue_pair().into(),
            class: class.number,
            class_version: class.version,
            method_mask: [class.methods as u64, (class.methods >> 64) as u64],
            oui: u32::from_be_bytes([0, high, middle, low]),
            rmpp_version: class.has_rmpp.into(),
            ..Self::default()
        }
    }
}

impl OldRegistration {
    pub(crate) fn new(class: &Class) -> Self {
        let word = |index| (class.methods >> (index as u32 * c_ulong::BITS)) as c_ulong;
        Self {
            method_mask: core::array::from_fn(word),
            qpn: class.queue_pair(),
            class: class.number,
            class_version: class.version,
            oui: class.oui,
            rmpp_version: class.has_rmpp.into(),
            ..Self::default()
        }
    }
}

/// Fills in a zeroed header for a request that the kernel never resends.
pub(crate) fn encode(header: &mut [u8; OLD_SIZE], agent: u32, to: Address, timeout_ms: u32) {
    header[0..4].copy_from_slice(&agent.to_ne_bytes());
    header[8..12].copy_from_slice(&timeout_ms.to_ne_bytes());
    if to.queue != Queue::Smp {
        header[20..24].copy_from_slice(&to.queue_pair.to_be_bytes());
        header[24..28].copy_from_slice(&QP1_QKEY.to_be_bytes());
    }
    header[28..30].copy_from_slice(&to.lid.to_be_bytes());
    header[30] = to.sl;
}

/// Where the number of resends lies in either header.
pub(crate) const RETRIES: core::ops::Range<usize> = 12..16;

/// Where the P_Key index lies in the new header.
pub(crate) const P_KEY_INDEX: core::ops::Range<usize> = OLD_SIZE..OLD_SIZE + 2;

/// Where a message came from. `frame` is its header, of `size` bytes, and then the MAD.
pub(crate) fn source(frame: &[u8], size: usize) -> Option<Address> {
    let header: &[u8; NEW_SIZE] = frame.first_chunk()?;
    Some(Address {
        queue: Queue::of_class(*frame.get(size + 1)?),
        queue_pair: u32::from_be_bytes([header[20], header[21], header[22], header[23]]),
        lid: u16::from_be_bytes([header[28], header[29]]),
        sl: header[30],
        p_key_index: match size {
            NEW_SIZE => u16::from_ne_bytes(header[P_KEY_INDEX].try_into().ok()?),
            _ => 0,
        },
    })
}

/// Zero, or the errno with which the kernel gave up on a request.
pub(crate) fn status(header: &[u8; OLD_SIZE]) -> u32 {
    u32::from_ne_bytes([header[4], header[5], header[6], header[7]])
}

/// The size of a received message, its header included.
pub(crate) fn length(header: &[u8; OLD_SIZE]) -> u32 {
    u32::from_ne_bytes([header[16], header[17], header[18], header[19]])
}

#[cfg(test)]
mod tests {
    use core::mem::offset_of;

    use super::*;

    #[test]
    fn requests_have_the_kernels_numbers_and_offsets() {
        assert_eq!(REGISTER_AGENT, 0xc01c_1b01);
        assert_eq!(REGISTER_AGENT2, 0xc028_1b04);
        assert_eq!(offset_of!(OldRegistration, qpn), 20);
        assert_eq!(offset_of!(OldRegistration, rmpp_version), 26);
        assert_eq!(offset_of!(Registration, class), 8);
        assert_eq!(offset_of!(Registration, rmpp_version), 36);
    }

    #[test]
    fn both_requests_carry_a_vendors_oui_and_the_methods() {
        let class = Class::new(0x32, 1).with_oui([0, 0x14, 5]);
        let class = class.receiving(1).receiving(0x45);
        let (new, old) = (Registration::new(&class), OldRegistration::new(&class));
        assert_eq!((new.qpn, new.oui, new.method_mask), (1, 0x1405, [2, 0x20]));
        let words = old.method_mask;
        let high = words[words.len() / 2];
        assert_eq!(
            (old.qpn, old.oui, words[0], high),
            (1, [0, 0x14, 5], 2, 0x20)
        );
        assert_eq!(offset_of!(Registration, oui), 32);
    }

    #[test]
    fn a_header_mixes_host_and_network_order() {
        let mut header = [0; OLD_SIZE];
        encode(&mut header, 2, Address::new(Queue::Sa, 0x1234, 5), 0x0304);
        let host_order: [u8; 12] = if cfg!(target_endian = "little") {
            [2, 0, 0, 0, 0, 0, 0, 0, 4, 3, 0, 0]
        } else {
            [0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 3, 4]
        };
        assert_eq!(header[..12], host_order);
        assert_eq!(header[12..20], [0; 8], "no retries");
        assert_eq!(
            header[20..32],
            [0, 0, 0, 1, 0x80, 1, 0, 0, 0x12, 0x34, 5, 0]
        );
        assert_eq!(header[32..], [0; 24]);
    }
}
