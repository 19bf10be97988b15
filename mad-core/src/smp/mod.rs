//! Subnet management packets and their attributes.

pub mod id;
mod mlnx_port;
mod node;
mod packet;
mod port_info;

pub use mlnx_port::*;
pub use node::*;
pub use packet::*;
pub use port_info::*;

use crate::{
    layout::{Layout, Split},
    mad::AttributeId,
    types::until_nul,
};

/// The version of both subnet management classes.
pub const CLASS_VERSION: u8 = 1;

/// The length of an SMP's data in bytes.
pub const DATA_SIZE: usize = 64;

/// An attribute that an SMP carries.
pub trait SmpAttribute: Layout {
    /// Its id in the header.
    const ID: AttributeId;

    /// Views the attribute at the start of an SMP's data.
    fn of(data: &[u8; DATA_SIZE]) -> &Self;

    /// Views the attribute at the start of an SMP's data, to change it in place.
    fn of_mut(data: &mut [u8; DATA_SIZE]) -> &mut Self;

    /// The attribute as an SMP's data, padded with zeros.
    #[inline]
    fn to_data(&self) -> [u8; DATA_SIZE] {
        let mut data = [0; DATA_SIZE];
        *Self::of_mut(&mut data) = *self;
        data
    }
}

macro_rules! attributes {
    ($($layout:ident = $id:ident,)*) => {$(
        impl SmpAttribute for $layout {
            const ID: AttributeId = id::$id;

            #[inline(always)]
            fn of(data: &[u8; DATA_SIZE]) -> &Self {
                let split: &Split<0, { $layout::SIZE }, { DATA_SIZE - $layout::SIZE }> =
                    zerocopy::transmute_ref!(data);
                Self::view(&split.part)
            }

            #[inline(always)]
            fn of_mut(data: &mut [u8; DATA_SIZE]) -> &mut Self {
                let split: &mut Split<0, { $layout::SIZE }, { DATA_SIZE - $layout::SIZE }> =
                    zerocopy::transmute_mut!(data);
                Self::view_mut(&mut split.part)
            }
        }
    )*};
}

attributes! {
    NodeDescription = NODE_DESCRIPTION,
    NodeInfo = NODE_INFO,
    SwitchInfo = SWITCH_INFO,
    PortInfo = PORT_INFO,
    MlnxExtendedPortInfo = MLNX_EXTENDED_PORT_INFO,
}

impl NodeDescription {
    /// The description up to its first NUL. It comes from the fabric: escape it before showing it.
    #[inline]
    pub fn text(&self) -> &[u8] {
        until_nul(self.node_string())
    }
}
