//! Attributes that a tool chooses at run time: finding one, asking for it, and reading the reply.

use super::{LAYOUTS, LayoutInfo};
use crate::decode::{DecodeError, attribute_data, common_header};
use crate::exchange::{Carriage, Request};
use crate::mad::{BuildError, MAD_SIZE, MadHeader, Method};
use crate::route::Route;
use crate::types::Key;
use crate::vendor::VendorHeader;

impl LayoutInfo {
    /// The layout of this crate that has this name. Letter case and underscores do not count.
    ///
    /// ```
    /// use mad_core::{layout::LayoutInfo, route::Route, types::Key};
    ///
    /// let layout = LayoutInfo::named("pkeytable").unwrap();
    /// assert_eq!(layout.name(), "P_KeyTable");
    /// let request = layout.request(&Route::LOCAL, 1, Key(0))?;
    /// assert!(layout.is_carried_by(request.mad()));
    /// # Ok::<(), mad_core::mad::BuildError>(())
    /// ```
    pub fn named(name: &str) -> Option<&'static Self> {
        fn letters(name: &str) -> impl Iterator<Item = u8> {
            let letters = name.bytes().filter(|&byte| byte != b'_');
            letters.map(|byte| byte.to_ascii_lowercase())
        }
        let mut layouts = LAYOUTS.iter().copied();
        layouts.find(|layout| letters(layout.name()).eq(letters(name)))
    }

    /// A Get of this attribute, with tag 0. Only an SMP uses `key`.
    ///
    /// `selector` is the port in an attribute that has a PortSelect, as counters do, and otherwise the
    /// AttributeModifier. A Get of an SA record matches every one, so the SA refuses it if there are
    /// several: see [`Query`](crate::sa::Query).
    ///
    /// # Errors
    /// If the layout is no attribute, it is not an SMP's and the route is not a LID, or the selector
    /// is too large for a port.
    pub fn request(&self, route: &Route, selector: u32, key: Key) -> Result<Request, BuildError> {
        let heading = self.heading().ok_or(BuildError::NotAnAttribute)?;
        if heading.class.is_smp() {
            return Ok(Request::get(0, route, heading.form, selector, key));
        }
        let &Route::Lid(lid) = route else {
            return Err(BuildError::NeedsLid);
        };
        let mut mad = [0; MAD_SIZE];
        let header = MadHeader::of_mut(&mut mad);
        header.start(heading.class, heading.version, Method::GET, 0);
        header.set_attribute_id(heading.form.id());
        if let Some(port) = self.field("PortSelect") {
            let data = mad.get_mut(Carriage::of(heading.class).data_offset.into()..);
            let written = port.write(data.unwrap_or_default(), selector.into());
            written.map_err(|_| BuildError::NoRoom)?;
        } else {
            header.set_attribute_modifier(selector);
        }
        if let Some(oui) = heading.oui {
            VendorHeader::of_mut(&mut mad).set_oui(oui);
        }
        Ok(Request::new(0, lid, mad))
    }

    /// The bytes of this attribute in a MAD: [`decode_as`](crate::decode_as), at run time.
    ///
    /// # Errors
    /// As for `decode_as`. No MAD holds a layout that is no attribute.
    pub fn data<'a>(&self, mad: &'a [u8]) -> Result<&'a [u8], DecodeError> {
        match self.heading() {
            Some(heading) => attribute_data(mad, &heading, self.size()),
            None => Err(DecodeError::Attribute(common_header(mad)?.attribute_id())),
        }
    }
}
