//! Building and decoding single MADs.

use bitfield_struct::bitfield;

use super::{ErrorCounts, layouts::*};
use crate::layout::{Layout, LayoutInfo, prefix_views};
use crate::mad::{AttributeId, MadHeader, Method, MgmtClass};
use crate::sa::ClassPortInfo;

/// The version of the class.
pub const CLASS_VERSION: u8 = 1;

/// The port number that sums, or clears, all of a node's: see [`Capabilities::all_ports`].
pub const ALL_PORTS: u8 = 255;

const DATA_SIZE: usize = 192;

/// The ids of the attributes.
pub mod id {
    crate::mad::attribute_ids! {
        CLASS_PORT_INFO = 0x0001 "ClassPortInfo",
        PORT_SAMPLES_CONTROL = 0x0010 "PortSamplesControl",
        PORT_SAMPLES_RESULT = 0x0011 "PortSamplesResult",
        PORT_COUNTERS = 0x0012 "PortCounters",
        PORT_RCV_ERROR_DETAILS = 0x0015 "PortRcvErrorDetails",
        PORT_XMIT_DISCARD_DETAILS = 0x0016 "PortXmitDiscardDetails",
        PORT_OP_RCV_COUNTERS = 0x0017 "PortOpRcvCounters",
        PORT_FLOW_CTL_COUNTERS = 0x0018 "PortFlowCtlCounters",
        PORT_VL_OP_PACKETS = 0x0019 "PortVLOpPackets",
        PORT_VL_OP_DATA = 0x001a "PortVLOpData",
        PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS = 0x001b "PortVLXmitFlowCtlUpdateErrors",
        PORT_VL_XMIT_WAIT_COUNTERS = 0x001c "PortVLXmitWaitCounters",
        PORT_COUNTERS_EXTENDED = 0x001d "PortCountersExtended",
        PORT_EXTENDED_SPEEDS_COUNTERS = 0x001f "PortExtendedSpeedsCounters",
        SW_PORT_VL_CONGESTION = 0x0030 "SwPortVLCongestion",
        PORT_RCV_CON_CTRL = 0x0031 "PortRcvConCtrl",
        PORT_SL_RCV_FECN = 0x0032 "PortSLRcvFECN",
        PORT_SL_RCV_BECN = 0x0033 "PortSLRcvBECN",
        PORT_XMIT_CON_CTRL = 0x0034 "PortXmitConCtrl",
        PORT_VL_XMIT_TIME_CONG = 0x0035 "PortVLXmitTimeCong",
        PORT_XMIT_DATA_SL = 0x0036 "PortXmitDataSL",
        PORT_RCV_DATA_SL = 0x0037 "PortRcvDataSL",
    }
}

/// What an agent offers: its ClassPortInfo's CapabilityMask, and above that its CapabilityMask2.
#[bitfield(u32)]
#[derive(PartialEq, Eq, Hash)]
pub struct Capabilities {
    __: u8,
    /// [`ALL_PORTS`] may be selected.
    pub all_ports: bool,
    /// PortCountersExtended has all its traffic counts.
    pub extended: bool,
    /// PortCountersExtended is there, without the unicast and multicast counts.
    pub extended_totals_only: bool,
    /// Only sampling is offered.
    pub samples_only: bool,
    /// PortXmitWait is counted.
    pub xmit_wait: bool,
    /// Multicast between limited members of a partition is not counted as a constraint error.
    pub allows_limited_multicast: bool,
    /// There are counts for Reed-Solomon error correction.
    pub rs_fec: bool,
    /// QP1Dropped is counted.
    pub qp1_dropped: bool,
    /// The agent can be given a key.
    pub key: bool,
    /// PortCountersExtended has the error counts too.
    pub wide_errors: bool,
    #[bits(14)]
    __: u16,
}

impl Capabilities {
    /// Whether PortCountersExtended is there in any form.
    pub const fn has_extended(self) -> bool {
        self.extended() || self.extended_totals_only() || self.wide_errors()
    }

    /// What a performance agent's ClassPortInfo says.
    #[inline]
    pub fn of(info: &ClassPortInfo) -> Self {
        Self::from_bits(u32::from(info.capability_mask()) | info.capability_mask2().get() << 16)
    }
}

/// An attribute of performance management.
pub trait PerfAttribute: Layout {
    /// Its id in the header.
    const ID: AttributeId;

    /// Views the attribute at the start of a MAD's data.
    fn of(data: &[u8; DATA_SIZE]) -> &Self;

    /// Views the attribute at the start of a MAD's data, to change it in place.
    fn of_mut(data: &mut [u8; DATA_SIZE]) -> &mut Self;
}

macro_rules! attributes {
    ($($layout:ident = $id:ident,)*) => {
        $(impl PerfAttribute for $layout {
            const ID: AttributeId = id::$id;

            prefix_views!($layout, DATA_SIZE);
        })*

        /// Any attribute of performance management, borrowed from its MAD.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Attribute<'a> {
            $(
                #[doc = concat!("A [`", stringify!($layout), "`].")]
                $layout(&'a $layout),
            )*
            /// An attribute that has no layout here, or whose form only [`PmHeader::fec_counts`] can tell.
            Raw(&'a [u8; DATA_SIZE]),
        }

        impl<'a> Attribute<'a> {
            #[allow(unreachable_patterns, reason = "the forms that share an id are left raw")]
            fn decode(id: AttributeId, data: &'a [u8; DATA_SIZE]) -> Self {
                match id {
                    id::PORT_EXTENDED_SPEEDS_COUNTERS => Self::Raw(data),
                    $(id::$id => Self::$layout(PerfAttribute::of(data)),)*
                    _ => Self::Raw(data),
                }
            }

            /// The description of its layout, if it has one.
            pub fn layout(&self) -> Option<&'static LayoutInfo> {
                match self {
                    $(Self::$layout(_) => Some($layout::INFO),)*
                    Self::Raw(_) => None,
                }
            }

            /// Its bytes.
            pub fn bytes(&self) -> &'a [u8] {
                match *self {
                    $(Self::$layout(attribute) => attribute.as_bytes(),)*
                    Self::Raw(data) => data,
                }
            }
        }
    };
}

attributes! {
    ClassPortInfo = CLASS_PORT_INFO,
    PortCounters = PORT_COUNTERS,
    PortRcvErrorDetails = PORT_RCV_ERROR_DETAILS,
    PortXmitDiscardDetails = PORT_XMIT_DISCARD_DETAILS,
    PortCountersExtended = PORT_COUNTERS_EXTENDED,
    PortOpRcvCounters = PORT_OP_RCV_COUNTERS,
    PortVlOpPackets = PORT_VL_OP_PACKETS,
    PortVlOpData = PORT_VL_OP_DATA,
    PortXmitDataSl = PORT_XMIT_DATA_SL,
    PortRcvDataSl = PORT_RCV_DATA_SL,
    PortFlowCtlCounters = PORT_FLOW_CTL_COUNTERS,
    PortVlXmitFlowCtlUpdateErrors = PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS,
    PortVlXmitWaitCounters = PORT_VL_XMIT_WAIT_COUNTERS,
    SwPortVlCongestion = SW_PORT_VL_CONGESTION,
    PortRcvConCtrl = PORT_RCV_CON_CTRL,
    PortSlRcvFecn = PORT_SL_RCV_FECN,
    PortSlRcvBecn = PORT_SL_RCV_BECN,
    PortXmitConCtrl = PORT_XMIT_CON_CTRL,
    PortVlXmitTimeCong = PORT_VL_XMIT_TIME_CONG,
    PortSamplesControl = PORT_SAMPLES_CONTROL,
    PortSamplesResult = PORT_SAMPLES_RESULT,
    PortExtendedSpeedsCounters = PORT_EXTENDED_SPEEDS_COUNTERS,
    PortExtendedSpeedsCountersRsFec = PORT_EXTENDED_SPEEDS_COUNTERS,
}

impl PmHeader {
    /// A request to read an attribute of a port. ClassPortInfo and PortSamplesResult ignore `port`.
    #[inline]
    pub fn get<A: PerfAttribute>(transaction_id: u64, port: u8) -> Self {
        Self::request(transaction_id, A::ID, port)
    }

    /// A request to write an attribute. That clears the counts which it selects.
    #[inline]
    pub fn set<A: PerfAttribute>(transaction_id: u64, attribute: &A) -> Self {
        let mut mad = Self::request(transaction_id, A::ID, 0);
        mad.set_method(Method::SET);
        *A::of_mut(mad.data_mut()) = *attribute;
        mad
    }

    /// A request to clear the error counts in one attribute of a port, and neither its traffic
    /// counts nor PortXmitWait.
    #[inline]
    pub fn clear_errors<A: ErrorCounts>(
        transaction_id: u64,
        port: u8,
        offered: Capabilities,
    ) -> Self {
        let mut mad = Self::request(transaction_id, A::ID, port);
        mad.set_method(Method::SET);
        A::of_mut(mad.data_mut()).select_errors(offered);
        mad
    }

    pub(super) fn request(transaction_id: u64, attribute: AttributeId, port: u8) -> Self {
        let mut mad = Self::new();
        let header = MadHeader::of_mut(mad.as_mut_bytes());
        header.start(MgmtClass::PERF, CLASS_VERSION, Method::GET, transaction_id);
        header.set_attribute_id(attribute);
        if !matches!(attribute, id::CLASS_PORT_INFO | id::PORT_SAMPLES_RESULT) {
            // Every other attribute has its PortSelect in the same place.
            PortCounters::of_mut(mad.data_mut()).set_port_select(port);
        }
        mad
    }

    /// The data, viewed as what it holds: in a redirection that is a ClassPortInfo, whatever the
    /// header names. Any other refusal holds nothing, so its data is raw.
    pub fn attribute(&self) -> Attribute<'_> {
        let id = match MadHeader::of(self.as_bytes()).is_refusal() {
            true if self.status().redirect() => id::CLASS_PORT_INFO,
            true => return Attribute::Raw(self.data()),
            false => self.attribute_id(),
        };
        Attribute::decode(id, self.data())
    }
}
