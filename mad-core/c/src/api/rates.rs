//! Speeds and widths, as bits that can be joined into sets.

use mad_core::port::{Speed, Width};

/// 2.5 Gb/s a lane.
pub const MADC_SPEED_SDR: u16 = 0x001;
/// 5 Gb/s a lane.
pub const MADC_SPEED_DDR: u16 = 0x002;
/// 10 Gb/s a lane.
pub const MADC_SPEED_QDR: u16 = 0x004;
/// 10 Gb/s a lane, in Mellanox's encoding.
pub const MADC_SPEED_FDR10: u16 = 0x008;
/// 14 Gb/s a lane.
pub const MADC_SPEED_FDR: u16 = 0x010;
/// 25 Gb/s a lane.
pub const MADC_SPEED_EDR: u16 = 0x020;
/// 50 Gb/s a lane.
pub const MADC_SPEED_HDR: u16 = 0x040;
/// 100 Gb/s a lane.
pub const MADC_SPEED_NDR: u16 = 0x080;
/// 200 Gb/s a lane.
pub const MADC_SPEED_XDR: u16 = 0x100;

/// 1 lane.
pub const MADC_WIDTH_1X: u16 = 0x01;
/// 2 lanes.
pub const MADC_WIDTH_2X: u16 = 0x02;
/// 4 lanes.
pub const MADC_WIDTH_4X: u16 = 0x04;
/// 8 lanes.
pub const MADC_WIDTH_8X: u16 = 0x08;
/// 12 lanes.
pub const MADC_WIDTH_12X: u16 = 0x10;

/// As a ceiling, the highest speed or width that the port supports.
pub const MADC_HIGHEST: u16 = 0xffff;

pub(super) const SPEEDS: &[(u16, Speed)] = &[
    (MADC_SPEED_SDR, Speed::Sdr),
    (MADC_SPEED_DDR, Speed::Ddr),
    (MADC_SPEED_QDR, Speed::Qdr),
    (MADC_SPEED_FDR10, Speed::Fdr10),
    (MADC_SPEED_FDR, Speed::Fdr),
    (MADC_SPEED_EDR, Speed::Edr),
    (MADC_SPEED_HDR, Speed::Hdr),
    (MADC_SPEED_NDR, Speed::Ndr),
    (MADC_SPEED_XDR, Speed::Xdr),
];

pub(super) const WIDTHS: &[(u16, Width)] = &[
    (MADC_WIDTH_1X, Width::X1),
    (MADC_WIDTH_2X, Width::X2),
    (MADC_WIDTH_4X, Width::X4),
    (MADC_WIDTH_8X, Width::X8),
    (MADC_WIDTH_12X, Width::X12),
];
