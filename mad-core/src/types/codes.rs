//! Open enumerations.

use super::open_enum;

open_enum! {
    /// The kind of a node.
    pub struct NodeType: 8 {
        /// A channel adapter.
        CA = 1 "CA",
        /// A switch.
        SWITCH = 2 "Switch",
        /// A router.
        ROUTER = 3 "Router",
    }

    /// The logical state of a port. A Set may ask only for Down, Armed or Active.
    pub struct PortState: 4 {
        /// In a Set: leave the state as it is.
        NOP = 0 "NoChange",
        /// No link.
        DOWN = 1 "Down",
        /// The link is up, and carries only subnet management packets.
        INITIALIZE = 2 "Initialize",
        /// Configured: it receives data, but sends none yet.
        ARMED = 3 "Armed",
        /// It carries data.
        ACTIVE = 4 "Active",
        /// Active, while the link recovers from an error.
        ACTIVE_DEFER = 5 "ActiveDefer",
    }

    /// The physical state of a port. A Set may ask only for Sleep, Polling or Disabled.
    pub struct PhysicalState: 4 {
        /// In a Set: leave the state as it is.
        NOP = 0 "NoChange",
        /// Silent until the other end polls.
        SLEEP = 1 "Sleep",
        /// Looking for the other end.
        POLLING = 2 "Polling",
        /// Off until a Set turns it on.
        DISABLED = 3 "Disabled",
        /// Agreeing on width and speed with the other end.
        TRAINING = 4 "PortConfigurationTraining",
        /// Trained.
        LINK_UP = 5 "LinkUp",
        /// Retraining after errors.
        ERROR_RECOVERY = 6 "LinkErrorRecovery",
        /// Sending test patterns.
        PHY_TEST = 7 "PhyTest",
    }

    /// The largest payload of a port. It has no value for "no change": 0 is invalid.
    pub struct Mtu: 4 {
        /// 256 bytes.
        BYTES_256 = 1 "256",
        /// 512 bytes.
        BYTES_512 = 2 "512",
        /// 1024 bytes.
        BYTES_1024 = 3 "1024",
        /// 2048 bytes.
        BYTES_2048 = 4 "2048",
        /// 4096 bytes.
        BYTES_4096 = 5 "4096",
    }

    /// The largest payload on a path or in a multicast group: the codes of [`Mtu`] in a wider field.
    pub struct PathMtu: 6 {
        /// 256 bytes.
        BYTES_256 = 1 "256",
        /// 512 bytes.
        BYTES_512 = 2 "512",
        /// 1024 bytes.
        BYTES_1024 = 3 "1024",
        /// 2048 bytes.
        BYTES_2048 = 4 "2048",
        /// 4096 bytes.
        BYTES_4096 = 5 "4096",
    }

    /// A range of data virtual lanes.
    pub struct VirtualLanes: 4 {
        /// In a Set: leave the lanes as they are.
        NOP = 0 "NoChange",
        /// One lane.
        VL0 = 1 "VL0",
        /// Two lanes.
        VL0_1 = 2 "VL0-1",
        /// Four lanes.
        VL0_3 = 3 "VL0-3",
        /// Eight lanes.
        VL0_7 = 4 "VL0-7",
        /// Fifteen lanes.
        VL0_14 = 5 "VL0-14",
    }

    /// The rate of a path or a multicast group. The codes are not in order of speed.
    pub struct Rate: 6 {
        /// 2.5 Gb/s.
        GBPS_2_5 = 2 "2.5 Gb/s",
        /// 10 Gb/s.
        GBPS_10 = 3 "10 Gb/s",
        /// 30 Gb/s.
        GBPS_30 = 4 "30 Gb/s",
        /// 5 Gb/s.
        GBPS_5 = 5 "5 Gb/s",
        /// 20 Gb/s.
        GBPS_20 = 6 "20 Gb/s",
        /// 40 Gb/s.
        GBPS_40 = 7 "40 Gb/s",
        /// 60 Gb/s.
        GBPS_60 = 8 "60 Gb/s",
        /// 80 Gb/s.
        GBPS_80 = 9 "80 Gb/s",
        /// 120 Gb/s.
        GBPS_120 = 10 "120 Gb/s",
        /// 14 Gb/s.
        GBPS_14 = 11 "14 Gb/s",
        /// 56 Gb/s.
        GBPS_56 = 12 "56 Gb/s",
        /// 112 Gb/s.
        GBPS_112 = 13 "112 Gb/s",
        /// 168 Gb/s.
        GBPS_168 = 14 "168 Gb/s",
        /// 25 Gb/s.
        GBPS_25 = 15 "25 Gb/s",
        /// 100 Gb/s.
        GBPS_100 = 16 "100 Gb/s",
        /// 200 Gb/s.
        GBPS_200 = 17 "200 Gb/s",
        /// 300 Gb/s.
        GBPS_300 = 18 "300 Gb/s",
        /// 28 Gb/s.
        GBPS_28 = 19 "28 Gb/s",
        /// 50 Gb/s.
        GBPS_50 = 20 "50 Gb/s",
        /// 400 Gb/s.
        GBPS_400 = 21 "400 Gb/s",
        /// 600 Gb/s.
        GBPS_600 = 22 "600 Gb/s",
        /// 800 Gb/s.
        GBPS_800 = 23 "800 Gb/s",
        /// 1200 Gb/s.
        GBPS_1200 = 24 "1200 Gb/s",
        /// 1600 Gb/s. Only NVIDIA's OpenSM defines this code.
        GBPS_1600 = 25 "1600 Gb/s",
        /// 2400 Gb/s. Only NVIDIA's OpenSM defines this code.
        GBPS_2400 = 26 "2400 Gb/s",
    }

    /// How the SA compares an MTU, a rate or a packet lifetime with the one asked for.
    pub struct Selector: 2 {
        /// More than the value.
        GREATER_THAN = 0 "GreaterThan",
        /// Less than the value.
        LESS_THAN = 1 "LessThan",
        /// The value itself.
        EXACTLY = 2 "Exactly",
        /// The largest there is; for a lifetime, the smallest.
        BEST = 3 "Best",
    }

    /// The severity or kind of a notice.
    pub struct NoticeType: 7 {
        /// A fatal error.
        FATAL = 0 "Fatal",
        /// An event that needs attention.
        URGENT = 1 "Urgent",
        /// A key violation.
        SECURITY = 2 "Security",
        /// A change to the subnet.
        SUBNET_MANAGEMENT = 3 "SubnetManagement",
        /// For information.
        INFO = 4 "Info",
        /// No notice: the queue is empty.
        EMPTY = 0x7f "Empty",
    }

    /// The state of a subnet manager.
    pub struct SmState: 4 {
        /// It takes no part.
        NOT_ACTIVE = 0 "NotActive",
        /// It is looking for other subnet managers.
        DISCOVERING = 1 "Discovering",
        /// It watches the master.
        STANDBY = 2 "Standby",
        /// It manages the subnet.
        MASTER = 3 "Master",
    }

    /// The part of a MAD's status that says why a request was invalid.
    pub struct StatusCode: 3 {
        /// No field was invalid.
        NONE = 0 "None",
        /// The base or class version is not supported.
        BAD_VERSION = 1 "BadVersion",
        /// The method is not supported.
        METHOD_UNSUPPORTED = 2 "MethodUnsupported",
        /// The method is not supported for this attribute.
        ATTRIBUTE_UNSUPPORTED = 3 "AttributeUnsupported",
        /// A field of the attribute, or the modifier, is invalid.
        INVALID_VALUE = 7 "InvalidValue",
    }
}
