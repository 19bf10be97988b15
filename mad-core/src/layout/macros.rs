//! The macro that turns a table of the specification into a type.

/// Declares a layout: a newtype over `[u8; N]` with a row for each row of the specification.
///
/// The crate's own layouts are made with it, and yours get all that they have: typed accessors that
/// cannot panic, [`Field`](crate::layout::Field) constants, a [descriptor table](crate::layout::Layout::INFO),
/// and a `Debug` that hides keys.
///
/// ```
/// use mad_core::mad::AttributeId;
/// use mad_core::smp::{PortModifier, SmpDirectedRoute};
/// use mad_core::types::{Status, Uint};
///
/// mad_core::layout! {
///     /// The temperature of a port's module.
///     pub struct Thermal("Thermal", 4): smp(AttributeId(0xff42), PortModifier) {
///         /// In degrees Celsius.
///         0 12 "Degrees" DEGREES degrees set_degrees: Uint<12>;
///         12 19 "Reserved";
///         /// The module is too hot.
///         31 1 "Alarm" ALARM alarm set_alarm: bool;
///     }
/// }
///
/// let mut smp = SmpDirectedRoute::get::<Thermal>(1, PortModifier { port: 3 });
/// smp.respond(Status::OK)?;
/// smp.put(&Thermal::from_bytes([0x04, 0x70, 0, 1]));
///
/// let thermal = smp.attribute_as::<Thermal>().unwrap();
/// assert_eq!(format!("{thermal:?}"), "Thermal { Degrees: 71, Alarm: 1 }");
/// # Ok::<(), mad_core::mad::BuildError>(())
/// ```
///
/// # The first line
///
/// It gives the Rust name, the specification's name and the size in bytes. After a colon it may say
/// what carries the layout, where `ID` is an [`AttributeId`](crate::mad::AttributeId):
///
/// | After the colon | The layout is |
/// |---|---|
/// | `smp(ID, M)` | An [`SmpAttribute`](crate::smp::SmpAttribute) whose [modifier](crate::smp::Modifier) is an `M`, perhaps [your own](crate::modifier) |
/// | `smp(ID, M, if MASK is FORM)` | The same, for the modifiers whose bits in `MASK` equal `FORM` |
/// | `sa(ID)` | An [`SaAttribute`](crate::sa::SaAttribute) |
/// | `perf(ID)` | Known to tools as of class 4. To send it, implement [`PerfAttribute`](crate::perf::PerfAttribute) |
/// | `vendor(0x0a, ID)` | A [`VendorAttribute`](crate::vendor::VendorAttribute) of a class from 0x09 to 0x0F, or of any other that has no row here |
/// | `vendor(0x30, ID, oui 0x123456)` | The same, of a class from 0x30 to 0x4F |
/// | `vendor(0x21, ID, version 2, modifier M)` | The same, with a class version other than 1, or a modifier other than `u32`. Both follow any OUI |
/// | `element(u16)` | An element of another layout's array, as wide as that integer |
///
/// [`decode`](crate::decode) knows only this crate's attributes, and gives yours as raw bytes. Read them
/// with `attribute_as`, or with an SA [`Table`](crate::sa::Table).
///
/// # Rows
///
/// A row is the bit offset, the width of an element, `[count]` for an array, the specification's
/// name, and then the names of the constant, the getter and the setter, and the type:
///
/// ```text
/// 277 3     "LMC"       LMC lmc set_lmc: Uint<3> = 17;            a value, and its SA component bit
/// 274 3     "Reserved";                                           no accessors
/// 0   64[8] "GUIDBlock" GUID_BLOCK guid_block set_guid_block: Guid;            indexed accessors
/// 0   8[64] "Name"      NAME name set_name name_mut: [u8; 64] as Text;         borrowed bytes
/// 32  320   "NodeInfo"  NODE_INFO node_info set_node_info node_info_mut: NodeInfo = 2;  borrowed
/// ```
///
/// A value is a `bool`, a signed or unsigned integer, one of [`types`](crate::types), or a type of your
/// own from [`open_enum!`](crate::open_enum) or [`flags!`](crate::flags). A row with a `_mut` accessor
/// is a byte array or an embedded layout, whose component bits count from the row's. `as Hex`
/// after a type overrides its [`Format`](crate::layout::Format). A count of 0 describes a list that
/// follows the layout: it has no accessors, and `=> Gid` gives its format.
///
/// # Checks
///
/// The build fails, naming the field, if rows leave a gap, overlap or do not fill the layout, or if a
/// type is not as wide as its field. It also fails if the layout does not fit one MAD of its class.
///
/// The expansion names this crate as `mad_core`. If your manifest renames it, add
/// `extern crate new_name as mad_core;` to your crate's root.
#[macro_export]
macro_rules! layout {
    (
        $(#[$meta:meta])*
        $vis:vis struct $layout:ident($title:literal, $size:literal) $(: $kind:ident $heading:tt)? {$(
            $(#[doc = $doc:literal])*
            $offset:literal $width:literal $([$count:literal])? $name:literal
            $($($ident:ident)+ : $ty:ty $(as $format:ident)?)? $(=> $list:ident)?
            $(= $bit:literal $(..= $last:literal)?)?;
        )*}
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[derive($crate::layout::expansion::FromBytes, $crate::layout::expansion::IntoBytes, $crate::layout::expansion::Immutable)]
        #[derive($crate::layout::expansion::KnownLayout, $crate::layout::expansion::Unaligned)]
        #[zerocopy(crate = "mad_core::layout::expansion::zerocopy")]
        #[repr(transparent)]
        $vis struct $layout([u8; $size]);

        #[allow(dead_code, unreachable_pub, reason = "a private layout need not use every accessor")]
        impl $layout {
            /// The length in bytes.
            pub const SIZE: usize = $size;

            /// All bits zero.
            #[inline(always)]
            pub const fn new() -> Self {
                Self([0; $size])
            }

            /// Takes the bytes as they are on the wire.
            #[inline(always)]
            pub const fn from_bytes(bytes: [u8; $size]) -> Self {
                Self(bytes)
            }

            /// Views wire bytes without copying them.
            #[inline(always)]
            pub fn view(bytes: &[u8; $size]) -> &Self {
                $crate::layout::expansion::zerocopy::transmute_ref!(bytes)
            }

            /// Views wire bytes, to change them in place.
            #[inline(always)]
            pub fn view_mut(bytes: &mut [u8; $size]) -> &mut Self {
                $crate::layout::expansion::zerocopy::transmute_mut!(bytes)
            }

            /// The bytes as they are on the wire.
            #[inline(always)]
            pub const fn as_bytes(&self) -> &[u8; $size] {
                &self.0
            }

            /// The wire bytes, to change them in place.
            #[inline(always)]
            pub const fn as_mut_bytes(&mut self) -> &mut [u8; $size] {
                &mut self.0
            }

            $($crate::__layout_row! {
                items [$($doc)*] $size $offset $width [$($count)?] $name
                [$($($ident)+ : $ty)?] [$($bit $($last)?)?]
            })*
        }

        impl $crate::layout::expansion::Sealed for $layout {}

        impl $crate::layout::Layout for $layout {
            const INFO: &'static $crate::layout::LayoutInfo = &$crate::layout::LayoutInfo::new(
                $title,
                $size,
                &[$($crate::__layout_row! {
                    info $size $offset $width [$($count)?] $name
                    [$($($ident)+ : $ty)?] [$($bit $($last)?)?] [$($($format)?)? $($list)?]
                }),*],
                $crate::__layout_heading!(info $($kind $heading)?),
            );

            #[allow(unused, reason = "every row may be reserved")]
            fn accessors(mut visit: impl FnMut($crate::layout::Accessor<Self>)) {
                $($crate::__layout_row! { visit visit $offset [$($count)?] [$($($ident)+ : $ty)?] })*
            }
        }

        impl $crate::layout::Part for $layout {
            const LAYOUT: ::core::option::Option<&'static $crate::layout::LayoutInfo> =
                Some(<Self as $crate::layout::Layout>::INFO);
        }

        $($crate::__layout_heading! { impls $layout $title $kind $heading })?

        const _: () = {
            let mut rows = $crate::layout::expansion::Tiling::new(concat!($title, " has no rows"));
            $(rows.place($offset, $width $(* $count)?, [
                concat!($title, ".", $name, " leaves a gap after the row before it"),
                concat!($title, ".", $name, " overlaps the row before it"),
                concat!($title, ".", $name, " is the last row, and does not end where the layout does"),
            ]);)*
            rows.finish($size);
            $($crate::__layout_row! { check $title $size $offset $width [$($count)?] $name [$($($ident)+ : $ty)?] })*
        };

        impl Default for $layout {
            #[inline]
            fn default() -> Self {
                Self::new()
            }
        }

        impl ::core::fmt::Debug for $layout {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                <Self as $crate::layout::Layout>::INFO.debug(&self.0, f)
            }
        }
    };
}

pub(crate) use layout;
