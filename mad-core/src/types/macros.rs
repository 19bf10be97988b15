//! The macros that declare a field's type: this crate's own, and a vendor's.

/// Lets a type of `$bits` bits be a field, given its conversions from and to an integer.
#[doc(hidden)]
#[macro_export]
macro_rules! __value {
    ($ty:ty, $bits:expr, $format:expr, |$raw:ident| $from:expr, |$this:ident| $to:expr) => {
        impl $crate::layout::expansion::Sealed for $ty {}

        impl $crate::layout::Value for $ty {
            const BITS: u32 = $bits;
            const FORMAT: $crate::layout::Format = $format;

            #[inline(always)]
            fn from_raw($raw: u128) -> Self {
                $from
            }

            #[inline(always)]
            fn to_raw(self) -> u128 {
                let $this = self;
                let bits = $to;
                bits as _
            }
        }
    };
}

/// Declares the type of a field that holds a code: a newtype with a constant for each known value.
///
/// It is open, so a value with no name survives a round trip. After the name comes the field's width.
/// The value is kept in a `u8`, or in the `u16` or `u32` that is given in brackets.
///
/// ```
/// mad_core::open_enum! {
///     /// What is plugged into a cage.
///     pub struct Cable(u16): 12 {
///         /// A passive cable.
///         COPPER = 1 "Copper",
///         /// An active one.
///         OPTICAL = 0x100 "Optical",
///     }
/// }
///
/// assert_eq!(format!("{} {}", Cable::OPTICAL, Cable::from_bits(7)), "Optical 7");
/// ```
///
/// The build fails if a value does not fit the width.
#[macro_export]
macro_rules! open_enum {
    (@one $(#[$meta:meta])* $vis:vis $name:ident [] $($rest:tt)*) => {
        $crate::open_enum! { @one $(#[$meta])* $vis $name [u8] $($rest)* }
    };
    (
        @one $(#[$meta:meta])* $vis:vis $name:ident [$word:ident] $bits:literal
        $($(#[$doc:meta])* $constant:ident = $value:literal $text:literal,)*
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        $vis struct $name($word);

        const _: () = assert!(
            $bits <= $word::BITS && $word::BITS <= 32 $(&& $value as u64 >> $bits == 0)*,
            "{}",
            concat!("a value of ", stringify!($name), " does not fit its width, or that its integer"),
        );

        #[allow(dead_code, unreachable_pub, reason = "a private type need not use every item")]
        impl $name {
            $($(#[$doc])* pub const $constant: Self = Self($value);)*

            #[doc = concat!("Takes the low ", $bits, " bits, whether or not the value has a name.")]
            #[inline(always)]
            pub const fn from_bits(bits: $word) -> Self {
                Self(bits & (u64::MAX >> (64 - $bits)) as $word)
            }

            /// The value on the wire.
            #[inline(always)]
            pub const fn bits(self) -> $word {
                self.0
            }

            /// The name of a known value.
            #[inline]
            pub const fn name(self) -> ::core::option::Option<&'static str> {
                match self.0 {
                    $($value => Some($text),)*
                    _ => None,
                }
            }
        }

        impl ::core::fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                match self.name() {
                    Some(name) => f.write_str(name),
                    None => write!(f, concat!(stringify!($name), "({})"), self.0),
                }
            }
        }

        /// Shows the name, or the number of a value that has none.
        impl ::core::fmt::Display for $name {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                match self.name() {
                    Some(name) => f.pad(name),
                    None => ::core::fmt::Display::fmt(&self.0, f),
                }
            }
        }

        $crate::__value!(
            $name,
            $bits,
            $crate::layout::Format::Named(|bits| Self::from_bits(bits as $word).name()),
            |raw| Self::from_bits(raw as $word),
            |this| this.0
        );
    };
    ($($(#[$meta:meta])* $vis:vis struct $name:ident $(($word:ident))?: $bits:literal { $($values:tt)* })*) => {
        $($crate::open_enum! { @one $(#[$meta])* $vis $name [$($word)?] $bits $($values)* })*
    };
}

/// Declares the type of a field that holds flags, which are shown by name.
///
/// After the name come the integer that keeps them, and the field's width. The flags start at the
/// lowest bit, and `_ N` skips `N` bits; together they fill the integer. A flag `hot` has `hot`,
/// `set_hot` and `with_hot`. `codes` may follow, for values that are no set of flags.
///
/// ```
/// mad_core::flags! {
///     /// What is wrong with a module.
///     pub struct Alarms(u8): 4 {
///         /// It is too hot.
///         hot "Hot",
///         _ 1,
///         /// No light comes in.
///         dark "Dark",
///         _ 5,
///     }
///     codes {
///         /// The module does not answer.
///         UNKNOWN = 15 "Unknown",
///     }
/// }
///
/// let alarms = Alarms::new().with_hot(true).with_dark(true);
/// assert_eq!(format!("{alarms}, {}", Alarms::from_bits(3)), "Hot | Dark, Hot | 0x2");
/// assert_eq!(Alarms::UNKNOWN.to_string(), "Unknown");
/// ```
///
/// The build fails if a flag lies outside the width. Other bits above the width are not written.
#[macro_export]
macro_rules! flags {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident($word:ident): $bits:literal {
            $(_ $lead:tt,)?
            $($(#[$doc:meta])* $flag:ident $text:literal, $(_ $gap:tt,)?)*
        }
        $(codes { $($(#[$code_doc:meta])* $code:ident = $value:literal $code_text:literal,)* })?
    ) => {
        $(#[$meta])*
        #[$crate::layout::expansion::bitfield($word, debug = false)]
        #[derive(PartialEq, Eq, Hash)]
        $vis struct $name {
            $(#[bits($lead)] __: $word,)?
            $($(#[$doc])* pub $flag: bool, $(#[bits($gap)] __: $word,)?)*
        }

        #[allow(dead_code, unreachable_pub, reason = "a private type need not use every item")]
        impl $name {
            $($($(#[$code_doc])* pub const $code: Self = Self::from_bits($value);)*)?

            /// The name of each flag.
            pub const NAMES: &'static $crate::layout::FlagNames = &$crate::layout::FlagNames::new(
                &const {
                    let mut next: u32 = 0 $(+ $lead)?;
                    let flags = [$({
                        assert!(next < $bits, "{}", concat!(stringify!($name), ".", $text, " lies outside the width"));
                        let mask = 1 << next;
                        next += 1 $(+ $gap)?;
                        (mask, $text)
                    }),*];
                    assert!($bits <= next, "{}", concat!(stringify!($name), " is wider than its integer"));
                    flags
                },
                &[$($(($value, $code_text)),*)?],
            );
        }

        const _: &$crate::layout::FlagNames = $name::NAMES;

        /// Shows the names of the flags that are set, or `none`.
        impl ::core::fmt::Display for $name {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Display::fmt(&Self::NAMES.display(self.into_bits().into()), f)
            }
        }

        impl ::core::fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                write!(f, concat!(stringify!($name), "({})"), self)
            }
        }

        $crate::__value!(
            $name,
            $bits,
            $crate::layout::Format::Flags(Self::NAMES),
            |raw| Self::from_bits((raw & ((1 << $bits) - 1)) as _),
            |this| this.into_bits() as u128 & ((1 << $bits) - 1)
        );
    };
}
