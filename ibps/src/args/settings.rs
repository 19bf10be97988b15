//! What the options say, whatever the command.

use std::rc::Rc;

use mad_core::types::{Key, Lid};

use super::Baseline;
use crate::base::built;
use crate::base::name_map::NameMap;
use crate::base::text::{Escaped, Text, text};

/// The local ports that may be used: `-C` and `-P`.
#[derive(Clone, Default)]
pub(crate) struct Via {
    pub(crate) device: Option<Text>,
    pub(crate) port: Option<u8>,
    /// Whether the configuration file gave the device, and so the user may not have it in mind.
    pub(crate) is_device_configured: bool,
}

impl Via {
    /// Any port of this device.
    pub(crate) fn device(name: &str) -> Self {
        Self {
            device: Some(Text::of(name)),
            ..Self::default()
        }
    }

    /// Says so if the configuration file keeps a verdict from covering the other local ports.
    pub(crate) fn narrowing(&self) -> Option<Text> {
        let device = self.device.as_ref().filter(|_| self.is_device_configured)?;
        Some(text!(
            "only {} is used, as the configuration's CA= says",
            Escaped(device.as_bytes())
        ))
    }
}

/// How to talk to the fabric.
pub(crate) struct Settings {
    pub(crate) via: Via,
    /// What the default configuration file alone allows, and so a later command with no options.
    pub(crate) configured_via: Via,
    pub(crate) key: Option<Key>,
    /// Whether a suggested command would need `-y` too.
    pub(crate) key_is_typed: bool,
    pub(crate) sa_lid: Option<Lid>,
    /// `ibportstate -Y`: the place in the local P_Key table of the key for the subnet administrator.
    pub(crate) pkey_index: Option<u16>,
    pub(crate) timeout_ms: u32,
    /// The most requests in flight through one local port, and at one node.
    pub(crate) window: u8,
    pub(crate) node_window: u8,
    /// Whether to ask for Mellanox's ExtendedPortInfo unprompted.
    pub(crate) vendor_attribute: bool,
    pub(crate) names: NameMap,
    /// Only for a command that goes by it.
    pub(crate) baseline: Option<Rc<Baseline>>,
    /// Why the default baseline was left out of a command that must not fail for it.
    pub(crate) baseline_fault: Option<Text>,
}

/// How to show the result.
#[derive(Clone, Copy)]
pub(crate) struct Style {
    pub(super) json: bool,
    pub(crate) show_keys: bool,
    pub(crate) show_errors: bool,
    /// Whether to show what is otherwise counted, or said only in words.
    pub(crate) is_verbose: bool,
    pub(crate) trace_level: u8,
}

impl Style {
    pub(crate) const PLAIN: Self = Self {
        json: false,
        show_keys: false,
        show_errors: false,
        is_verbose: false,
        trace_level: 0,
    };

    #[inline(always)] // So that a build without JSON drops every writer.
    pub(crate) fn is_json(self) -> bool {
        built::JSON && self.json
    }
}
