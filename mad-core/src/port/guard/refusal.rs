//! What a guard can say.

use crate::port::{Setting, Speed, Width};

/// Why a change was not made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The route to the node needs this port, so nothing could enable it again.
    DisablesOwnRoute,
    /// The route to the node needs this port, and the link would train at a new speed or width, so
    /// no rollback could reach it if that failed. Values count that either end holds already, and
    /// an unknown peer is taken to allow all that this end does.
    RetrainsOwnRoute,
    /// The route to another port of the batch needs this one, whose link would go down.
    CarriesOtherRoutes,
    /// The route needs another port of the batch whose link would go down, or nothing shows that
    /// it does not.
    BehindOtherPort,
    /// The port does not support this speed.
    UnsupportedSpeed(Speed),
    /// The port does not support this width.
    UnsupportedWidth(Width),
    /// The port does not support the value given for this field.
    Unsupported(Setting),
    /// The two ends would have no speed in common.
    NoCommonSpeed,
    /// The two ends would have no width in common.
    NoCommonWidth,
    /// The port has an M_Key, or may have, and the target's key is not it.
    WrongKey,
    /// Another port answers to a LID that this one would get.
    LidTaken,
    /// Nothing [shows](crate::port::Change::lid_vacancy) that the port's new LIDs are free.
    LidUnchecked,
    /// A switch uses the LID fields of port 0 alone.
    LidOnExternalPort,
    /// The batch would give one LID to several ports.
    SharedLid,
    /// The port has no speed as low as this ceiling.
    NoSpeedUpTo(Speed),
    /// The port has no width as low as this ceiling.
    NoWidthUpTo(Width),
    /// The ceiling is below XDR, and the code that turns XDR off is not publicly known.
    CannotDisableXdr,
    /// FDR10 lives in a vendor attribute that the port did not give.
    NoVendorAttribute,
    /// A switch keeps its M_Key in port 0.
    KeyOnExternalPort,
}

impl Refusal {
    /// Whether [`Options::force`](crate::port::Options::force) overrides it. For the others there
    /// is no Set to send, or none that could be meant.
    pub const fn can_be_forced(self) -> bool {
        !matches!(
            self,
            Self::SharedLid
                | Self::NoSpeedUpTo(_)
                | Self::NoWidthUpTo(_)
                | Self::CannotDisableXdr
                | Self::NoVendorAttribute
                | Self::KeyOnExternalPort
        )
    }

    /// Whether [another route](crate::walk::Detours) to the port might pass.
    pub const fn is_about_route(self) -> bool {
        matches!(
            self,
            Self::DisablesOwnRoute
                | Self::RetrainsOwnRoute
                | Self::CarriesOtherRoutes
                | Self::BehindOtherPort
        )
    }
}
