//! RDMA netlink, by which a multi-plane adapter is given its SMI device.

use crate::{Errno, File};

/// From [`add_smi`]: the kernel predates SMI devices, which came with Linux 6.11.
pub const OLD_KERNEL: Errno = Errno::EINVAL;
/// From [`add_smi`]: the adapter is not multi-plane.
pub const NOT_MULTI_PLANE: Errno = Errno(libc::EOPNOTSUPP);
/// From [`add_smi`]: the adapter has an SMI device already.
pub const HAS_ONE: Errno = Errno(libc::EEXIST);
/// From [`add_smi`]: another device has the new name.
pub const NAME_TAKEN: Errno = Errno(libc::ENFILE);

/// The longest name that the kernel takes for a new device. It would cut a longer one short.
pub const NAME_LIMIT: usize = 15;

// From Linux's <rdma/rdma_netlink.h>. A message's type is its client and its command.
const NETLINK_RDMA: i32 = 20;
const DEVICE_CLIENT: u16 = 5 << 10;
const LIST_DEVICES: u16 = DEVICE_CLIENT + 1;
const NEW_DEVICE: u16 = DEVICE_CLIENT + 26;
const ATTRIBUTE_INDEX: u16 = 1;
const ATTRIBUTE_NAME: u16 = 2;
const ATTRIBUTE_TYPE: u16 = 99;
const TYPE_SMI: u8 = 1;

const HEADER_SIZE: usize = 16;
const ATTRIBUTE_HEADER_SIZE: usize = 4;
/// The kernel makes no datagram of a list longer than this, unless it is offered more room.
const DATAGRAM_SIZE: usize = 8192;
/// A datagram describes dozens of devices, so no host needs nearly so many.
const DATAGRAM_LIMIT: usize = 4096;

/// Asks the kernel to give the RDMA device `parent` an SMI device called `name`.
///
/// This is `rdma dev add NAME type SMI parent PARENT`. The kernel does the work within the
/// request, so nothing is waited for, and on success the device is in sysfs.
///
/// | Error | Cause |
/// |---|---|
/// | `ENODEV` | No device is called `parent` |
/// | `EPERM` | The caller lacks `CAP_NET_ADMIN` |
/// | `ENAMETOOLONG` | `name` is longer than [`NAME_LIMIT`] |
/// | `EPROTONOSUPPORT` | The kernel has no RDMA support loaded |
/// | [`OLD_KERNEL`], [`NOT_MULTI_PLANE`], [`HAS_ONE`], [`NAME_TAKEN`] | As each says |
///
/// Any other error is the kernel's or the driver's own.
pub fn add_smi(parent: &[u8], name: &[u8]) -> Result<(), Errno> {
    if name.len() > NAME_LIMIT {
        return Err(Errno::ENAMETOOLONG);
    }
    let kind = libc::SOCK_RAW | libc::SOCK_NONBLOCK | libc::SOCK_CLOEXEC;
    // SAFETY: the call touches none of our memory.
    let opened = unsafe { libc::socket(libc::AF_NETLINK, kind, NETLINK_RDMA) };
    let socket = File(Errno::check(opened as isize)? as i32);

    let mut search = Search::new(parent, name);
    let list = Header::new(HEADER_SIZE, LIST_DEVICES, libc::NLM_F_DUMP);
    ask(&socket, &list, &mut search)?;
    let request = NewSmi::new(search.parent_index.ok_or(Errno::ENODEV)?, name);
    // mlx5 would report a clash of names as ENOMEM.
    if search.name_is_taken {
        return Err(NAME_TAKEN);
    }
    ask(&socket, &request, &mut search)
}

/// A message as it is sent.
///
/// # Safety
///
/// The type must have no padding, since all its bytes are read.
unsafe trait Request {}

#[repr(C)]
struct Header {
    length: u32,
    kind: u16,
    flags: u16,
    /// Neither matters on a socket of our own, with one request at a time.
    sequence_and_sender: [u32; 2],
}

// SAFETY: the assertion below shows that the fields fill it.
unsafe impl Request for Header {}

impl Header {
    fn new(length: usize, kind: u16, flags: i32) -> Self {
        Self {
            length: length as u32,
            kind,
            flags: (libc::NLM_F_REQUEST | flags) as u16,
            sequence_and_sender: [0; 2],
        }
    }
}

/// A value of `N` bytes, a multiple of four, of which the kernel is told to use `used`.
#[repr(C)]
struct Attribute<const N: usize> {
    length: u16,
    kind: u16,
    value: [u8; N],
}

impl<const N: usize> Attribute<N> {
    fn new(kind: u16, used: usize, value: [u8; N]) -> Self {
        Self {
            length: (ATTRIBUTE_HEADER_SIZE + used) as u16,
            kind,
            value,
        }
    }
}

#[repr(C)]
struct NewSmi {
    header: Header,
    parent: Attribute<4>,
    name: Attribute<{ NAME_LIMIT + 1 }>,
    kind: Attribute<4>,
}

// SAFETY: the assertion below shows that the fields fill it.
unsafe impl Request for NewSmi {}

const _: () = assert!(size_of::<Header>() == HEADER_SIZE && size_of::<NewSmi>() == 16 + 8 + 20 + 8);

impl NewSmi {
    fn new(parent_index: [u8; 4], name: &[u8]) -> Self {
        let mut padded = [0; NAME_LIMIT + 1];
        for (place, byte) in padded.iter_mut().zip(name) {
            *place = *byte;
        }
        Self {
            header: Header::new(size_of::<Self>(), NEW_DEVICE, libc::NLM_F_ACK),
            parent: Attribute::new(ATTRIBUTE_INDEX, 4, parent_index),
            name: Attribute::new(ATTRIBUTE_NAME, padded.len(), padded),
            kind: Attribute::new(ATTRIBUTE_TYPE, 1, [TYPE_SMI, 0, 0, 0]),
        }
    }
}

/// Sends a request, and reads replies up to the one that ends it.
///
/// The kernel queues each reply during the call before, so a read never needs to wait.
fn ask(socket: &File, request: &dyn Request, search: &mut Search<'_>) -> Result<(), Errno> {
    let start = core::ptr::from_ref(request).cast();
    // SAFETY: the pointer and length are those of a live value that has no padding.
    Errno::check(unsafe { libc::write(socket.0, start, size_of_val(request)) })?;
    let mut datagram = [0; DATAGRAM_SIZE];
    for _ in 0..DATAGRAM_LIMIT {
        let length = socket.read_now(&mut datagram)?;
        match search.read(datagram.get(..length).unwrap_or_default()) {
            Some(Progress::More) => {}
            Some(Progress::Ended(0)) => return Ok(()),
            Some(Progress::Ended(status)) => return Err(Errno(status.wrapping_neg())),
            None => return Err(Errno::EIO),
        }
    }
    Err(Errno::EFBIG)
}

#[derive(Debug, PartialEq, Eq)]
enum Progress {
    More,
    /// With zero, or a negated errno.
    Ended(i32),
}

/// What the list of devices says about two names.
struct Search<'a> {
    parent: &'a [u8],
    name: &'a [u8],
    /// As the kernel gave it, since it is only handed back.
    parent_index: Option<[u8; 4]>,
    name_is_taken: bool,
}

impl<'a> Search<'a> {
    fn new(parent: &'a [u8], name: &'a [u8]) -> Self {
        Self {
            parent,
            name,
            parent_index: None,
            name_is_taken: false,
        }
    }

    /// Takes in the messages of a datagram. Gives `None` if it is malformed.
    fn read(&mut self, mut datagram: &[u8]) -> Option<Progress> {
        while !datagram.is_empty() {
            let [l0, l1, l2, l3, k0, k1] = *datagram.first_chunk()?;
            let length = u32::from_ne_bytes([l0, l1, l2, l3]) as usize;
            let body = take(&mut datagram, HEADER_SIZE, length)?;
            if let libc::NLMSG_ERROR | libc::NLMSG_DONE = u16::from_ne_bytes([k0, k1]).into() {
                return Some(Progress::Ended(i32::from_ne_bytes(*body.first_chunk()?)));
            }
            self.read_device(body)?;
        }
        Some(Progress::More)
    }

    fn read_device(&mut self, mut attributes: &[u8]) -> Option<()> {
        let (mut index, mut is_parent) = (None, false);
        while let Some(&[l0, l1, k0, k1]) = attributes.first_chunk() {
            let length = u16::from_ne_bytes([l0, l1]).into();
            let value = take(&mut attributes, ATTRIBUTE_HEADER_SIZE, length)?;
            match (u16::from_ne_bytes([k0, k1]), value) {
                (ATTRIBUTE_INDEX, _) => index = value.first_chunk().copied(),
                (ATTRIBUTE_NAME, [name @ .., 0]) => {
                    is_parent = name == self.parent;
                    self.name_is_taken |= name == self.name;
                }
                _ => {}
            }
        }
        if is_parent {
            self.parent_index = index;
        }
        Some(())
    }
}

/// Removes a message or attribute of `length` bytes and its padding, and gives its body.
fn take<'a>(bytes: &mut &'a [u8], header_size: usize, length: usize) -> Option<&'a [u8]> {
    let body = bytes.get(header_size..length)?;
    *bytes = bytes.get(length.next_multiple_of(4)..).unwrap_or_default();
    Some(body)
}

// The kernel test sends the real requests. These are the replies that a kernel does not give.
#[cfg(test)]
mod tests {
    use super::*;

    fn message(kind: u16, body: &[u8]) -> Vec<u8> {
        let length = (HEADER_SIZE + body.len()) as u32;
        [
            &length.to_ne_bytes()[..],
            &kind.to_ne_bytes(),
            &[0; 10],
            body,
        ]
        .concat()
    }

    fn device(index: u32, name: &str) -> Vec<u8> {
        let name = format!("{name}\0");
        let mut body = Vec::new();
        for (kind, value) in [(2_u16, name.as_bytes()), (1, &index.to_ne_bytes())] {
            body.extend((4 + value.len() as u16).to_ne_bytes());
            body.extend(kind.to_ne_bytes());
            body.extend(value);
            body.resize(body.len().next_multiple_of(4), 0);
        }
        message(LIST_DEVICES, &body)
    }

    #[test]
    fn a_device_is_found_by_its_whole_name() {
        let mut search = Search::new(b"mlx5_1", b"smi1");
        let first = [
            device(3, "mlx5_10"),
            device(7, "mlx5_1"),
            device(8, "smi10"),
        ]
        .concat();
        assert_eq!(search.read(&first), Some(Progress::More));
        assert_eq!(search.parent_index, Some(7_u32.to_ne_bytes()));
        assert!(!search.name_is_taken);
        let last = [device(9, "smi1"), message(3, &[0; 4])].concat();
        assert_eq!(search.read(&last), Some(Progress::Ended(0)));
        assert!(search.name_is_taken);
    }

    #[test]
    fn a_reply_that_is_cut_short_or_has_no_length_is_malformed() {
        let whole = device(7, "mlx5_1");
        let read = |datagram: &[u8]| Search::new(b"mlx5_1", b"smi0").read(datagram);
        for length in 1..whole.len() {
            assert_eq!(read(&whole[..length]), None, "{length} bytes");
        }
        assert_eq!(read(&[0; 32]), None);
        assert_eq!(read(&message(LIST_DEVICES, &[0; 8])), None);
        assert_eq!(read(&message(2, &[])), None);
    }

    #[test]
    fn a_name_that_the_kernel_would_cut_short_is_refused() {
        assert_eq!(add_smi(b"", &[b's'; 16]), Err(Errno::ENAMETOOLONG));
    }
}
