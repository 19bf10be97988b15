//! What the recorded hosts are plugged into. Names, GUIDs and the layout are invented.

use crate::model::wire::port_info::{CAPABILITY_MASK, CAPABILITY_MASK2};
use crate::model::{Device, Fabric, Host, NodeId, Planes, PortId, Speed, Width};

/// The capability mask of a recent adapter's port that can send SMPs.
const ADAPTER_MASK: u64 = 0xa751_e848;

/// A host and its fabrics, while they are put together.
pub(super) struct Site {
    pub(super) host: Host,
    heads: Vec<PortId>,
}

impl Site {
    pub(super) fn new() -> Self {
        Self {
            host: Host::new(Fabric::new()),
            heads: Vec::new(),
        }
    }

    /// Node N has the GUID 0x0002c90300d00000 + 0x10 N.
    pub(super) fn next_guid(&self) -> u64 {
        0x0002_c903_00d0_0000 + 0x10 * self.host.fabric.nodes().count() as u64
    }

    /// An adapter with one port. A ConnectX-7 has the recorded masks, which lack DDR and QDR.
    pub(super) fn adapter(&mut self, name: &str, top: Speed) -> NodeId {
        let guid = self.next_guid();
        let node = self.host.fabric.add_adapter(name, guid, 1, top);
        let port = &mut self.host.fabric[node.port(1)];
        port.set(CAPABILITY_MASK, ADAPTER_MASK);
        if top == Speed::Ndr {
            port.support_speeds(Speed::Ndr.and_below() & !Speed::Fdr10.and_below() | 1);
            port.set(CAPABILITY_MASK2, 0x432);
        }
        self.host.fabric[node].quirks.disabled_without_cable = true;
        node
    }

    /// A ConnectX-8: four planes of one lane each.
    pub(super) fn connectx8(&mut self, name: &str) -> NodeId {
        let (guid, fabric) = (self.next_guid(), &mut self.host.fabric);
        let node = fabric.add_multi_plane(name, guid, 4, Planes::Independent);
        fabric[node].quirks.no_smps_by_lid = true;
        for plane in 1..=4 {
            fabric[node.port(plane)].set(CAPABILITY_MASK, 0xa750_e848);
        }
        node
    }

    /// A switch. A Quantum-2 has the recorded masks, and its aggregation node at port 65.
    pub(super) fn switch(&mut self, name: &str, top: Speed) -> NodeId {
        let (guid, count) = (self.next_guid(), if top == Speed::Ndr { 65 } else { 16 });
        let node = self.host.fabric.add_switch(name, guid, count, top);
        if top != Speed::Ndr {
            return node;
        }
        let all = Speed::Ndr.and_below() & !Speed::Fdr10.bit();
        let fabric = &mut self.host.fabric;
        fabric[node].quirks.blank_port_0 = !name.starts_with("MF0;");
        fabric[node.port(0)].set(CAPABILITY_MASK2, 0x43b);
        for number in 1..=64 {
            fabric[node.port(number)].support_speeds(all & !Speed::Ddr.bit());
        }
        let name = "Mellanox Technologies Aggregation Node";
        let aggregator = fabric.add_adapter(name, guid + 0x10, 1, top);
        for end in [node.port(65), aggregator.port(1)] {
            fabric[end].support_speeds(all & !Speed::Fdr.bit());
            fabric[end].support_widths(Width::X1.bit() | Width::X4.bit());
        }
        fabric.connect(node.port(65), aggregator.port(1));
        node
    }

    /// Cables a port to a switch's lowest free port.
    pub(super) fn plug(&mut self, port: PortId, switch: NodeId) {
        let fabric = &mut self.host.fabric;
        let mut ports = (1..).map(|number| switch.port(number));
        let free = ports.find(|&free| fabric[free].peer().is_none());
        fabric.connect(port, free.expect("a free port"));
    }

    /// A subnet of one switch, `leaf`, with a subnet manager on `head` at its port 1.
    pub(super) fn subnet(&mut self, leaf: &str, head: &str, top: Speed) -> NodeId {
        let (switch, head) = (self.switch(leaf, top), self.adapter(head, top));
        self.plug(head.port(1), switch);
        self.manage_from(head.port(1));
        switch
    }

    pub(super) fn manage_from(&mut self, port: PortId) {
        self.heads.push(port);
    }

    /// Makes a node the host's next `mlx5_N`, under `ibN`.
    pub(super) fn attach(&mut self, node: NodeId) -> &mut Device {
        let index = self.host.devices.len();
        let name = format!("mlx5_{index}");
        self.host.fabric[node].description = format!("gpu01 {name}").into();
        self.host.add_interface(&format!("ib{index}"), &name, 1);
        match self.host.fabric[node].planes {
            Some(_) => self.host.attach_without_smi(&name, node),
            None => self.host.attach(&name, node),
        }
    }

    /// Adds a local adapter that is cabled to a switch.
    pub(super) fn rail(&mut self, switch: NodeId, top: Speed) -> &mut Device {
        let node = self.adapter("", top);
        self.plug(node.port(1), switch);
        self.attach(node)
    }

    /// Adds an adapter of another host.
    pub(super) fn neighbour(&mut self, name: &str, switch: NodeId, top: Speed) {
        let node = self.adapter(name, top);
        self.plug(node.port(1), switch);
    }

    /// Starts the subnet managers.
    pub(super) fn finish(mut self) -> Host {
        for head in self.heads {
            self.host.fabric.start_manager(head);
        }
        self.host.fabric.settle();
        self.host
    }
}
