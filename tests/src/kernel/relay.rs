//! The adapters' side of the guest's driver: their packets go to the model, in real time.

use std::collections::BTreeMap;

use super::frame::{self, Frame};
use crate::model::wire::{self, header};
use crate::model::{Fate, Host, Smi};

/// Answers a packet for QP1 with any number of packets, in place of the model's SA.
pub type Administrator = Box<dyn FnMut(&[u8; 256]) -> Vec<[u8; 256]>>;

#[derive(Default)]
pub(super) struct Relay {
    pub(super) administrator: Option<Administrator>,
    /// Whether the host's devices are held back from the guest.
    pub(super) unplugged: bool,
    /// What the guest was last told of each port, for each adapter that it has.
    known: BTreeMap<usize, Vec<Frame>>,
    /// Replies on their way, with the model's time at which each arrives.
    replies: Vec<(u64, Frame)>,
}

impl Relay {
    /// Acts on a packet that the guest has sent.
    pub(super) fn transmit(&mut self, host: &mut Host, request: Frame) {
        let device = &host.devices[usize::from(request.adapter)];
        let from = device.node.port(request.port);
        let smi = if request.is_plane {
            Smi::Works
        } else {
            device.ports[usize::from(request.port) - 1].smi
        };
        let now_ms = host.fabric.now_ms();
        let mut answer = |delay_ms, detail, lid, body| {
            let reply = Frame {
                detail,
                lid,
                body,
                ..request.clone()
            };
            self.replies.push((now_ms + delay_ms, reply));
        };
        let queue = request.detail;
        match (request.kind, smi, &mut self.administrator) {
            // The kernel is reading a counter for sysfs.
            (frame::LOCAL, ..) if request.body[1] == wire::CLASS_PERFORMANCE => {
                let mut mad = request.body;
                match host.fabric.serve_counters(from, wire::PERMISSIVE, &mut mad) {
                    Ok(status) => {
                        header::STATUS.set(&mut mad, status.into());
                        answer(0, frame::REPLIED, 0, mad);
                    }
                    Err(_) => answer(0, frame::FAILED, 0, mad),
                }
            }
            (frame::LOCAL, Smi::Refused, _) => answer(0, frame::FAILED, 0, request.body),
            (frame::LOCAL, Smi::NeverAnswers, _) => answer(0, frame::CONSUMED, 0, request.body),
            (frame::LOCAL, ..) => {
                let delay_ms = if let Smi::Slow(ms) = smi { ms } else { 0 };
                match host.fabric.exchange(from, wire::PERMISSIVE, &request.body) {
                    Ok(reply) => answer(delay_ms, frame::REPLIED, 0, reply.mad),
                    // As qib does.
                    Err(Fate::WrongKey) => answer(delay_ms, frame::FAILED, 0, request.body),
                    Err(_) => answer(delay_ms, frame::CONSUMED, 0, request.body),
                }
            }
            (_, Smi::Refused, _) if queue == 0 => {}
            (_, _, Some(administrator)) if queue == 1 => {
                for mad in administrator(&request.body) {
                    answer(0, queue, request.lid, mad);
                }
            }
            _ => {
                let p_key = host.fabric[from]
                    .p_keys
                    .get(usize::from(request.p_key_index));
                let p_key = p_key.copied().unwrap_or(0);
                if let Ok(reply) = host
                    .fabric
                    .exchange_in(p_key, from, request.lid, &request.body)
                {
                    answer(reply.delay_ms, queue, reply.source_lid, reply.mad);
                }
            }
        }
    }

    /// What the guest has yet to be told: changes to its adapters, and then replies that are due.
    pub(super) fn news(&mut self, host: &Host) -> Vec<Frame> {
        let (fabric, now_ms) = (&host.fabric, host.fabric.now_ms());
        let mut news = Vec::new();
        for (index, device) in host.devices.iter().enumerate() {
            if self.unplugged || !host.is_present(device) {
                if self.known.remove(&index).is_some() {
                    news.push(Frame::new(frame::REMOVE, index, &[]));
                }
                continue;
            }
            let ports = Frame::ports(index, host);
            let known = self.known.insert(index, ports.clone());
            let is_news = |port: &Frame| known.as_ref().is_none_or(|known| !known.contains(port));
            news.extend(ports.into_iter().filter(is_news));
            if known.is_none() {
                news.push(Frame::add(index, device, fabric));
            }
        }
        let due = self.replies.extract_if(.., |(time, _)| *time <= now_ms);
        news.extend(due.map(|(_, reply)| reply));
        news
    }

    pub(super) fn next_reply_ms(&self) -> Option<u64> {
        self.replies.iter().map(|(time, _)| *time).min()
    }
}
