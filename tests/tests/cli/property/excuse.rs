//! The cases in which a property is not held against ibps.

macro_rules! excuses {
    ($($name:ident),* $(,)?) => {
        /// docs/testing.md gives the reason for each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Excuse { $($name),* }

        impl Excuse {
            pub(super) const ALL: &[Self] = &[$(Self::$name),*];
        }
    };
}

excuses! {
    ReplyAlone,
    UnseenGuard,
    HiddenRoute,
    OutOfSight,
    MovingAddress,
    Contested,
    Overtaken,
    Fdr10Unknown,
    TheirFall,
    DownAlready,
    CameAndWent,
    BlindGuard,
    TheirOutage,
    LateRefusal,
    TheirBounce,
    OtherPlane,
    SlowNode,
    Echo,
    NeverSeenEnabled,
    LooksLikeOurs,
    RouteMoved,
    CountsAgain,
}
