//! `ibstatus`: the sysfs files of local ports, as they are.

use crate::base::failure::{Fallible, fail};
use crate::base::text::{Escaped, Text, split_once};
use crate::ops::sheets::{Files, Sheet};
use crate::render::page::{Page, say};

/// Each line's label with its tabs, its file, and what stands in for a file that cannot be read.
const ROWS: [(&str, &str, &str); 7] = [
    ("default gid:\t", "gids/0", "unknown"),
    ("base lid:\t", "lid", "unknown"),
    ("sm lid:\t\t", "sm_lid", "unknown"),
    ("state:\t\t", "state", "unknown"),
    ("phys state:\t", "phys_state", "unknown"),
    ("rate:\t\t", "rate", "unknown"),
    ("link_layer:\t", "link_layer", "IB"),
];

/// Each operand is `DEV` or `DEV:PORT`. With none, every device is printed.
pub(crate) fn print(page: &mut Page<'_>, sheets: &[Sheet], operands: &[&[u8]]) -> Fallible {
    if operands.is_empty() {
        // The original's pattern stays as it is if nothing matches it.
        let all = sheets.iter().map(|sheet| sheet.name.as_bytes());
        return all
            .chain(sheets.is_empty().then_some(&b"*"[..]))
            .try_for_each(|name| print_device(page, sheets, name, None));
    }
    for operand in operands {
        let name = split_once(operand, b':').map_or(*operand, |(name, _)| name);
        let port = operand
            .rsplit(|&byte| byte == b':')
            .next()
            .filter(|&port| port != name && port != b"+");
        print_device(page, sheets, name, port)?;
    }
    Ok(())
}

fn print_device(
    page: &mut Page<'_>,
    sheets: &[Sheet],
    name: &[u8],
    wanted: Option<&[u8]>,
) -> Fallible {
    let shown = Escaped(name);
    let Some(sheet) = sheets.iter().find(|sheet| sheet.name.as_bytes() == name) else {
        fail!(
            NotFound,
            "device '{}': sys files not found (/sys/class/infiniband/{}/ports)",
            shown,
            shown
        );
    };
    let mut unseen = wanted.filter(|port| !port.is_empty());
    for (number, files) in &sheet.ports {
        let number = Text::of(*number);
        if wanted.is_none_or(|port| port == number.as_bytes()) {
            unseen = None;
            print_port(page, shown, number.as_bytes(), files);
        }
    }
    // The original does not check that a port exists.
    if let Some(port) = unseen {
        print_port(page, shown, port, &Files::default());
    }
    Ok(())
}

fn print_port(page: &mut Page<'_>, device: Escaped<'_>, number: &[u8], files: &Files) {
    say!(
        page,
        "Infiniband device '{}' port {} status:\n",
        device,
        Escaped(number)
    );
    for (label, file, otherwise) in ROWS {
        let value = files.get(file).unwrap_or(otherwise.as_bytes());
        say!(
            page,
            "\t{}{}{}\n",
            label,
            if value.is_empty() { "" } else { " " },
            Escaped(value)
        );
    }
    say!(page, "\n");
}
