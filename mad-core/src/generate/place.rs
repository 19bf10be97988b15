//! Which MAD holds a layout, and where.

use super::{Choices, pick};
use crate::{
    exchange::Carriage,
    layout::{Format, Heading, LAYOUTS, Layout, LayoutInfo},
    mad::{AttributeId, MadHeader, MgmtClass, RmppHeader},
    notice::{Notice, Trap},
    perf::PmHeader,
    sa::SaHeader,
    smp::{SmpDirectedRoute, SmpLidRouted},
    types::NoticeType,
    vendor::VendorHeader,
};

/// The headers, each with a class that has it.
const HEADERS: [(&LayoutInfo, MgmtClass); 6] = [
    (MadHeader::INFO, MgmtClass::SUBN_LID_ROUTED),
    (SmpLidRouted::INFO, MgmtClass::SUBN_LID_ROUTED),
    (SmpDirectedRoute::INFO, MgmtClass::SUBN_DIRECTED_ROUTE),
    (RmppHeader::INFO, MgmtClass::SUBN_ADM),
    (SaHeader::INFO, MgmtClass::SUBN_ADM),
    (PmHeader::INFO, MgmtClass::PERF),
];

/// A layout's place in a MAD.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub(super) layout: &'static LayoutInfo,
    /// In bytes, from the start of the MAD.
    pub(super) offset: usize,
    /// The MAD's class, which for an SMP says its form.
    pub(super) class: MgmtClass,
    pub(super) heading: Heading,
    /// The MAD's attribute, which is the layout, holds it or follows it. `None` for raw data.
    pub(super) attribute: Option<&'static LayoutInfo>,
    /// The number and type of the trap, if the layout is its details.
    pub(super) trap: Option<(u16, NoticeType)>,
}

impl Placement {
    pub(super) fn of(layout: &'static LayoutInfo, choices: Choices) -> Option<Self> {
        let place = Self::attribute(layout, choices)
            .or_else(|| Self::header(layout, choices))
            .or_else(|| Self::trap_details(layout, choices))
            .or_else(|| Self::element(layout, choices))?;
        Some(Self { layout, ..place })
    }

    fn attribute(layout: &'static LayoutInfo, choices: Choices) -> Option<Self> {
        let heading = layout.heading()?;
        Some(Self {
            layout,
            offset: Carriage::of(heading.class).data_offset.into(),
            class: match heading.class {
                MgmtClass::SUBN_LID_ROUTED if choices.is_directed => MgmtClass::SUBN_DIRECTED_ROUTE,
                class => class,
            },
            heading,
            attribute: Some(layout),
            trap: None,
        })
    }

    fn header(layout: &LayoutInfo, choices: Choices) -> Option<Self> {
        if is_same(layout, VendorHeader::INFO) {
            return Some(Self::vendor_header(choices));
        }
        let &(_, class) = HEADERS.iter().find(|(header, _)| is_same(header, layout))?;
        let of_attributes = match class {
            MgmtClass::SUBN_DIRECTED_ROUTE => MgmtClass::SUBN_LID_ROUTED,
            class => class,
        };
        let attributes = LAYOUTS
            .iter()
            .filter(|attribute| attribute.class() == Some(of_attributes));
        let place = Self::attribute(pick(attributes, choices.other)?, choices)?;
        Some(Self {
            offset: 0,
            class,
            ..place
        })
    }

    /// This crate has no attribute of a vendor's class, so the data is raw.
    pub(super) fn vendor_header(choices: Choices) -> Self {
        let class = MgmtClass::from_bits(0x30 + choices.other % 32);
        Self {
            layout: VendorHeader::INFO,
            offset: 0,
            class,
            heading: Heading::new(
                class,
                AttributeId(0x10 + u16::from(choices.other / 32)),
                None,
            ),
            attribute: None,
            trap: None,
        }
    }

    fn trap_details(layout: &LayoutInfo, choices: Choices) -> Option<Self> {
        let traps = Trap::KNOWN
            .iter()
            .filter(|(.., details)| is_same(details, layout));
        let &(number, kind, _) = pick(traps, choices.other)?;
        let notice = Self::attribute(Notice::INFO, choices)?;
        Some(Self {
            offset: notice
                .offset
                .wrapping_add(Notice::DATA_DETAILS.offset() / 8),
            trap: Some((number, kind)),
            ..notice
        })
    }

    /// The first element of the first attribute that has an array of `layout`.
    fn element(layout: &LayoutInfo, choices: Choices) -> Option<Self> {
        LAYOUTS.iter().find_map(|table| {
            let row = table.rows().iter().find(
                |row| matches!(row.format(), Format::Element(element) if is_same(element, layout)),
            )?;
            let place = Self::attribute(table, choices)?;
            Some(Self {
                offset: place.offset.wrapping_add(row.offset() / 8),
                ..place
            })
        })
    }
}

/// A constant has no one address, so layouts are told apart by name and size.
pub(super) fn is_same(one: &LayoutInfo, other: &LayoutInfo) -> bool {
    (one.name(), one.size()) == (other.name(), other.size())
}
