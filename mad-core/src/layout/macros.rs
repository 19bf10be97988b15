//! The macro that turns a table of the specification into a type.

/// Declares a layout: a newtype over `[u8; N]` with a row for each row of the specification.
///
/// A row is the bit offset, the width of an element, `[count]` for an array, the specification's
/// name, and then the Rust names and type:
///
/// ```text
/// 277 3     "LMC"       LMC lmc set_lmc: Uint<3> = 17;            a value, and its SA component bit
/// 274 3     "Reserved";                                           no accessors
/// 0   64[8] "GUIDBlock" GUID_BLOCK guid_block set_guid_block: Guid;            indexed accessors
/// 32  320   "NodeInfo"  NODE_INFO node_info set_node_info node_info_mut: NodeInfo = 2;  borrowed
/// ```
///
/// A row with a `_mut` accessor is a byte array or an embedded layout, whose component bits count
/// from the row's. `as Hex` after a type overrides its [`Format`](super::Format). A count of 0
/// describes a list that follows the layout: it has no accessors, and `=> Gid` gives its format.
macro_rules! layout {
    (
        $(#[$meta:meta])*
        pub struct $layout:ident($title:literal, $size:literal) {$(
            $(#[doc = $doc:literal])*
            $offset:literal $width:literal $([$count:literal])? $name:literal
            $($($ident:ident)+ : $ty:ty $(as $format:ident)?)? $(=> $list:ident)?
            $(= $bit:literal $(..= $last:literal)?)?;
        )*}
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[derive(zerocopy::FromBytes, zerocopy::IntoBytes, zerocopy::Immutable)]
        #[derive(zerocopy::KnownLayout, zerocopy::Unaligned)]
        #[repr(transparent)]
        pub struct $layout([u8; $size]);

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
                zerocopy::transmute_ref!(bytes)
            }

            /// Views wire bytes, to change them in place.
            #[inline(always)]
            pub fn view_mut(bytes: &mut [u8; $size]) -> &mut Self {
                zerocopy::transmute_mut!(bytes)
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

            $($crate::layout::row! {
                items [$($doc)*] $size $offset $width [$($count)?] $name
                [$($($ident)+ : $ty)?] [$($bit $($last)?)?]
            })*
        }

        impl $crate::layout::sealed::Sealed for $layout {}

        impl $crate::layout::Layout for $layout {
            const INFO: &'static $crate::layout::LayoutInfo = &$crate::layout::LayoutInfo::new(
                $title,
                $size,
                &[$($crate::layout::row! {
                    info $size $offset $width [$($count)?] $name
                    [$($($ident)+ : $ty)?] [$($bit $($last)?)?] [$($($format)?)? $($list)?]
                }),*],
            );

            fn accessors(mut visit: impl FnMut($crate::layout::Accessor<Self>)) {
                $($crate::layout::row! { visit visit $offset [$($count)?] [$($($ident)+ : $ty)?] })*
            }
        }

        impl $crate::layout::Part for $layout {
            const LAYOUT: Option<&'static $crate::layout::LayoutInfo> =
                Some(<Self as $crate::layout::Layout>::INFO);
        }

        const _: () = {
            let mut next = 0;
            $(
                assert!(
                    next == $offset,
                    concat!($title, ".", $name, " leaves a gap after, or overlaps, the row before it"),
                );
                next += $width $(* $count)?;
            )*
            assert!(next == $size * 8, concat!("the rows of ", $title, " do not add up to its size"));
            $($crate::layout::row! { check $title $size $offset $width [$($count)?] $name [$($($ident)+ : $ty)?] })*
        };

        impl Default for $layout {
            #[inline]
            fn default() -> Self {
                Self::new()
            }
        }

        impl core::fmt::Debug for $layout {
            #[inline]
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                <Self as $crate::layout::Layout>::INFO.debug(&self.0, f)
            }
        }
    };
}

/// What one row of [`layout!`] adds to each part of the expansion.
macro_rules! row {
    (items $docs:tt $size:tt $offset:tt $width:tt $count:tt $name:tt [] $bits:tt) => {};
    (items [$($doc:tt)*] $size:tt $offset:tt $width:tt [] $name:tt
        [$field:ident $get:ident $set:ident : $ty:ty] $bits:tt) => {
        $crate::layout::row! { constant $field $get $ty, $offset $width [] $name $bits }

        $(#[doc = $doc])*
        #[doc = concat!("\n\n`", $name, "`: offset ", $offset, ", width ", $width, ".")]
        #[inline]
        pub fn $get(&self) -> $ty {
            $crate::layout::Value::from_raw($crate::layout::load(&self.0, $offset, $width))
        }

        #[doc = concat!("Sets [`", $name, "`](Self::", stringify!($field), ").")]
        #[inline]
        pub fn $set(&mut self, value: $ty) {
            $crate::layout::store(&mut self.0, $offset, $width, $crate::layout::Value::to_raw(value));
        }
    };
    (items [$($doc:tt)*] $size:tt $offset:tt $width:tt [$count:tt] $name:tt
        [$field:ident $get:ident $set:ident : $ty:ty] $bits:tt) => {
        $crate::layout::row! { constant $field $get [$ty], $offset $width [$count] $name $bits }

        $(#[doc = $doc])*
        #[doc = concat!("\n\n`", $name, "`: offset ", $offset, ", ", $count, " elements of width ", $width, ".")]
        /// `None` if `index` is past the last.
        #[inline]
        pub fn $get(&self, index: usize) -> Option<$ty> {
            let offset = Self::$field.element_offset(index)?;
            Some($crate::layout::Value::from_raw($crate::layout::load(&self.0, offset, $width)))
        }

        #[doc = concat!("Sets one element of [`", $name, "`](Self::", stringify!($field), ").")]
        ///
        /// # Errors
        /// If `index` is past the last; nothing is changed.
        #[inline]
        pub fn $set(&mut self, index: usize, value: $ty) -> Result<(), $crate::layout::OutOfRange> {
            let offset = Self::$field.element_offset(index).ok_or($crate::layout::OutOfRange)?;
            $crate::layout::store(&mut self.0, offset, $width, $crate::layout::Value::to_raw(value));
            Ok(())
        }
    };
    (items [$($doc:tt)*] $size:tt $offset:tt $width:tt [$($count:tt)?] $name:tt
        [$field:ident $get:ident $set:ident $get_mut:ident : $ty:ty] $bits:tt) => {
        $crate::layout::row! { constant $field $get &'static $ty, $offset $width [$($count)?] $name $bits }

        $(#[doc = $doc])*
        #[doc = concat!("\n\n`", $name, "`: offset ", $offset, ", ", $($count, " elements of ",)? "width ", $width, ".")]
        #[inline(always)]
        pub fn $get(&self) -> &$ty {
            let split: &$crate::layout::row!(split $size $offset $ty) = zerocopy::transmute_ref!(&self.0);
            zerocopy::transmute_ref!(&split.part)
        }

        #[doc = concat!("Borrows [`", $name, "`](Self::", stringify!($field), ") to change it in place.")]
        #[inline(always)]
        pub fn $get_mut(&mut self) -> &mut $ty {
            let split: &mut $crate::layout::row!(split $size $offset $ty) = zerocopy::transmute_mut!(&mut self.0);
            zerocopy::transmute_mut!(&mut split.part)
        }

        #[doc = concat!("Sets [`", $name, "`](Self::", stringify!($field), ").")]
        #[inline]
        pub fn $set(&mut self, value: &$ty) {
            *self.$get_mut() = *value;
        }
    };

    (split $size:tt $offset:tt $ty:ty) => {
        $crate::layout::Split<{ $offset / 8 }, { size_of::<$ty>() }, { $size - $offset / 8 - size_of::<$ty>() }>
    };

    (constant $field:ident $get:ident $ty:ty, $offset:tt $width:tt [$($count:tt)?] $name:tt $bits:tt) => {
        #[doc = concat!("Where `", $name, "` lies. `", stringify!($get), "` reads it.")]
        pub const $field: $crate::layout::Field<Self, $ty, { $crate::layout::row!(mask $bits) != 0 }> =
            $crate::layout::Field::new($offset, $width, $crate::layout::row!(count $($count)?), $crate::layout::row!(mask $bits));
    };

    (count) => { 1 };
    (count $count:tt) => { $count };

    (mask []) => { 0u64 };
    (mask [$bit:tt]) => { (1u64 << $bit) };
    (mask [$first:tt $last:tt]) => { ((2u64 << $last) - (1u64 << $first)) };

    (info $size:tt $offset:tt $width:tt [$($count:tt)?] $name:tt $access:tt $bits:tt [$($format:ident)?]) => {
        $crate::layout::FieldInfo::new($name, $size, $offset, $width, $crate::layout::row!(count $($count)?), $crate::layout::row!(mask $bits))
            .with_format($crate::layout::row!(format $access))
            $(.with_format($crate::layout::Format::$format))?
    };

    (format []) => { $crate::layout::Format::Reserved };
    (format [$field:ident $get:ident $set:ident : $ty:ty]) => { <$ty as $crate::layout::Value>::FORMAT };
    (format [$field:ident $get:ident $set:ident $get_mut:ident : $ty:ty]) => {
        $crate::layout::Format::of_part::<$ty>()
    };

    (check $title:tt $size:tt $offset:tt $width:tt $count:tt $name:tt []) => {};
    (check $title:tt $size:tt $offset:tt $width:tt $count:tt $name:tt
        [$field:ident $get:ident $set:ident : $ty:ty]) => {
        assert!(
            <$ty as $crate::layout::Value>::BITS == $width,
            concat!("the type of ", $title, ".", $name, " is not as wide as the field"),
        );
        assert!(
            $crate::layout::fits_one_load($size, $offset, $width),
            concat!($title, ".", $name, " cannot be read in one load"),
        );
    };
    (check $title:tt $size:tt $offset:tt $width:tt [$($count:tt)?] $name:tt
        [$field:ident $get:ident $set:ident $get_mut:ident : $ty:ty]) => {
        assert!(
            $offset % 8 == 0 && size_of::<$ty>() * 8 == $width $(* $count)?,
            concat!("the type of ", $title, ".", $name, " is not as wide as the field"),
        );
    };

    (visit $visit:ident $offset:tt $count:tt []) => {};
    (visit $visit:ident $offset:tt [] [$field:ident $get:ident $set:ident : $ty:ty]) => {
        $visit($crate::layout::Accessor {
            offset: $offset,
            get: |layout, index| (index == 0).then(|| $crate::layout::Value::to_raw(layout.$get())),
            set: |layout, index, raw| (index == 0).then(|| layout.$set($crate::layout::Value::from_raw(raw))),
        });
    };
    (visit $visit:ident $offset:tt [$count:tt] [$field:ident $get:ident $set:ident : $ty:ty]) => {
        $visit($crate::layout::Accessor {
            offset: $offset,
            get: |layout, index| layout.$get(index).map($crate::layout::Value::to_raw),
            set: |layout, index, raw| layout.$set(index, $crate::layout::Value::from_raw(raw)).ok(),
        });
    };
    (visit $visit:ident $offset:tt $count:tt [$field:ident $get:ident $set:ident $get_mut:ident : $ty:ty]) => {
        $visit($crate::layout::Accessor {
            offset: $offset,
            get: |layout, index| $crate::layout::Part::byte(layout.$get(), index),
            set: |layout, index, raw| {
                let changed = $crate::layout::Part::with_byte(*layout.$get(), index, raw)?;
                layout.$set(&changed);
                Some(())
            },
        });
    };
}

/// Lets a layout of at most 16 bytes be an element of another's array.
macro_rules! element {
    ($layout:ident: $word:ty) => {
        impl $crate::layout::Value for $layout {
            const BITS: u32 = <$word>::BITS;
            const FORMAT: $crate::layout::Format =
                $crate::layout::Format::Element(<Self as $crate::layout::Layout>::INFO);

            #[inline(always)]
            fn from_raw(raw: u128) -> Self {
                Self((raw as $word).to_be_bytes())
            }

            #[inline(always)]
            fn to_raw(self) -> u128 {
                <$word>::from_be_bytes(self.0).into()
            }
        }
    };
}

pub(crate) use {element, layout, row};
