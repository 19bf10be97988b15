//! What `add-smi` did.

use super::page::{Page, say};
use crate::base::failure::Fallible;
use crate::base::text::{Escaped, put};
use crate::ops::add_smi::{Smi, SmiReport};

pub(crate) fn print(page: &mut Page<'_>, report: &SmiReport) -> Fallible {
    let is_json = page.style.is_json();
    if is_json {
        page.json().open("devices", '[');
    } else if report.is_empty() {
        say!(page, "No adapter needs an SMI device.\n");
    }
    let mut result: Fallible = Ok(());
    for (device, smi) in report {
        let (words, name) = match smi {
            Smi::Added(name) => ("now has the SMI device ", Some(&**name)),
            Smi::Present(name) => ("already has the SMI device ", Some(&**name)),
            Smi::Planned => ("would be given an SMI device", None),
            Smi::Failed(failure) => {
                match &mut result {
                    Ok(()) => result = Err(failure.clone()),
                    Err(first) if first.message != failure.message => {
                        put!(first.message, "\n  {}", &failure.message)
                    }
                    Err(_) => {}
                }
                continue;
            }
        };
        if is_json {
            let json = page.json();
            json.open("", '{');
            json.string("device", device);
            json.string_or_null("smi_device", name);
            json.flag("added", matches!(smi, Smi::Added(_)));
            json.close('}');
        } else {
            say!(
                page,
                "{} {}{}\n",
                Escaped(device.as_bytes()),
                words,
                name.unwrap_or_default()
            );
        }
    }
    if is_json {
        page.json().close(']');
    }
    result
}
