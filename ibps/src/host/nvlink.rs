//! The functions that manage NVLink on an HGX B200 or B300.
//!
//! They are four ports of a ConnectX-7, InfiniBand and always Active, on a private subnet.

use umad_sys::Errno;

use super::chip::CONNECTX_7;
use super::{Host, PciAddress};
use crate::base::text::c_string;

/// The `board_id` of a B200's, and of a B300's.
const BOARDS: [&[u8]; 2] = [b"MT_0000001121", b"NVD0000000079"];

/// NVIDIA's mark in the vital product data (VPD). Only some functions of the slot may carry it.
const MARK: &[u8] = b"SMDL=SW_MNG";

/// The most that PCI allows.
const LONGEST_VPD: usize = 32 << 10;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NvLink {
    No,
    /// It looks like one, and only root can read the mark.
    Perhaps,
    Yes,
}

impl Host<'_> {
    /// Which of these devices, all physical functions, manage NVLink.
    pub(super) fn find_nvlink(&mut self, devices: &[u32]) -> Vec<(u32, NvLink)> {
        let mut found = Vec::new();
        let mut unsettled: Vec<(u32, Option<PciAddress>)> = Vec::new();
        for &device in devices {
            if self.chip(device) != Some(CONNECTX_7) {
                continue;
            }
            match self.device_file(device, "board_id") {
                Some(board) if BOARDS.contains(&board) => found.push((device, NvLink::Yes)),
                _ => unsettled.push((device, self.pci_address(device))),
            }
        }
        while let Some((first, address)) = unsettled.pop() {
            let slot = address.as_ref().map(|address| address.parts().0);
            let is_beside = |other: &mut (u32, Option<PciAddress>)| {
                slot.is_some() && other.1.as_ref().map(|other| other.parts().0) == slot
            };
            let mut functions = vec![first];
            functions.extend(unsettled.extract_if(.., is_beside).map(|other| other.0));
            // The VPD can be slow to read, and a card for cables has at most two ports.
            if slot.is_some() && functions.len() <= 2 {
                continue;
            }
            let marks = functions.iter().map(|&device| self.mark(device));
            let mark = marks
                .max()
                .filter(|&mark| mark == NvLink::Yes || slot.is_some());
            found.extend(functions.iter().filter_map(|&device| Some((device, mark?))));
        }
        found
    }

    fn mark(&mut self, device: u32) -> NvLink {
        let (path, mut data) = (self.function_path(device, "vpd\0"), Vec::new());
        let read = self
            .system
            .read_file(c_string(path.as_bytes()), &mut |piece| {
                data.extend_from_slice(piece);
                data.len() < LONGEST_VPD
            });
        match read {
            _ if data.windows(MARK.len()).any(|window| window == MARK) => NvLink::Yes,
            Err(Errno::EACCES | Errno::EPERM) => NvLink::Perhaps,
            _ => NvLink::No,
        }
    }
}
