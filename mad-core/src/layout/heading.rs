//! Which MADs carry a layout, and the part of `layout!` that declares it.

use super::LayoutInfo;
use crate::{
    DecodeError,
    exchange::Carriage,
    mad::{AttributeId, MAD_SIZE, MgmtClass},
    sa::{self, id::CLASS_PORT_INFO},
    smp::{Form, Modifier, SmpAttribute},
    types::Uint,
    vendor::{VendorAttribute, VendorHeader},
};

/// What a MAD's header holds when its data is a certain attribute.
#[derive(Clone, Copy, Debug)]
pub struct Heading {
    pub(crate) class: MgmtClass,
    pub(crate) version: u8,
    pub(crate) form: Form,
    /// The bits of the modifier that may be set, beside those of the form.
    pub(crate) modifier_mask: u32,
    pub(crate) oui: Option<Uint<24>>,
}

impl Heading {
    /// An attribute that takes any modifier.
    pub const fn new(class: MgmtClass, id: AttributeId, oui: Option<Uint<24>>) -> Self {
        Self {
            class,
            version: match class {
                MgmtClass::SUBN_ADM => sa::CLASS_VERSION,
                _ => 1,
            },
            form: Form::only(id),
            modifier_mask: u32::MAX,
            oui,
        }
    }

    /// An attribute of subnet management.
    pub const fn smp<A: SmpAttribute>() -> Self {
        Self {
            modifier_mask: A::Modifier::MASK & !A::FORM.mask(),
            form: A::FORM,
            ..Self::new(MgmtClass::SUBN_LID_ROUTED, A::FORM.id(), None)
        }
    }

    /// An attribute of a class that this crate does not know.
    pub const fn vendor<A: VendorAttribute>() -> Self {
        Self {
            version: A::CLASS_VERSION,
            modifier_mask: A::Modifier::MASK,
            ..Self::new(A::CLASS, A::ID, A::OUI)
        }
    }

    /// Checks that the headers at the start of `bytes` name this attribute.
    #[inline]
    pub(crate) fn check(&self, bytes: &[u8]) -> Result<(), DecodeError> {
        let too_short = DecodeError::too_short(bytes, VendorHeader::SIZE);
        let header = VendorHeader::view(bytes.first_chunk().ok_or(too_short)?);
        let (class, id) = (header.mgmt_class(), header.attribute_id());
        let is_our_class = match (self.class, self.form.id()) {
            (MgmtClass::SUBN_LID_ROUTED, _) => class.is_smp(),
            // Every other class has the SA's ClassPortInfo, by the same id.
            (MgmtClass::SUBN_ADM, CLASS_PORT_INFO) => !class.is_smp(),
            (ours, _) => class == ours && self.oui.is_none_or(|oui| oui == header.oui()),
        };
        if !is_our_class {
            return Err(DecodeError::Class(class));
        }
        match self.form.is_named_by(id, header.attribute_modifier()) {
            true => Ok(()),
            false => Err(DecodeError::Attribute(id)),
        }
    }

    /// The most bytes that an attribute of `class` can have in one MAD.
    pub const fn room(class: MgmtClass) -> usize {
        match Carriage::of(class) {
            Carriage { queue_pair: 0, .. } => crate::smp::DATA_SIZE,
            Carriage { data_offset, .. } => MAD_SIZE - data_offset as usize,
        }
    }
}

impl LayoutInfo {
    /// The management class of an attribute. `None` for a header, a trap's details or an array's element.
    ///
    /// For subnet management it is [`MgmtClass::SUBN_LID_ROUTED`], which stands for both forms of SMP.
    #[inline(always)]
    pub const fn class(&self) -> Option<MgmtClass> {
        match self.heading() {
            Some(heading) => Some(heading.class),
            None => None,
        }
    }

    /// The id of an attribute within its [`class`](Self::class).
    #[inline(always)]
    pub const fn attribute_id(&self) -> Option<AttributeId> {
        match self.heading() {
            Some(heading) => Some(heading.form.id()),
            None => None,
        }
    }

    /// Whether the header of `mad` names this attribute: by its class and id, and where they matter, by
    /// its modifier and OUI. The method and the status are not looked at.
    #[inline(always)]
    pub fn is_carried_by(&self, mad: &[u8; MAD_SIZE]) -> bool {
        self.heading()
            .is_some_and(|heading| heading.check(mad).is_ok())
    }
}

/// What the heading in a layout's first line adds: `info` for its descriptor, and `impls` for its traits.
#[doc(hidden)]
#[macro_export]
macro_rules! __layout_heading {
    (info $(element $word:tt)?) => { None };
    (info smp $details:tt) => { Some($crate::layout::expansion::Heading::smp::<Self>()) };
    (info sa($id:expr)) => { Some($crate::layout::expansion::Heading::new($crate::mad::MgmtClass::SUBN_ADM, $id, None)) };
    (info perf($id:expr)) => { Some($crate::layout::expansion::Heading::new($crate::mad::MgmtClass::PERF, $id, None)) };
    (info vendor $details:tt) => { Some($crate::layout::expansion::Heading::vendor::<Self>()) };

    (impls $layout:ident $title:tt smp($id:expr, $modifier:ty $(, if $mask:literal is $form:literal)?)) => {
        $crate::__layout_heading!(fits $layout $title $crate::mad::MgmtClass::SUBN_LID_ROUTED);
        $(const _: () = assert!(
            $form as u32 & !($mask as u32) == 0,
            "{}",
            concat!("the form of ", $title, " has a bit outside its mask"),
        );)?

        impl $crate::smp::SmpAttribute for $layout {
            $crate::__layout_heading!(id $id $(, $mask, $form)?);
            type Modifier = $modifier;

            $crate::__prefix_views!($layout, $crate::smp::DATA_SIZE);
        }
    };
    (impls $layout:ident $title:tt sa($id:expr)) => {
        $crate::__layout_heading!(fits $layout $title $crate::mad::MgmtClass::SUBN_ADM);

        impl $crate::sa::SaAttribute for $layout {
            const ID: $crate::mad::AttributeId = $id;

            $crate::__prefix_views!($layout, $crate::sa::DATA_SIZE);
        }
    };
    (impls $layout:ident $title:tt perf($id:expr)) => {
        $crate::__layout_heading!(fits $layout $title $crate::mad::MgmtClass::PERF);
    };
    (impls $layout:ident $title:tt vendor(
        $class:expr, $id:expr $(, oui $oui:expr)? $(, version $version:expr)? $(, modifier $modifier:ty)?
    )) => {
        $crate::__layout_heading!(fits $layout $title $crate::mad::MgmtClass::from_bits($class));

        impl $crate::vendor::VendorAttribute for $layout {
            const CLASS: $crate::mad::MgmtClass = $crate::mad::MgmtClass::from_bits($class);
            const ID: $crate::mad::AttributeId = $id;
            $(const OUI: ::core::option::Option<$crate::types::Uint<24>> = $crate::types::Uint::new($oui);)?
            $(const CLASS_VERSION: u8 = $version;)?
            type Modifier = $crate::__layout_heading!(modifier $($modifier)?);
        }

        const _: () = {
            let class = <$layout as $crate::vendor::VendorAttribute>::CLASS;
            assert!(
                !class.is_smp() && !matches!(class, $crate::mad::MgmtClass::SUBN_ADM | $crate::mad::MgmtClass::PERF),
                "{}",
                concat!("the class of ", $title, " is declared with smp, sa or perf"),
            );
            assert!(
                class.has_oui() == <$layout as $crate::vendor::VendorAttribute>::OUI.is_some(),
                "{}",
                concat!($title, " needs an OUI of 24 bits if its class is 0x30 to 0x4F, and otherwise none"),
            );
        };
    };
    (impls $layout:ident $title:tt element($word:ty)) => {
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

    (modifier) => { u32 };
    (modifier $modifier:ty) => { $modifier };

    (id $id:expr) => {
        type Id = $crate::mad::AttributeId;
        const ID: Self::Id = $id;
        const FORM: $crate::smp::Form = $crate::smp::Form::only($id);
    };
    (id $id:expr, $mask:literal, $form:literal) => {
        type Id = $crate::smp::Form;
        const ID: Self::Id = $crate::smp::Form::new($id, $mask, $form);
        const FORM: $crate::smp::Form = <Self as $crate::smp::SmpAttribute>::ID;
    };

    (fits $layout:ident $title:tt $class:expr) => {
        const _: () = assert!(
            $layout::SIZE <= $crate::layout::expansion::Heading::room($class),
            "{}",
            concat!($title, " does not fit one MAD of its class"),
        );
    };
}
