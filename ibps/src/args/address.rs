//! The words that say which ports are meant.

use mad_core::route::Path;
use mad_core::types::{Guid, Lid};

use super::lists::{self, Names};
use super::operands::Operands;
use super::operations::operation;
use super::scan::Opt;
use super::secrets;
use super::words::{self, bad, is};
use crate::base::built;
use crate::base::failure::{Fallible, fail};
use crate::base::text::{Escaped, Text};

#[derive(Clone)]
pub(crate) enum NodeSpec {
    /// Every local adapter.
    All,
    /// A local device or, if no ports are given, an IPoIB interface.
    Local(Text),
    /// Several of those, each with its own ports.
    Locals(Vec<(Text, Ports)>),
    Lid(Lid),
    Path(Path),
    Guid(Guid),
    /// Every node that has one of the names.
    Name(Names),
}

#[derive(Clone)]
pub(crate) enum Ports {
    One(u8),
    /// In rising order.
    List(Vec<u8>),
    /// All but a switch's port 0.
    All,
    /// None were given.
    Unsaid,
}

#[derive(Clone)]
pub(crate) struct Address {
    pub(crate) node: NodeSpec,
    pub(crate) ports: Ports,
    /// Whether the other end of each cable is meant.
    pub(crate) peer: bool,
}

impl Address {
    pub(super) const ALL: Self = Self {
        node: NodeSpec::All,
        ports: Ports::Unsaid,
        peer: false,
    };

    /// Whether the words mean one port on any host. The shape of the output depends on this alone.
    pub(crate) fn is_single(&self) -> bool {
        matches!(self.ports, Ports::One(_)) && !matches!(self.node, NodeSpec::Name(_))
    }

    /// Whether it names local ports by the host's own names for them.
    pub(crate) fn is_local(&self) -> bool {
        matches!(
            self.node,
            NodeSpec::All | NodeSpec::Local(_) | NodeSpec::Locals(_)
        ) && !self.peer
    }
}

/// Reads a target. `kind` is the last of `-L`, `-D` and `-G`, and `name` the value of `-N`.
pub(super) fn parse(
    kind: Option<Opt>,
    name: Option<Vec<u8>>,
    operands: &mut Operands,
) -> Fallible<Address> {
    let (node, ports) = match name {
        Some(name) => {
            built::require(built::WALK, "names")?;
            if secrets::holds_key(&name) {
                return Err(bad("name", &name, "a key is a word of its own, after -y"));
            }
            let is_ports = |word: &[u8]| !is_verb(word);
            let ports = match operands.peek().is_some_and(is_ports) {
                true => ports(&operands.take().unwrap_or_default())?,
                false => Ports::Unsaid,
            };
            (NodeSpec::Name(lists::names(&name)?), ports)
        }
        None => {
            let first = operands.take().unwrap_or_default();
            match kind {
                None => local(&first, operands)?,
                Some(_) => None,
            }
            .map_or_else(|| remote(kind, &first, operands), Ok)?
        }
    };
    let peer = operands.take_if("peer");
    if peer {
        built::require(built::WALK, "peer")?;
    }
    Ok(Address { node, ports, peer })
}

/// Whether a word can follow a target.
fn is_verb(word: &[u8]) -> bool {
    operation(word).is_some()
        || ["peer", "check", "counters", "add-smi"]
            .iter()
            .any(|verb| is(word, verb))
}

/// `all`, `DEV`, an interface, `DEV/PORTS` or `DEV:PORTS`, if the word is one of those.
fn local(word: &[u8], operands: &Operands) -> Fallible<Option<(NodeSpec, Ports)>> {
    let word = word.trim_ascii();
    let is_name = words::guid(word).is_none() && word.first().is_some_and(u8::is_ascii_alphabetic);
    if is_name && lists::is_local_list(word) && !secrets::holds_key(word) {
        return Ok(Some((
            NodeSpec::Locals(lists::local_list(word)?),
            Ports::Unsaid,
        )));
    }
    let separator = word
        .iter()
        .rposition(|&byte| byte == b'/' || (is_name && byte == b':'));
    if let Some((device, [_, numbers @ ..])) = separator.and_then(|at| word.split_at_checked(at)) {
        let ports = ports(numbers)?;
        return Ok(Some((NodeSpec::Local(words::device_name(device)?), ports)));
    }
    if !is_name {
        return Ok(None);
    }
    if is_verb(word) {
        fail!(
            Usage,
            "name a port first, as in mlx5_0/1 {}, or all {}; ibps list shows them",
            Escaped(word),
            Escaped(word)
        );
    }
    if ["status", "show", "info", "state"]
        .iter()
        .any(|guess| is(word, guess))
    {
        return Err(bad(
            "command",
            word,
            "use list, check or a port such as mlx5_0/1",
        ));
    }
    let node = match is(word, "all") {
        true => NodeSpec::All,
        false => NodeSpec::Local(words::device_name(word)?),
    };
    match operands.peek() {
        Some([b'0'..=b'9', ..]) => Err(bad(
            "target",
            word,
            "a local port is written as in mlx5_0/1, and a node as -N NAME",
        )),
        _ => Ok(Some((node, Ports::Unsaid))),
    }
}

/// `DEST PORTS`.
fn remote(
    kind: Option<Opt>,
    destination: &[u8],
    operands: &mut Operands,
) -> Fallible<(NodeSpec, Ports)> {
    let node = node(kind, destination)?;
    match operands.take() {
        Some(word) if !is_verb(&word) => Ok((node, ports(&word)?)),
        _ => fail!(
            Usage,
            "the port number is missing after '{}'",
            Escaped(destination)
        ),
    }
}

pub(super) fn node(kind: Option<Opt>, word: &[u8]) -> Fallible<NodeSpec> {
    match kind {
        Some(Opt::Direct) => words::path(word).map(NodeSpec::Path),
        Some(Opt::Guid) => words::guid(word)
            .map(NodeSpec::Guid)
            .ok_or_else(|| bad("GUID", word, "write it as in 0x0002c90300a00031")),
        _ => lid(word).map(NodeSpec::Lid),
    }
}

pub(super) fn ports(word: &[u8]) -> Fallible<Ports> {
    let is_all = is(word, "all");
    if !is_all && !word.iter().any(|byte| matches!(byte, b',' | b'-')) {
        return words::port(word).map(Ports::One);
    }
    built::require(built::LISTS, "lists of ports")?;
    match is_all {
        true => Ok(Ports::All),
        false => words::port_list(word).map(Ports::List),
    }
}

fn lid(word: &[u8]) -> Fallible<Lid> {
    // Sixteen digits are a GUID, however small their value.
    let looks_like_guid =
        words::guid(word).is_some_and(|guid| guid.0 > 0xffff_ffff || word.len() >= 16);
    let advice = match words::number("LID", word, 1, 0xbfff) {
        _ if looks_like_guid => "a GUID needs -G",
        Ok(lid) => return Ok(Lid(lid as u16)),
        _ if words::path(word).is_ok() => "a path needs -D",
        Err(failure) => return Err(failure),
    };
    Err(bad("LID", word, advice))
}
