//! The part of `layout!` that deals with one row.

/// What one row adds to each part of the expansion. The first word says which part is wanted.
#[doc(hidden)]
#[macro_export]
macro_rules! __layout_row {
    (items $docs:tt $size:tt $offset:tt $width:tt $count:tt $name:tt [] $bits:tt) => {};
    (items [$($doc:tt)*] $size:tt $offset:tt $width:tt [] $name:tt
        [$field:ident $get:ident $set:ident : $ty:ty] $bits:tt) => {
        $crate::__layout_row! { constant $field $get $ty, $offset $width [] $name $bits }

        $(#[doc = $doc])*
        #[doc = concat!("\n\n`", $name, "`: offset ", $offset, ", width ", $width, ".")]
        #[inline]
        pub fn $get(&self) -> $ty {
            $crate::layout::Value::from_raw($crate::layout::expansion::load(&self.0, $offset, $width))
        }

        #[doc = concat!("Sets [`", $name, "`](Self::", stringify!($field), ").")]
        #[inline]
        pub fn $set(&mut self, value: $ty) {
            $crate::layout::expansion::store(&mut self.0, $offset, $width, $crate::layout::Value::to_raw(value));
        }
    };
    (items [$($doc:tt)*] $size:tt $offset:tt $width:tt [$count:tt] $name:tt
        [$field:ident $get:ident $set:ident : $ty:ty] $bits:tt) => {
        $crate::__layout_row! { constant $field $get [$ty], $offset $width [$count] $name $bits }

        $(#[doc = $doc])*
        #[doc = concat!("\n\n`", $name, "`: offset ", $offset, ", ", $count, " elements of width ", $width, ".")]
        /// `None` if `index` is past the last.
        #[inline]
        pub fn $get(&self, index: usize) -> ::core::option::Option<$ty> {
            let offset = Self::$field.element_offset(index)?;
            Some($crate::layout::Value::from_raw($crate::layout::expansion::load(&self.0, offset, $width)))
        }

        #[doc = concat!("Sets one element of [`", $name, "`](Self::", stringify!($field), ").")]
        ///
        /// # Errors
        /// If `index` is past the last; nothing is changed.
        #[inline]
        pub fn $set(&mut self, index: usize, value: $ty) -> ::core::result::Result<(), $crate::layout::OutOfRange> {
            let offset = Self::$field.element_offset(index).ok_or($crate::layout::OutOfRange)?;
            $crate::layout::expansion::store(&mut self.0, offset, $width, $crate::layout::Value::to_raw(value));
            ::core::result::Result::Ok(())
        }
    };
    (items [$($doc:tt)*] $size:tt $offset:tt $width:tt [$($count:tt)?] $name:tt
        [$field:ident $get:ident $set:ident $get_mut:ident : $ty:ty] $bits:tt) => {
        $crate::__layout_row! { constant $field $get &'static $ty, $offset $width [$($count)?] $name $bits }

        $(#[doc = $doc])*
        #[doc = concat!("\n\n`", $name, "`: offset ", $offset, ", ", $($count, " elements of ",)? "width ", $width, ".")]
        #[inline(always)]
        pub fn $get(&self) -> &$ty {
            let split: &$crate::__layout_row!(split $size $offset $ty) = $crate::layout::expansion::zerocopy::transmute_ref!(&self.0);
            $crate::layout::expansion::zerocopy::transmute_ref!(&split.part)
        }

        #[doc = concat!("Borrows [`", $name, "`](Self::", stringify!($field), ") to change it in place.")]
        #[inline(always)]
        pub fn $get_mut(&mut self) -> &mut $ty {
            let split: &mut $crate::__layout_row!(split $size $offset $ty) = $crate::layout::expansion::zerocopy::transmute_mut!(&mut self.0);
            $crate::layout::expansion::zerocopy::transmute_mut!(&mut split.part)
        }

        #[doc = concat!("Sets [`", $name, "`](Self::", stringify!($field), ").")]
        #[inline]
        pub fn $set(&mut self, value: &$ty) {
            *self.$get_mut() = *value;
        }
    };

    (split $size:tt $offset:tt $ty:ty) => {
        $crate::layout::expansion::Split<{ $offset / 8 }, { ::core::mem::size_of::<$ty>() }, { $size - $offset / 8 - ::core::mem::size_of::<$ty>() }>
    };

    (constant $field:ident $get:ident $ty:ty, $offset:tt $width:tt [$($count:tt)?] $name:tt $bits:tt) => {
        #[doc = concat!("Where `", $name, "` lies. `", stringify!($get), "` reads it.")]
        pub const $field: $crate::layout::Field<Self, $ty, { $crate::__layout_row!(mask $bits) != 0 }> =
            $crate::layout::Field::new($offset, $width, $crate::__layout_row!(count $($count)?), $crate::__layout_row!(mask $bits));
    };

    (count) => { 1 };
    (count $count:tt) => { $count };

    (mask []) => { 0u64 };
    (mask [$bit:tt]) => { (1u64 << $bit) };
    (mask [$first:tt $last:tt]) => { ((2u64 << $last) - (1u64 << $first)) };

    (info $size:tt $offset:tt $width:tt [$($count:tt)?] $name:tt $access:tt $bits:tt [$($format:ident)?]) => {
        $crate::layout::FieldInfo::new($name, $size, $offset, $width, $crate::__layout_row!(count $($count)?), $crate::__layout_row!(mask $bits))
            .with_format($crate::__layout_row!(format $access))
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
            "{}",
            concat!("the type of ", $title, ".", $name, " is not as wide as the field"),
        );
        assert!(
            $crate::layout::expansion::fits_one_load($size, $offset, $width),
            "{}",
            concat!($title, ".", $name, " cannot be read in one load"),
        );
    };
    (check $title:tt $size:tt $offset:tt $width:tt [$($count:tt)?] $name:tt
        [$field:ident $get:ident $set:ident $get_mut:ident : $ty:ty]) => {
        assert!(
            $offset % 8 == 0 && ::core::mem::size_of::<$ty>() * 8 == $width $(* $count)?,
            "{}",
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
