//! What an agent is registered for.

use crate::Queue;

pub(crate) const LID_ROUTED: u8 = 0x01;
pub(crate) const DIRECTED: u8 = 0x81;
const SA: u8 = 0x03;
const PERFORMANCE: u8 = 0x04;

/// A management class, to give to [`Device::register_class`](crate::Device::register_class).
///
/// ```
/// use umad_sys::Class;
///
/// let traps = Class::new(0x01, 1).receiving(0x05);
/// let vendors = Class::new(0x32, 1).with_oui([0x00, 0x14, 0x05]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class {
    pub(crate) number: u8,
    pub(crate) version: u8,
    pub(crate) has_rmpp: bool,
    pub(crate) oui: [u8; 3],
    /// Bit n stands for method n.
    pub(crate) methods: u128,
}

impl Class {
    /// A class whose agent sends requests and receives their replies.
    pub const fn new(number: u8, version: u8) -> Self {
        Self {
            number,
            version,
            has_rmpp: false,
            oui: [0; 3],
            methods: 0,
        }
    }

    /// Names the vendor, as classes 0x30 to 0x4f must. The other classes ignore it.
    #[must_use]
    pub const fn with_oui(mut self, oui: [u8; 3]) -> Self {
        self.oui = oui;
        self
    }

    /// Has the kernel reassemble the replies that take several MADs.
    #[must_use]
    pub const fn with_rmpp(mut self) -> Self {
        self.has_rmpp = true;
        self
    }

    /// Also receives the MADs with this method that nobody asked for: 0x05 for traps, or 0x01 for
    /// Gets. Its top bit, which marks a response, is ignored.
    ///
    /// Only one agent on a port can have each method of a class.
    #[must_use]
    pub const fn receiving(mut self, method: u8) -> Self {
        self.methods |= 1 << (method & 0x7f);
        self
    }

    /// The class that a queue is named for.
    pub(crate) const fn of(queue: Queue) -> Option<Self> {
        Some(match queue {
            Queue::Smp => Self::new(DIRECTED, 1),
            Queue::Sa => Self::new(SA, 2).with_rmpp(),
            Queue::Performance => Self::new(PERFORMANCE, 1),
            Queue::Other => return None,
        })
    }

    pub(crate) const fn queue_pair(&self) -> u8 {
        !is_smp(self.number) as u8
    }

    pub(crate) const fn key(&self) -> AgentKey {
        AgentKey::new(self.number, self.oui)
    }
}

impl Queue {
    /// The queue that carries a management class, which is a MAD's second byte.
    pub const fn of_class(class: u8) -> Self {
        match class {
            LID_ROUTED | DIRECTED => Self::Smp,
            SA => Self::Sa,
            PERFORMANCE => Self::Performance,
            _ => Self::Other,
        }
    }
}

pub(crate) const fn is_smp(class: u8) -> bool {
    matches!(class, LID_ROUTED | DIRECTED)
}

/// What a MAD and the agent that sends it have in common: the class, and a vendor's OUI.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct AgentKey(pub(crate) u32);

impl AgentKey {
    pub(crate) const fn new(class: u8, oui: [u8; 3]) -> Self {
        Self(match class {
            0x30..=0x4f => u32::from_le_bytes([class, oui[0], oui[1], oui[2]]),
            _ => class as u32,
        })
    }

    /// Of the message that starts with these bytes, whose last three are where a vendor's OUI lies.
    pub(crate) const fn of(mad: &[u8; 40]) -> Self {
        Self::new(mad[1], [mad[37], mad[38], mad[39]])
    }
}
