//! Set(PortInfo) and Set(SwitchInfo) at a switch.

use super::{
    INVALID, Transition,
    set::{set_link, set_states},
    set_port_info,
};
use crate::{
    smp::{PortInfo, PortInfoModifier, SwitchInfo},
    types::{Status, Uint},
};

/// Applies a Set to the PortInfo of the switch's port that `modifier` names, and returns what its link
/// must do. `port0` is the switch's port 0 as it was before the Set: it has the capability masks.
///
/// | Port | Takes |
/// |---|---|
/// | External | The link's settings and states, VLStallCount, and each filter that `switch` says it has. It has no LID, M_Key or violation counters, so those fields are ignored |
/// | Enhanced port 0 | What an [end port](set_port_info) does |
/// | Base port 0 | The same, but it has no link to change the state of, and only one LID |
///
/// # Errors
/// [`INVALID`] if any field is, or asks for what the port lacks; then nothing is changed.
pub fn set_switch_port_info(
    port: &mut PortInfo,
    wanted: &PortInfo,
    modifier: PortInfoModifier,
    port0: &PortInfo,
    switch: &SwitchInfo,
) -> Result<Transition, Status> {
    let mut new = *port;
    let transition = if modifier.port == 0 {
        let transition = set_port_info(&mut new, wanted, modifier)?;
        let suits_base = transition == Transition::Stay && new.lmc() == Uint::ZERO;
        (suits_base || switch.enhanced_port0()).then_some(transition)
    } else {
        new.set_vl_stall_count(wanted.vl_stall_count());
        set_filters(&mut new, wanted, switch)
            .and_then(|()| set_link(&mut new, wanted, modifier, port0))
            .and_then(|()| set_states(&mut new, wanted))
    };
    transition.inspect(|_| *port = new).ok_or(INVALID)
}

fn set_filters(port: &mut PortInfo, wanted: &PortInfo, switch: &SwitchInfo) -> Option<()> {
    let checked = |is_wanted: bool, is_there: bool| (is_there || !is_wanted).then_some(is_wanted);
    port.set_partition_enforcement_inbound(checked(
        wanted.partition_enforcement_inbound(),
        switch.inbound_enforcement_cap(),
    )?);
    port.set_partition_enforcement_outbound(checked(
        wanted.partition_enforcement_outbound(),
        switch.outbound_enforcement_cap(),
    )?);
    port.set_filter_raw_inbound(checked(
        wanted.filter_raw_inbound(),
        switch.filter_raw_inbound_cap(),
    )?);
    port.set_filter_raw_outbound(checked(
        wanted.filter_raw_outbound(),
        switch.filter_raw_outbound_cap(),
    )?);
    Some(())
}

/// Applies a Set to a SwitchInfo. Read-only fields are ignored, and a 1 in PortStateChange clears it.
///
/// # Errors
/// [`INVALID`] if LinearFDBTop is beyond the table; then nothing is changed.
pub fn set_switch_info(switch: &mut SwitchInfo, wanted: &SwitchInfo) -> Result<(), Status> {
    let top = wanted.linear_fdb_top();
    if top != switch.linear_fdb_top() && top.0 >= switch.linear_fdb_cap() {
        return Err(INVALID);
    }
    switch.set_linear_fdb_top(top);
    switch.set_multicast_fdb_top(wanted.multicast_fdb_top());
    switch.set_default_port(wanted.default_port());
    switch.set_default_multicast_primary_port(wanted.default_multicast_primary_port());
    switch.set_default_multicast_not_primary_port(wanted.default_multicast_not_primary_port());
    switch.set_life_time_value(wanted.life_time_value());
    switch.set_port_state_change(switch.port_state_change() && !wanted.port_state_change());
    Ok(())
}
