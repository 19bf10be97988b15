//! Building SMPs, and getting at their attributes.

use super::{
    Attribute, CLASS_VERSION, MAX_HOPS, Modifier, SmpAttribute, SmpDirectedRoute, SmpLidRouted,
};
use crate::{
    DecodeError,
    layout::copy,
    mad::{BuildError, MadHeader, Method, MgmtClass},
    notice::Notice,
    types::{Lid, Status},
};

/// What the two forms of SMP do alike, given the `blank` request of each.
macro_rules! either_form {
    ($($smp:ident),*) => {$(
        impl $smp {
            /// A Get of the attribute `A`, with M_Key 0.
            #[inline]
            pub fn get<A: SmpAttribute>(transaction_id: u64, modifier: A::Modifier) -> Self {
                Self::about::<A>(Method::GET, transaction_id, modifier)
            }

            /// A Set of `attribute`, with M_Key 0.
            #[inline]
            pub fn set<A: SmpAttribute>(transaction_id: u64, modifier: A::Modifier, attribute: &A) -> Self {
                let mut smp = Self::about::<A>(Method::SET, transaction_id, modifier);
                *A::of_mut(smp.smp_data_mut()) = *attribute;
                smp
            }

            #[inline(always)]
            fn about<A: SmpAttribute>(method: Method, transaction_id: u64, modifier: A::Modifier) -> Self {
                let mut smp = Self::blank(method, transaction_id);
                smp.set_attribute_id(A::FORM.id());
                smp.set_attribute_modifier(A::FORM.modifier(modifier.to_modifier()));
                smp
            }

            /// Replaces the data with `attribute`, as in a response. The header is left alone.
            #[inline]
            pub fn put<A: SmpAttribute>(&mut self, attribute: &A) {
                self.set_smp_data(&attribute.to_data());
            }

            /// As [`MadHeader::is_refusal`], with no need to ask the class where the status lies.
            #[inline(always)]
            fn is_refusal(&self) -> bool {
                !self.status().is_ok() && self.r()
            }

            /// The attribute that the header names. A refusal holds none, so its data is raw.
            #[inline]
            pub fn attribute(&self) -> Attribute<'_> {
                if self.is_refusal() {
                    return Attribute::Raw(self.smp_data());
                }
                Attribute::decode(self.attribute_id(), self.attribute_modifier(), self.smp_data())
            }

            /// The attribute, if the header names an `A` and this is no refusal.
            #[inline]
            pub fn attribute_as<A: SmpAttribute>(&self) -> Option<&A> {
                let is_named = A::FORM.is_named_by(self.attribute_id(), self.attribute_modifier());
                (is_named && self.mgmt_class().is_smp() && !self.is_refusal()).then(|| A::of(self.smp_data()))
            }

            /// The modifier, as the attribute `A` means it.
            ///
            /// # Errors
            /// If a bit is set that means nothing to `A`. The error's [`status`](DecodeError::status)
            /// is the one to answer with.
            #[inline]
            pub fn checked_modifier<A: SmpAttribute>(&self) -> Result<A::Modifier, DecodeError> {
                let bits = self.attribute_modifier();
                match Modifier::checked(bits & !A::FORM.mask()) {
                    Some(modifier) if A::FORM.modifier(bits) == bits => Ok(modifier),
                    _ => Err(DecodeError::Modifier(bits)),
                }
            }
        }
    )*};
}

either_form!(SmpLidRouted, SmpDirectedRoute);

impl SmpLidRouted {
    #[inline(always)]
    fn blank(method: Method, transaction_id: u64) -> Self {
        let mut smp = Self::new();
        MadHeader::of_mut(smp.as_mut_bytes()).start(
            MgmtClass::SUBN_LID_ROUTED,
            CLASS_VERSION,
            method,
            transaction_id,
        );
        smp
    }

    /// The trap that reports `notice` to the subnet manager.
    #[inline]
    pub fn trap(transaction_id: u64, notice: &Notice) -> Self {
        let mut smp = Self::about::<Notice>(Method::TRAP, transaction_id, ());
        smp.put(notice);
        smp
    }

    /// Turns a trap into the TrapRepress that stops its repeats. Set the issuer's M_Key after it.
    ///
    /// # Errors
    /// If this is not a trap; nothing is changed.
    #[inline]
    pub fn repress(&mut self) -> Result<(), BuildError> {
        if self.method() != Method::TRAP || self.r() {
            return Err(BuildError::NoResponse);
        }
        self.set_method(Method::TRAP_REPRESS);
        Ok(())
    }

    /// Turns a Get or a Set into its response. [`put`](Self::put) gives it its data.
    ///
    /// # Errors
    /// If this is not a request that gets a response; nothing is changed.
    #[inline]
    pub fn respond(&mut self, status: Status) -> Result<(), BuildError> {
        MadHeader::of_mut(self.as_mut_bytes()).respond(status)
    }
}

impl SmpDirectedRoute {
    /// A request for the local port: no hops, and directed all the way.
    #[inline(always)]
    fn blank(method: Method, transaction_id: u64) -> Self {
        let mut smp = Self::new();
        MadHeader::of_mut(smp.as_mut_bytes()).start(
            MgmtClass::SUBN_DIRECTED_ROUTE,
            CLASS_VERSION,
            method,
            transaction_id,
        );
        smp.set_dr_slid(Lid::PERMISSIVE);
        smp.set_dr_dlid(Lid::PERMISSIVE);
        smp
    }

    /// Sets the port to leave by at each hop. A new request has no hops, and so is for the local port.
    ///
    /// # Errors
    /// If there are more than 63; nothing is changed.
    #[inline]
    pub fn set_path(&mut self, ports: &[u8]) -> Result<(), BuildError> {
        if ports.len() > MAX_HOPS {
            return Err(BuildError::PathTooLong);
        }
        self.set_hop_count(ports.len() as u8);
        self.set_initial_path(&[0; MAX_HOPS + 1]);
        copy(&mut self.initial_path_mut()[1..], ports);
        Ok(())
    }

    /// The port to leave by at each hop. `None` if HopCount is over 63.
    #[inline]
    pub fn path(&self) -> Option<&[u8]> {
        self.initial_path()[1..].get(..self.hop_count().into())
    }

    /// Turns a Get or a Set into its response, and turns it round. [`put`](Self::put) gives it its data.
    ///
    /// The hop pointer and the return path are left to the port's subnet management interface.
    ///
    /// # Errors
    /// If this is not a request that gets a response; nothing is changed.
    #[inline]
    pub fn respond(&mut self, status: Status) -> Result<(), BuildError> {
        MadHeader::of_mut(self.as_mut_bytes()).respond(status)?;
        self.set_d(true);
        Ok(())
    }
}
