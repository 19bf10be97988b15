//! A simulated subnet with OpenSM on it, and a client of its SA that sends our own MADs.

use std::{path::PathBuf, sync::OnceLock};

use ibps_tests::ibsim::{SMALL_FABRIC, Simulator};
use mad_core::{
    DecodeError,
    mad::Method,
    sa::{self, ClassPortInfo, Message, NodeRecord, Query, SaAttribute, SaHeader, Table},
    smp::{NodeInfo, SmpAttribute, SmpLidRouted},
    types::{Guid, Key, Lid},
};

use crate::{
    fields::{Field, flattened, from_hex, to_hex},
    probe::compile,
};

/// OpenSM's default, which makes a requester trusted.
const SM_KEY: Key = Key(1);

pub(crate) struct Subnet {
    simulator: Simulator,
    pub(crate) manager: Lid,
    pub(crate) fetched: Vec<&'static str>,
    pub(crate) complaints: Vec<String>,
}

impl Subnet {
    pub(crate) fn start() -> Self {
        let mut simulator = Simulator::start(SMALL_FABRIC);
        simulator.start_opensm("sm");
        let ibstat = simulator.run("h1", "ibstat", &[]).stdout;
        let manager = ibstat
            .split_once("SM lid: ")
            .and_then(|(_, rest)| rest.lines().next()?.parse().ok());
        Self {
            simulator,
            manager: Lid(manager.expect(&ibstat)),
            fetched: Vec::new(),
            complaints: Vec::new(),
        }
    }

    pub(crate) fn exchange(&self, to: Lid, mads: &[[u8; 256]]) -> Vec<Vec<u8>> {
        static RELAY: OnceLock<PathBuf> = OnceLock::new();
        let relay =
            RELAY.get_or_init(|| compile("relay", include_str!("c/relay.c"), &["-libumad"]));
        let arguments: Vec<String> = [to.to_string()]
            .into_iter()
            .chain(mads.iter().map(|mad| to_hex(mad)))
            .collect();
        let output = self.simulator.run(
            "h1",
            relay,
            &arguments.iter().map(String::as_str).collect::<Vec<_>>(),
        );
        assert_eq!(
            (output.code, output.stdout.lines().count()),
            (Some(0), mads.len()),
            "{output:?}"
        );
        output.stdout.lines().map(from_hex).collect()
    }

    /// An attribute as the node itself gives it.
    pub(crate) fn smp<A: SmpAttribute>(&self, to: Lid, modifier: A::Modifier) -> A {
        let reply = self
            .exchange(to, &[*SmpLidRouted::get::<A>(1, modifier).as_bytes()])
            .remove(0);
        let reply = SmpLidRouted::from_bytes(reply.try_into().expect("a whole SMP"));
        assert!(reply.status().is_ok(), "{reply:?}");
        *reply.attribute_as().expect("the attribute asked for")
    }

    pub(crate) fn table<R: SaAttribute>(&self, request: [u8; 256]) -> Result<Vec<R>, DecodeError> {
        let reply = self.exchange(self.manager, &[request]).remove(0);
        let records: Vec<R> = Table::parse(&reply)?.copied().collect();
        let stride = Message::parse(&reply)?.header().attribute_offset();
        assert!(
            records.is_empty() || R::ID == ClassPortInfo::ID || stride == R::ATTRIBUTE_OFFSET,
            "{}",
            R::INFO.name()
        );
        Ok(records)
    }

    #[track_caller]
    pub(crate) fn one<R: SaAttribute>(&self, method: Method, query: Query<R>) -> R {
        match self
            .table(query.with_sm_key(SM_KEY).request(method, 1))
            .as_deref()
        {
            Ok(&[record]) => record,
            other => panic!("{}: {:?}", R::INFO.name(), other.map(<[R]>::len)),
        }
    }

    pub(crate) fn lid_of(&self, port: Guid) -> Lid {
        self.one(
            Method::GET,
            Query::new().with(NodeRecord::NODE_INFO.then(NodeInfo::PORT_GUID), port),
        )
        .lid()
    }

    /// Gets the one record that `query` names, and tries each field's component bit on it.
    ///
    /// A trial is the query with one more field, and every unselected field wrong. It must still match,
    /// which it would not if our bit were another field's. With that field wrong too, it must not,
    /// unless the field is among those that OpenSM does not compare.
    #[track_caller]
    pub(crate) fn fetch<R: SaAttribute>(
        &mut self,
        query: Query<R>,
        not_compared: impl Fn(&str) -> bool,
    ) -> R {
        let record = self.one(Method::GET, query);
        self.fetched.push(R::INFO.name());
        let fields: Vec<_> = flattened(R::INFO)
            .filter(|(_, info)| info.component_mask() != 0)
            .collect();
        let trial = |mask: u64, wrong: u64| {
            let mut mad = query.with_sm_key(SM_KEY).get(1);
            SaHeader::of_mut(&mut mad).set_component_mask(mask);
            for (name, info) in &fields {
                let (field, is_key) = (
                    Field::find(R::INFO, name),
                    info.component_mask() & query.component_mask() != 0,
                );
                let source = if is_key { query.record() } else { &record };
                // One bit is enough, and keeps port numbers in range: OpenSM does not answer otherwise.
                let flip = u128::from(info.component_mask() & (wrong | !mask) != 0);
                for (index, value) in field.values(source.as_bytes()).into_iter().enumerate() {
                    (field.set)(sa::data_mut(&mut mad), index, value ^ flip);
                }
            }
            mad
        };
        // A value and its selector mean something only together.
        let with_partner = |name: &str| -> u64 {
            let pair = fields.iter().filter(|(other, _)| {
                other.trim_end_matches("Selector") == name.trim_end_matches("Selector")
            });
            pair.map(|(_, info)| info.component_mask()).sum()
        };
        let bits = fields
            .iter()
            .map(|(name, info)| (with_partner(name), info.component_mask()));
        let trials: Vec<_> = bits
            .flat_map(|(selected, bit)| {
                [0, bit].map(|wrong| trial(query.component_mask() | selected, wrong))
            })
            .collect();
        let replies = self.exchange(self.manager, &trials);
        let keys = |record: &R| -> Vec<_> {
            let keys = fields
                .iter()
                .filter(|(_, info)| info.component_mask() & query.component_mask() != 0);
            keys.map(|(_, info)| info.read(record.as_bytes())).collect()
        };
        let is_the_record = |reply: &[u8]| match Table::<R>::parse(reply) {
            Ok(found) => found.map(keys).eq([keys(&record)]),
            Err(DecodeError::Status(_)) => false,
            Err(error) => panic!("{}: {error}", R::INFO.name()),
        };
        for ((name, _), replies) in fields.iter().zip(replies.chunks(2)) {
            let matched = [is_the_record(&replies[0]), is_the_record(&replies[1])];
            if matched != [true, not_compared(name)] {
                self.complaints.push(format!(
                    "{}.{name}: right and wrong values match {matched:?}",
                    R::INFO.name()
                ));
            }
        }
        record
    }
}
