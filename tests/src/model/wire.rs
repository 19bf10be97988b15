//! Raw offsets and codes, and builders for the requests that the model's own tests send.

/// A big-endian field of at most 64 bits. Bit 0 is the top bit of byte 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// The name of its constant.
    pub name: &'static str,
    /// The offset in bits.
    pub offset: usize,
    /// The width in bits.
    pub width: usize,
}

impl Field {
    /// The bytes that the field touches, and how far it lies from the end of the last.
    fn span(self) -> (std::ops::Range<usize>, usize) {
        let end = (self.offset + self.width).div_ceil(8);
        (self.offset / 8..end, end * 8 - self.offset - self.width)
    }

    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    /// Reads the field.
    pub fn get(self, bytes: &[u8]) -> u64 {
        let (span, shift) = self.span();
        (load(&bytes[span]) >> shift) & self.mask()
    }

    /// Writes the field. Panics if the value does not fit.
    pub fn set(self, bytes: &mut [u8], value: u64) {
        assert!(value <= self.mask(), "{value} overflows {}", self.name);
        let (span, shift) = self.span();
        let window = &mut bytes[span];
        let word = load(window) & !(self.mask() << shift) | value << shift;
        window.copy_from_slice(&word.to_be_bytes()[8 - window.len()..]);
    }
}

fn load(bytes: &[u8]) -> u64 {
    // A plain loop, since the property test spends much of a debug build's time here.
    let (mut word, mut rest) = (0, bytes);
    while let [byte, tail @ ..] = rest {
        (word, rest) = (word << 8 | *byte as u64, tail);
    }
    word
}

macro_rules! fields {
    ($(#[$doc:meta])* $module:ident: $($name:ident $offset:literal $width:literal)*) => {
        $(#[$doc])*
        pub mod $module {
            use super::Field;
            $(
                #[doc = concat!($width, " bits at bit ", $offset, ".")]
                pub const $name: Field =
                    Field { name: stringify!($name), offset: $offset, width: $width };
            )*
            /// Every field above.
            pub const ALL: &[Field] = &[$($name),*];
        }
    };
}

fields! {
    /// The headers of SMPs and SA packets, from the start of the MAD.
    header:
    BASE_VERSION 0 8
    CLASS 8 8
    CLASS_VERSION 16 8
    METHOD 24 8
    DIRECTION 32 1
    STATUS 33 15
    HOP_POINTER 48 8
    HOP_COUNT 56 8
    TID_HIGH 64 32
    TID_LOW 96 32
    ATTRIBUTE 128 16
    MODIFIER 160 32
    M_KEY 192 64
    DR_SLID 256 16
    DR_DLID 272 16
    SA_ATTRIBUTE_OFFSET 352 16
    SA_COMPONENT_MASK 384 64
}

fields! {
    /// NodeInfo.
    node_info:
    BASE_VERSION 0 8
    CLASS_VERSION 8 8
    NODE_TYPE 16 8
    NUM_PORTS 24 8
    SYSTEM_IMAGE_GUID 32 64
    NODE_GUID 96 64
    PORT_GUID 160 64
    PARTITION_CAP 224 16
    DEVICE_ID 240 16
    REVISION 256 32
    LOCAL_PORT_NUM 288 8
    VENDOR_ID 296 24
}

fields! {
    /// PortInfo.
    port_info:
    M_KEY 0 64
    GID_PREFIX 64 64
    LID 128 16
    MASTER_SM_LID 144 16
    CAPABILITY_MASK 160 32
    DIAG_CODE 192 16
    M_KEY_LEASE_PERIOD 208 16
    LOCAL_PORT_NUM 224 8
    LINK_WIDTH_ENABLED 232 8
    LINK_WIDTH_SUPPORTED 240 8
    LINK_WIDTH_ACTIVE 248 8
    LINK_SPEED_SUPPORTED 256 4
    PORT_STATE 260 4
    PORT_PHYSICAL_STATE 264 4
    LINK_DOWN_DEFAULT_STATE 268 4
    M_KEY_PROTECT_BITS 272 2
    RESERVED_274 274 3
    LMC 277 3
    LINK_SPEED_ACTIVE 280 4
    LINK_SPEED_ENABLED 284 4
    NEIGHBOR_MTU 288 4
    MASTER_SM_SL 292 4
    VL_CAP 296 4
    INIT_TYPE 300 4
    VL_HIGH_LIMIT 304 8
    VL_ARBITRATION_HIGH_CAP 312 8
    VL_ARBITRATION_LOW_CAP 320 8
    INIT_TYPE_REPLY 328 4
    MTU_CAP 332 4
    VL_STALL_COUNT 336 3
    HOQ_LIFE 339 5
    OPERATIONAL_VLS 344 4
    PARTITION_ENFORCEMENT_INBOUND 348 1
    PARTITION_ENFORCEMENT_OUTBOUND 349 1
    FILTER_RAW_INBOUND 350 1
    FILTER_RAW_OUTBOUND 351 1
    M_KEY_VIOLATIONS 352 16
    P_KEY_VIOLATIONS 368 16
    Q_KEY_VIOLATIONS 384 16
    GUID_CAP 400 8
    CLIENT_REREGISTER 408 1
    MULTICAST_P_KEY_TRAP_SUPPRESSION_ENABLED 409 2
    SUBNET_TIME_OUT 411 5
    RESERVED_416 416 3
    RESP_TIME_VALUE 419 5
    LOCAL_PHY_ERRORS 424 4
    OVERRUN_ERRORS 428 4
    MAX_CREDIT_HINT 432 16
    RESERVED_448 448 1
    LINK_SPEED_EXT_ACTIVE2 449 2
    LINK_SPEED_EXT_SUPPORTED2 451 2
    LINK_SPEED_EXT_ENABLED2 453 3
    LINK_ROUND_TRIP_LATENCY 456 24
    CAPABILITY_MASK2 480 16
    LINK_SPEED_EXT_ACTIVE 496 4
    LINK_SPEED_EXT_SUPPORTED 500 4
    RESERVED_504 504 3
    LINK_SPEED_EXT_ENABLED 507 5
}

fields! {
    /// The fields of SwitchInfo that the model fills in.
    switch_info:
    LINEAR_FDB_CAP 0 16
    LINEAR_FDB_TOP 48 16
    PORT_STATE_CHANGE 93 1
    ENHANCED_PORT0 132 1
}

fields! {
    /// The FDR10 fields of Mellanox's ExtendedPortInfo.
    vendor_port_info:
    STATE_CHANGE_ENABLE 24 8
    LINK_SPEED_SUPPORTED 56 8
    LINK_SPEED_ENABLED 88 8
    LINK_SPEED_ACTIVE 120 8
}

fields! {
    /// SMInfo.
    sm_info:
    GUID 0 64
    SM_KEY 64 64
    ACT_COUNT 128 32
    PRIORITY 160 4
    SM_STATE 164 4
}

fields! {
    /// The fields of ClassPortInfo that the model fills in.
    class_port_info:
    BASE_VERSION 0 8
    CLASS_VERSION 8 8
    CAPABILITY_MASK 16 16
    CAPABILITY_MASK2 32 27
    RESP_TIME_VALUE 59 5
    REDIRECT_LID 224 16
    REDIRECT_P_KEY 240 16
    REDIRECT_QP 264 24
    REDIRECT_Q_KEY 288 32
}

/// The LID-routed SMP class.
pub const CLASS_LID_ROUTED: u8 = 0x01;
/// The directed-route SMP class.
pub const CLASS_DIRECTED: u8 = 0x81;
/// The subnet administration class.
pub const CLASS_SA: u8 = 0x03;
/// The performance management class.
pub const CLASS_PERFORMANCE: u8 = 0x04;

/// The method Get.
pub const GET: u8 = 0x01;
/// The method Set.
pub const SET: u8 = 0x02;
/// The answer to both.
pub const GET_RESPONSE: u8 = 0x81;

/// The SMP attribute NodeDescription.
pub const NODE_DESCRIPTION: u16 = 0x10;
/// The SMP attribute NodeInfo.
pub const NODE_INFO: u16 = 0x11;
/// The SMP attribute SwitchInfo.
pub const SWITCH_INFO: u16 = 0x12;
/// The SMP attribute PortInfo.
pub const PORT_INFO: u16 = 0x15;
/// The SMP attribute LinearForwardingTable.
pub const FORWARDING_TABLE: u16 = 0x19;
/// The SMP attribute SMInfo.
pub const SM_INFO: u16 = 0x20;
/// Mellanox's ExtendedPortInfo.
pub const VENDOR_PORT_INFO: u16 = 0xff90;
/// The SA attribute NodeRecord.
pub const NODE_RECORD: u16 = 0x11;
/// The SA attribute PathRecord.
pub const PATH_RECORD: u16 = 0x35;
/// ClassPortInfo, in any class but the SMPs'.
pub const CLASS_PORT_INFO: u16 = 0x01;
/// The performance attribute PortCounters.
pub const PORT_COUNTERS: u16 = 0x12;
/// The performance attribute PortRcvErrorDetails.
pub const RCV_ERROR_DETAILS: u16 = 0x15;
/// The performance attribute PortXmitDiscardDetails.
pub const XMIT_DISCARD_DETAILS: u16 = 0x16;
/// The performance attribute PortCountersExtended.
pub const PORT_COUNTERS_EXTENDED: u16 = 0x1d;

/// Status: the agent is busy, and did nothing.
pub const BUSY: u16 = 0x01;
/// Status: ask where the ClassPortInfo in the data says.
pub const REDIRECT: u16 = 0x02;
/// Status: unknown base or class version.
pub const BAD_VERSION: u16 = 0x04;
/// Status: unknown method.
pub const BAD_METHOD: u16 = 0x08;
/// Status: the method does not go with the attribute.
pub const BAD_ATTRIBUTE: u16 = 0x0c;
/// Status: a field or the modifier is invalid.
pub const BAD_VALUE: u16 = 0x1c;

/// The LID that every port accepts.
pub const PERMISSIVE: u16 = 0xffff;
/// Where an SMP's 64 bytes of data start.
pub const SMP_DATA: usize = 64;
/// Where a performance packet's data starts.
pub const PERFORMANCE_DATA: usize = 64;
/// Where an SA packet's record starts.
pub const SA_DATA: usize = 56;
/// Where a directed route's first hop is.
pub const FIRST_HOP: usize = 129;
/// Where the first entry of the return path is.
pub const FIRST_RETURN_HOP: usize = 193;

/// Whether a port may hold this LID.
pub fn is_unicast(lid: u16) -> bool {
    (1..0xc000).contains(&lid)
}

/// A request with nothing but its common header.
pub fn request(class: u8, method: u8, attribute: u16, modifier: u32) -> [u8; 256] {
    let mut mad = [0; 256];
    mad[..4].copy_from_slice(&[1, class, if class == CLASS_SA { 2 } else { 1 }, method]);
    header::ATTRIBUTE.set(&mut mad, attribute.into());
    header::MODIFIER.set(&mut mad, modifier.into());
    mad
}

/// A request that is directed all the way.
pub fn directed(method: u8, attribute: u16, modifier: u32, hops: &[u8]) -> [u8; 256] {
    let mut mad = request(CLASS_DIRECTED, method, attribute, modifier);
    header::HOP_COUNT.set(&mut mad, hops.len() as u64);
    header::DR_SLID.set(&mut mad, PERMISSIVE.into());
    header::DR_DLID.set(&mut mad, PERMISSIVE.into());
    mad[FIRST_HOP..][..hops.len()].copy_from_slice(hops);
    mad
}
