// mad-core for C and C++. scripts/c-header writes this file: do not edit it.
//
// Each function returns a negative MADC_E_* on failure. A null pointer or a short buffer is such a
// failure, and changes nothing. Any other pointer must be valid for its type or for the length that
// goes with it, and the buffers of one call must not overlap. No pointer is kept after a call.
//
// Times are milliseconds on any clock that never goes back. Calls on different storage may run on
// different threads.

#ifndef MADC_H
#define MADC_H

#include <stddef.h>
#include <stdint.h>

// It succeeded.
#define MADC_OK 0

// A pointer or a required callback is null.
#define MADC_E_NULL -1

// A buffer is too short.
#define MADC_E_SHORT -2

// Nothing has that name or id.
#define MADC_E_UNKNOWN -3

// A value or an index is out of range, or does not suit the call.
#define MADC_E_RANGE -4

// The storage was not started for this, or a callback has used it during a call on it.
#define MADC_E_STORAGE -5

// The task is not done yet.
#define MADC_E_PENDING -6

// The bytes are not a well-formed MAD, or not a whole message.
#define MADC_E_MALFORMED -7

// The MAD is a response that reports a failure, so it holds no attribute.
#define MADC_E_REFUSED -8

// The port could not be read.
#define MADC_E_UNREAD -9

// There is no such record or count.
#define MADC_E_ABSENT -10

// Send the packet, and poll again.
#define MADC_SEND 1

// Wait for a MAD, but not past the time that was given.
#define MADC_WAIT 2

// The buffer now holds the response. Send it back the way that the request came.
#define MADC_REPLY 3

// The MAD is for the node's other programs, if it has any.
#define MADC_PASS_ON 4

// Send nothing.
#define MADC_SILENCE 5

// Room for any name, with its NUL.
#define MADC_NAME_SIZE 64

// The length of a MAD.
#define MADC_MAD_SIZE 256

// The most hops in a directed route.
#define MADC_MAX_HOPS 63

// 2.5 Gb/s a lane.
#define MADC_SPEED_SDR 1

// 5 Gb/s a lane.
#define MADC_SPEED_DDR 2

// 10 Gb/s a lane.
#define MADC_SPEED_QDR 4

// 10 Gb/s a lane, in Mellanox's encoding.
#define MADC_SPEED_FDR10 8

// 14 Gb/s a lane.
#define MADC_SPEED_FDR 16

// 25 Gb/s a lane.
#define MADC_SPEED_EDR 32

// 50 Gb/s a lane.
#define MADC_SPEED_HDR 64

// 100 Gb/s a lane.
#define MADC_SPEED_NDR 128

// 200 Gb/s a lane.
#define MADC_SPEED_XDR 256

// 1 lane.
#define MADC_WIDTH_1X 1

// 2 lanes.
#define MADC_WIDTH_2X 2

// 4 lanes.
#define MADC_WIDTH_4X 4

// 8 lanes.
#define MADC_WIDTH_8X 8

// 12 lanes.
#define MADC_WIDTH_12X 16

// As a ceiling, the highest speed or width that the port supports.
#define MADC_HIGHEST 65535

// Room for any words of madc_task_explain, with their NUL.
#define MADC_TEXT_SIZE 256

// Starts a disabled or sleeping port.
#define MADC_ACTION_ENABLE 1

// Stops the port until it is enabled again.
#define MADC_ACTION_DISABLE 2

// Retrains the link.
#define MADC_ACTION_RESET 3

// Sets PortState to Down, which also retrains the link.
#define MADC_ACTION_DOWN 4

// Sets PortState to Armed.
#define MADC_ACTION_ARM 5

// Sets PortState to Active.
#define MADC_ACTION_ACTIVATE 6

// Waits for the physical link.
#define MADC_UNTIL_LINK_UP 1

// Waits for the Active state.
#define MADC_UNTIL_ACTIVE 2

// LinkSpeedEnabled.
#define MADC_SETTING_SPEED 1

// LinkSpeedExtEnabled.
#define MADC_SETTING_EXT_SPEED 2

// LinkSpeedExtEnabled2.
#define MADC_SETTING_EXT_SPEED2 3

// The FDR10 bit of Mellanox's ExtendedPortInfo.
#define MADC_SETTING_FDR10 4

// LinkWidthEnabled.
#define MADC_SETTING_WIDTH 5

// OperationalVLs.
#define MADC_SETTING_VLS 6

// NeighborMTU.
#define MADC_SETTING_MTU 7

// The LID.
#define MADC_SETTING_LID 8

// MasterSMLID.
#define MADC_SETTING_SM_LID 9

// LMC.
#define MADC_SETTING_LMC 10

// The M_Key.
#define MADC_SETTING_M_KEY 11

// M_KeyLeasePeriod.
#define MADC_SETTING_M_KEY_LEASE 12

// M_KeyProtectBits.
#define MADC_SETTING_M_KEY_PROTECT 13

// The port was read back, and is as asked.
#define MADC_OUTCOME_DONE 0

// The port accepted the Set, which took away the route by which it could be read back.
#define MADC_OUTCOME_ACCEPTED 1

// A dry run found nothing to refuse. This and the two before it are success.
#define MADC_OUTCOME_PLANNED 2

// The port could not be read. No Set was sent.
#define MADC_OUTCOME_UNREAD 3

// A guard refused. No Set was sent.
#define MADC_OUTCOME_REFUSED 4

// The port answered the Set with a bad status, and is not as asked.
#define MADC_OUTCOME_REJECTED 5

// The port is not as asked, although it did not object.
#define MADC_OUTCOME_NOT_TAKEN 6

// The port took a speed or width, and something put the old one back.
#define MADC_OUTCOME_REVERTED 7

// Another node now answers on the route.
#define MADC_OUTCOME_OTHER_NODE 8

// The link did not come up in time.
#define MADC_OUTCOME_WAIT_EXPIRED 9

// The link did not return until the old speeds and widths were put back.
#define MADC_OUTCOME_ROLLED_BACK 10

// They were put back, and still it did not return.
#define MADC_OUTCOME_ROLLED_BACK_DOWN 11

// The link did not return, and the old values were not all seen to be restored.
#define MADC_OUTCOME_ROLLBACK_FAILED 12

// Somebody else disabled or altered the port meanwhile.
#define MADC_OUTCOME_OVERTAKEN 13

// The rest is as asked, but FDR10 may still be enabled.
#define MADC_OUTCOME_FDR10_UNKNOWN 14

// A Set was sent, and nothing shows what it did.
#define MADC_OUTCOME_UNKNOWN 15

// The most ports that a subnet management agent can have.
#define MADC_MAX_PORTS 2

// Silent until the other end polls. These are the codes of PortPhysicalState.
#define MADC_LINK_SLEEPING 1

// Looking for the other end.
#define MADC_LINK_POLLING 2

// Turned off.
#define MADC_LINK_DISABLED 3

// Agreeing on a width and a speed.
#define MADC_LINK_TRAINING 4

// Trained.
#define MADC_LINK_UP 5

// Retraining after errors.
#define MADC_LINK_RECOVERING 6

// A data packet came, which makes an Armed port Active.
#define MADC_EVENT_DATA 1

// A packet had the wrong P_Key.
#define MADC_EVENT_BAD_P_KEY 2

// A packet had the wrong Q_Key.
#define MADC_EVENT_BAD_Q_KEY 3

// The node's description changed.
#define MADC_EVENT_NEW_DESCRIPTION 4

// The description of a layout.
typedef struct madc_layout {
  // As the specification spells it.
  char name[MADC_NAME_SIZE];
  // In bytes.
  size_t size;
  // Where it starts in its MAD. This and the next two are 0 unless it is an attribute.
  size_t offset;
  // Its id in the MAD's header.
  uint16_t attribute_id;
  // Its management class. 1 stands for both forms of SMP.
  uint8_t mgmt_class;
  // The id of its first field. The others follow it.
  int first_field;
  // The number of its fields.
  int field_count;
} madc_layout;

// The description of a field.
typedef struct madc_field {
  // Such as "LMC", or in a record "PortInfo.LMC".
  char name[MADC_NAME_SIZE];
  // In bits, from the start of its layout.
  size_t offset;
  // In bits: that of one element, if it is an array.
  size_t width;
  // Its elements: 1 unless it is an array, and 0 for a list that follows the layout.
  size_t count;
  // Its bits in the component mask of a query to the SA.
  uint64_t component_mask;
  // Not 0 if it is or may hold a key, which must stay out of logs.
  uint8_t is_secret;
} madc_field;

// The way to a node. All zeros is the local node.
typedef struct madc_route {
  // The M_Key for SMPs, or 0.
  uint64_t m_key;
  // The LID to go to first, or 0 to start at the local port. Only an SMP can do without one.
  uint16_t lid;
  // The local port's LID, or 0. Hops after a LID need it, and so does reading the peer of a port
  // that is reached by LID.
  uint16_t source_lid;
  // The number of hops from there.
  uint8_t hop_count;
  // The port that each hop leaves by.
  uint8_t hops[MADC_MAX_HOPS];
} madc_route;

// A MAD to send, and where to.
typedef struct madc_packet {
  // Its bytes.
  uint8_t mad[MADC_MAD_SIZE];
  // 0 for an SMP, and otherwise 1 unless an agent has redirected it.
  uint32_t queue_pair;
  // How long a task awaits its reply. Linux hands over a reply only within the timeout that the
  // request was sent with. It is 0 for any packet that is not a task's.
  uint32_t timeout_ms;
  // The destination: 0xFFFF for a directed route.
  uint16_t lid;
  // Its service level.
  uint8_t service_level;
  // For an agent's trap, the port to send it by. Otherwise 0.
  uint8_t port;
} madc_packet;

// What a MAD holds, and where.
typedef struct madc_contents {
  // The id of its layout, or MADC_E_UNKNOWN if it has none. The two forms of
  // PortExtendedSpeedsCounters cannot be told apart, so they have none.
  int layout;
  // Where it starts in the MAD, in bytes.
  size_t offset;
  // Its length in bytes.
  size_t length;
  // The MAD's status, without a directed route's direction bit.
  uint16_t status;
} madc_contents;

// Storage for a change to a port, or a reading of its counts. It may be moved between calls, and
// needs no freeing.
typedef struct madc_task {
  uint64_t opaque[640];
} madc_task;

// A field to write, with its value as on the wire.
typedef struct madc_setting {
  // A MADC_SETTING_*.
  int setting;
  // Its new value.
  uint64_t value;
} madc_setting;

// What to change at a port, and how. Start from zeros, which keep every guard and ask for nothing.
typedef struct madc_change {
  // A MADC_ACTION_*, or 0.
  int action;
  // A MADC_UNTIL_*, or 0. With one, a link that does not return after a change of speed or width
  // gets its old values back.
  int until;
  // How long to wait for that, or 0 for a minute.
  uint32_t wait_ms;
  // The highest speed to enable: a MADC_SPEED_*, MADC_HIGHEST or 0.
  uint16_t speed;
  // The highest width to enable: a MADC_WIDTH_*, MADC_HIGHEST or 0.
  uint16_t width;
  // Not 0 to override the guards that can be overridden.
  uint8_t force;
  // Not 0 to plan and guard, and send no Set.
  uint8_t dry_run;
  // Not 0 if you know that no other port has a LID that this one would get. Otherwise a guard
  // refuses a new LID.
  uint8_t lid_is_free;
  // Not 0 if the route leaves by one plane of a multi-plane port, and so needs all of its planes.
  uint8_t by_plane;
  // Fields to write. It may be null if there are none.
  const struct madc_setting *settings;
  // Their number.
  size_t setting_count;
} madc_change;

// One of a port's counts.
typedef struct madc_count {
  // Its field's name.
  char name[MADC_NAME_SIZE];
  // The count. Data is counted in units of 4 bytes.
  uint64_t value;
  // Not 0 if it has stopped at its highest value, so that the truth is at least this.
  uint8_t is_saturated;
} madc_count;

// Storage for a subnet management agent, whose ports each have 32 P_Keys and 8 GUIDs. It may be moved
// between calls, and needs no freeing.
typedef struct madc_agent {
  uint64_t opaque[200];
} madc_agent;

// What a port is and can do. Only the first three need be other than 0.
typedef struct madc_port {
  // Its GUID.
  uint64_t guid;
  // Each MADC_WIDTH_* that it can train to.
  uint16_t widths;
  // Each MADC_SPEED_* that it can train to.
  uint16_t speeds;
  // The bits of CapabilityMask for the rest of the node. The agent adds its own.
  uint32_t capability_mask;
  // The same for CapabilityMask2.
  uint16_t capability_mask2;
  // MTUCap, from 1 for 256 bytes to 5; 0 is 4096 bytes too.
  uint8_t mtu;
  // VLCap, from 1 for one data lane to 5; 0 is one too.
  uint8_t lanes;
  // The entries of the low-priority arbitration table, up to 64.
  uint8_t low_priority_entries;
  // The same for the high-priority table.
  uint8_t high_priority_entries;
} madc_port;

// What a link is doing.
typedef struct madc_link {
  // A MADC_LINK_*.
  uint8_t state;
  // If it is up, a MADC_WIDTH_*.
  uint16_t width;
  // If it is up, a MADC_SPEED_*.
  uint16_t speed;
} madc_link;

// A Get or a Set that the M_Key let through.
typedef struct madc_access {
  // Its modifier.
  uint32_t modifier;
  // Its attribute.
  uint16_t attribute_id;
  // The port that it came in by.
  uint8_t port;
  // Not 0 for a Set.
  uint8_t is_set;
  // 0 for a Get that lacked the M_Key, which protection levels 0 and 1 allow.
  uint8_t has_key;
} madc_access;

// An adapter or router. It is read at each call, so it may change between calls, but for the number
// of its ports. Those are numbered from 1. Each `data` of a callback is 64 bytes long.
typedef struct madc_board {
  // The first argument of each callback.
  void *context;
  // It must not be 0.
  uint64_t node_guid;
  // Or 0, for the node's GUID.
  uint64_t system_image_guid;
  // 24 bits.
  uint32_t vendor_id;
  // The device's revision.
  uint32_t revision;
  // The vendor's number for the device.
  uint16_t device_id;
  // Not 0 for a router.
  uint8_t is_router;
  // From 1 to MADC_MAX_PORTS.
  uint8_t port_count;
  // Port 1 first.
  struct madc_port ports[MADC_MAX_PORTS];
  // The node's name for people, padded with zeros.
  char description[64];
  // Says what a link is doing. After a loss, say so at least once even if the link is back.
  void (*link)(void *context, uint8_t port, struct madc_link *link);
  // Drops a link, and enters MADC_LINK_POLLING, MADC_LINK_SLEEPING or MADC_LINK_DISABLED. It is also
  // called for each port at the start. Train only to what the PortInfo in `data` has enabled.
  void (*restart)(void *context, uint8_t port, uint8_t state, const uint8_t *data);
  // Optional: changes a port's PortInfo before it is first used, to restore an M_Key, say.
  void (*power_on)(void *context, uint8_t port, uint8_t *data);
  // Optional: takes new settings for the data path: a PortInfo, or a block of one of its tables.
  void (*apply)(void *context,
                uint8_t port,
                uint16_t attribute_id,
                uint16_t block,
                const uint8_t *data);
  // Optional: answers for another attribute, after the M_Key check, and returns the MAD's status.
  // `data` holds what a Set sent, or zeros, and becomes the response's.
  uint16_t (*other)(void *context, const struct madc_access *access, uint8_t *data);
} madc_board;

// What a performance agent keeps for one port. It starts as all zeros.
typedef struct madc_clearings {
  uint64_t opaque[50];
} madc_clearings;

// The counters behind a performance agent. Its callbacks must not call that agent, or touch its storage.
typedef struct madc_meter {
  // The first argument of each callback.
  void *context;
  // Writes a port's total of a MADC_COUNT_* since power-on and returns MADC_OK, or returns
  // MADC_E_ABSENT if the hardware does not count it. The agent does the clearing and the saturating.
  int (*total)(void *context, uint8_t port, int counter, uint64_t *total);
  // Optional: answers a Get or a Set of another attribute, by changing the data of the 256 bytes
  // of `mad`, and returns its status. `port` is the one that it came in by.
  uint16_t (*other)(void *context, uint8_t port, uint8_t *mad);
  // Bits to add to ClassPortInfo's CapabilityMask, for what `other` answers.
  uint16_t capability_mask;
  // Not 0 for a switch, which answers for any port and for all at once. Any other node answers for
  // the port that a request came in by.
  uint8_t is_switch;
} madc_meter;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Words for an error code, which last as long as the program. It is never null.
const char *madc_strerror(int code);

// The id of a layout, such as "PortInfo". Letter case and underscores do not count.
int madc_layout_id(const char *name);

// The id of a field, such as "PortInfo.LMC" or "NodeRecord.NodeInfo.PortGUID".
int madc_field_id(const char *name);

// Describes a layout. Their ids run from 1, with no gap.
int madc_layout_info(int layout, struct madc_layout *info);

// Describes a field.
int madc_field_info(int field, struct madc_field *info);

// Reads the bits of a field of up to 64. `data` is where its layout starts, and `index` is 0 unless
// it is an array.
int madc_get(int field, size_t index, const uint8_t *data, size_t length, uint64_t *value);

// Writes such a field, and no other bit. A value that does not fit is MADC_E_RANGE.
int madc_set(int field, size_t index, uint8_t *data, size_t length, uint64_t value);

// Copies out a field of whole bytes, such as a GID or a description, and returns their number. Text
// gets no NUL of its own.
int madc_get_bytes(int field, const uint8_t *data, size_t length, uint8_t *bytes, size_t size);

// Writes such a field. `size` must be exactly its size.
int madc_set_bytes(int field, uint8_t *data, size_t length, const uint8_t *bytes, size_t size);

// Builds a Get of an attribute. `selector` is the port in an attribute that has a PortSelect, as
// counters do, and otherwise the AttributeModifier.
int madc_build_get(int layout,
                   const struct madc_route *route,
                   uint32_t selector,
                   uint64_t transaction_id,
                   struct madc_packet *packet);

// Builds a Set in the same way, from exactly the attribute's bytes. `selector` replaces their
// PortSelect. Nothing guards such a Set: to change a port, use madc_control_start.
int madc_build_set(int layout,
                   const struct madc_route *route,
                   uint32_t selector,
                   uint64_t transaction_id,
                   const uint8_t *data,
                   size_t length,
                   struct madc_packet *packet);

// Turns a request into its response, with this status and the same data.
int madc_respond(uint8_t *mad, size_t length, uint16_t status);

// Checks a MAD at its true length, and finds its attribute. `index` is 0 unless it chooses among the
// records of an SA table; past the last, the result is MADC_E_ABSENT.
//
// With MADC_E_REFUSED, `contents` has the status and a length of 0. The headers are layouts too, at
// offset 0.
int madc_decode(const uint8_t *mad,
                size_t length,
                size_t index,
                struct madc_contents *contents);

// Says what a task needs next: MADC_SEND with `packet`, MADC_WAIT with `wake_at`, or MADC_OK once it
// is done. Send a packet at once, and only once.
//
// After a wait, call one of the next three functions, and then this one again.
int madc_task_poll(struct madc_task *task,
                   uint64_t now,
                   struct madc_packet *packet,
                   uint64_t *wake_at);

// Takes a MAD that has arrived. The result is MADC_PASS_ON if it was no reply to this task.
int madc_task_receive(struct madc_task *task, uint64_t now, const uint8_t *mad, size_t length);

// Takes word that a request will get no reply. Linux gives that as the start of the request, with a
// umad status that is not 0.
int madc_task_undelivered(struct madc_task *task, uint64_t now, const uint8_t *mad, size_t length);

// Takes word that nothing has arrived, and gives up on each try whose time has passed.
int madc_task_wake(struct madc_task *task, uint64_t now);

// Writes how a task ended, for people, and returns the length of that with its NUL.
int madc_task_explain(const struct madc_task *task, char *text, size_t size);

// Starts a task that reads a port, plans and guards the change, writes it and reads it back. On an
// adapter, port 0 is the one that the route arrives by. `timeout_ms` is for each try of a request.
int madc_control_start(struct madc_task *task,
                       const struct madc_route *route,
                       uint8_t port,
                       const struct madc_change *change,
                       uint32_t timeout_ms);

// How the change ended: a MADC_OUTCOME_*. madc_task_explain has the reason in words.
int madc_control_outcome(const struct madc_task *task);

// Copies out the PortInfo that a finished change read last, and returns its size. It holds the M_Key.
// The result is MADC_E_UNREAD if the port has not answered since the last Set, or another node has.
int madc_control_port_info(const struct madc_task *task,
                           uint8_t *data,
                           size_t size);

// Starts a task that reads a port's counts of errors and traffic, in 64 bits where they are offered.
// The route must be a LID alone: the port's own, or its switch's. Unless `node_guid` is 0, an SMP
// checks that the LID is that node's. `timeout_ms` is for each try of a request.
int madc_reader_start(struct madc_task *task,
                      const struct madc_route *route,
                      uint8_t port,
                      uint64_t node_guid,
                      uint32_t timeout_ms);

// Gives a MADC_COUNT_* of a finished reading. One that the port lacks, or a detail of a total that is
// 0, is MADC_E_ABSENT. With MADC_E_UNREAD, madc_task_explain says why.
int madc_reader_count(const struct madc_task *task,
                      int counter,
                      struct madc_count *count);

// Checks a board, and starts an agent for it. Poll it next. A callback must not call this.
//
// In each later call, a `link` callback that gives an unknown state, width or speed makes the link
// count as Polling, and the result MADC_E_RANGE.
int madc_agent_start(struct madc_agent *agent, const struct madc_board *board);

// Acts on an SMP that came in by `port`, and returns MADC_REPLY, MADC_PASS_ON or MADC_SILENCE. `lid`
// holds the packet's source LID, and for a reply becomes its destination. Poll after sending that.
int madc_agent_receive(struct madc_agent *agent,
                       const struct madc_board *board,
                       uint64_t now,
                       uint8_t port,
                       uint16_t *lid,
                       uint8_t *mad,
                       size_t length);

// Follows the links, restarts those that a Set asked for, and ends leases. Returns MADC_SEND with a
// trap, or MADC_WAIT with `wake_at`, which is UINT64_MAX if nothing is due. Call it again then, and
// whenever the board changes.
int madc_agent_poll(struct madc_agent *agent,
                    const struct madc_board *board,
                    uint64_t now,
                    struct madc_packet *trap,
                    uint64_t *wake_at);

// Takes a MADC_EVENT_* at a port. A bad key is only counted. Poll next.
int madc_agent_report(struct madc_agent *agent,
                      const struct madc_board *board,
                      uint8_t port,
                      int event);

// The same for a bad P_Key or Q_Key in the packet that a Trap257_258 describes. It raises that trap.
int madc_agent_report_packet(struct madc_agent *agent,
                             const struct madc_board *board,
                             uint8_t port,
                             int event,
                             const uint8_t *details,
                             size_t length);

// Copies out a port's PortInfo as of the last call, and returns its size. It holds the M_Key.
int madc_agent_port_info(const struct madc_agent *agent, uint8_t port, uint8_t *data, size_t size);

// Acts on a MAD that came to queue pair 1 by `port`, and returns MADC_REPLY, MADC_PASS_ON or
// MADC_SILENCE. `ports` has an element for each of the node's 1 to 254 ports.
int madc_perf_agent_receive(struct madc_clearings *ports,
                            size_t port_count,
                            const struct madc_meter *meter,
                            uint8_t port,
                            uint8_t *mad,
                            size_t length);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

// The ids of layouts and their fields. They belong to this header's library: store names.
enum {
  MADC_MADHeader = 1,
  MADC_MADHeader_BaseVersion = 0x0100,
  MADC_MADHeader_MgmtClass = 0x0101,
  MADC_MADHeader_ClassVersion = 0x0102,
  MADC_MADHeader_R = 0x0103,
  MADC_MADHeader_Method = 0x0104,
  MADC_MADHeader_Status = 0x0105,
  MADC_MADHeader_ClassSpecific = 0x0106,
  MADC_MADHeader_TransactionID = 0x0107,
  MADC_MADHeader_AttributeID = 0x0108,
  MADC_MADHeader_AdditionalStatus = 0x0109,
  MADC_MADHeader_AttributeModifier = 0x010a,
  MADC_SMPLIDRouted = 2,
  MADC_SMPLIDRouted_BaseVersion = 0x0200,
  MADC_SMPLIDRouted_MgmtClass = 0x0201,
  MADC_SMPLIDRouted_ClassVersion = 0x0202,
  MADC_SMPLIDRouted_R = 0x0203,
  MADC_SMPLIDRouted_Method = 0x0204,
  MADC_SMPLIDRouted_Status = 0x0205,
  MADC_SMPLIDRouted_ClassSpecific = 0x0206,
  MADC_SMPLIDRouted_TransactionID = 0x0207,
  MADC_SMPLIDRouted_AttributeID = 0x0208,
  MADC_SMPLIDRouted_AdditionalStatus = 0x0209,
  MADC_SMPLIDRouted_AttributeModifier = 0x020a,
  MADC_SMPLIDRouted_M_Key = 0x020b,
  MADC_SMPLIDRouted_SMPData = 0x020c,
  MADC_SMPDirectedRoute = 3,
  MADC_SMPDirectedRoute_BaseVersion = 0x0300,
  MADC_SMPDirectedRoute_MgmtClass = 0x0301,
  MADC_SMPDirectedRoute_ClassVersion = 0x0302,
  MADC_SMPDirectedRoute_R = 0x0303,
  MADC_SMPDirectedRoute_Method = 0x0304,
  MADC_SMPDirectedRoute_D = 0x0305,
  MADC_SMPDirectedRoute_Status = 0x0306,
  MADC_SMPDirectedRoute_HopPointer = 0x0307,
  MADC_SMPDirectedRoute_HopCount = 0x0308,
  MADC_SMPDirectedRoute_TransactionID = 0x0309,
  MADC_SMPDirectedRoute_AttributeID = 0x030a,
  MADC_SMPDirectedRoute_AdditionalStatus = 0x030b,
  MADC_SMPDirectedRoute_AttributeModifier = 0x030c,
  MADC_SMPDirectedRoute_M_Key = 0x030d,
  MADC_SMPDirectedRoute_DrSLID = 0x030e,
  MADC_SMPDirectedRoute_DrDLID = 0x030f,
  MADC_SMPDirectedRoute_SMPData = 0x0310,
  MADC_SMPDirectedRoute_InitialPath = 0x0311,
  MADC_SMPDirectedRoute_ReturnPath = 0x0312,
  MADC_RMPPHeader = 4,
  MADC_RMPPHeader_BaseVersion = 0x0400,
  MADC_RMPPHeader_MgmtClass = 0x0401,
  MADC_RMPPHeader_ClassVersion = 0x0402,
  MADC_RMPPHeader_R = 0x0403,
  MADC_RMPPHeader_Method = 0x0404,
  MADC_RMPPHeader_Status = 0x0405,
  MADC_RMPPHeader_ClassSpecific = 0x0406,
  MADC_RMPPHeader_TransactionID = 0x0407,
  MADC_RMPPHeader_AttributeID = 0x0408,
  MADC_RMPPHeader_AdditionalStatus = 0x0409,
  MADC_RMPPHeader_AttributeModifier = 0x040a,
  MADC_RMPPHeader_RMPPVersion = 0x040b,
  MADC_RMPPHeader_RMPPType = 0x040c,
  MADC_RMPPHeader_RRespTime = 0x040d,
  MADC_RMPPHeader_RMPPFlags = 0x040e,
  MADC_RMPPHeader_RMPPStatus = 0x040f,
  MADC_RMPPHeader_Data1 = 0x0410,
  MADC_RMPPHeader_Data2 = 0x0411,
  MADC_SAHeader = 5,
  MADC_SAHeader_BaseVersion = 0x0500,
  MADC_SAHeader_MgmtClass = 0x0501,
  MADC_SAHeader_ClassVersion = 0x0502,
  MADC_SAHeader_R = 0x0503,
  MADC_SAHeader_Method = 0x0504,
  MADC_SAHeader_Status = 0x0505,
  MADC_SAHeader_ClassSpecific = 0x0506,
  MADC_SAHeader_TransactionID = 0x0507,
  MADC_SAHeader_AttributeID = 0x0508,
  MADC_SAHeader_AdditionalStatus = 0x0509,
  MADC_SAHeader_AttributeModifier = 0x050a,
  MADC_SAHeader_RMPPVersion = 0x050b,
  MADC_SAHeader_RMPPType = 0x050c,
  MADC_SAHeader_RRespTime = 0x050d,
  MADC_SAHeader_RMPPFlags = 0x050e,
  MADC_SAHeader_RMPPStatus = 0x050f,
  MADC_SAHeader_Data1 = 0x0510,
  MADC_SAHeader_Data2 = 0x0511,
  MADC_SAHeader_SM_Key = 0x0512,
  MADC_SAHeader_AttributeOffset = 0x0513,
  MADC_SAHeader_ComponentMask = 0x0514,
  MADC_Notice = 6,
  MADC_Notice_IsGeneric = 0x0600,
  MADC_Notice_Type = 0x0601,
  MADC_Notice_ProducerType = 0x0602,
  MADC_Notice_TrapNumber = 0x0603,
  MADC_Notice_IssuerLID = 0x0604,
  MADC_Notice_NoticeToggle = 0x0605,
  MADC_Notice_NoticeCount = 0x0606,
  MADC_Notice_DataDetails = 0x0607,
  MADC_NodeDescription = 7,
  MADC_NodeDescription_NodeString = 0x0700,
  MADC_NodeInfo = 8,
  MADC_NodeInfo_BaseVersion = 0x0800,
  MADC_NodeInfo_ClassVersion = 0x0801,
  MADC_NodeInfo_NodeType = 0x0802,
  MADC_NodeInfo_NumPorts = 0x0803,
  MADC_NodeInfo_SystemImageGUID = 0x0804,
  MADC_NodeInfo_NodeGUID = 0x0805,
  MADC_NodeInfo_PortGUID = 0x0806,
  MADC_NodeInfo_PartitionCap = 0x0807,
  MADC_NodeInfo_DeviceID = 0x0808,
  MADC_NodeInfo_Revision = 0x0809,
  MADC_NodeInfo_LocalPortNum = 0x080a,
  MADC_NodeInfo_VendorID = 0x080b,
  MADC_SwitchInfo = 9,
  MADC_SwitchInfo_LinearFDBCap = 0x0900,
  MADC_SwitchInfo_RandomFDBCap = 0x0901,
  MADC_SwitchInfo_MulticastFDBCap = 0x0902,
  MADC_SwitchInfo_LinearFDBTop = 0x0903,
  MADC_SwitchInfo_DefaultPort = 0x0904,
  MADC_SwitchInfo_DefaultMulticastPrimaryPort = 0x0905,
  MADC_SwitchInfo_DefaultMulticastNotPrimaryPort = 0x0906,
  MADC_SwitchInfo_LifeTimeValue = 0x0907,
  MADC_SwitchInfo_PortStateChange = 0x0908,
  MADC_SwitchInfo_OptimizedSLtoVLMappingProgramming = 0x0909,
  MADC_SwitchInfo_LIDsPerPort = 0x090a,
  MADC_SwitchInfo_PartitionEnforcementCap = 0x090b,
  MADC_SwitchInfo_InboundEnforcementCap = 0x090c,
  MADC_SwitchInfo_OutboundEnforcementCap = 0x090d,
  MADC_SwitchInfo_FilterRawInboundCap = 0x090e,
  MADC_SwitchInfo_FilterRawOutboundCap = 0x090f,
  MADC_SwitchInfo_EnhancedPort0 = 0x0910,
  MADC_SwitchInfo_MulticastFDBTop = 0x0911,
  MADC_GUIDInfo = 10,
  MADC_GUIDInfo_GUIDBlock = 0x0a00,
  MADC_PortInfo = 11,
  MADC_PortInfo_M_Key = 0x0b00,
  MADC_PortInfo_GidPrefix = 0x0b01,
  MADC_PortInfo_LID = 0x0b02,
  MADC_PortInfo_MasterSMLID = 0x0b03,
  MADC_PortInfo_CapabilityMask = 0x0b04,
  MADC_PortInfo_DiagCode = 0x0b05,
  MADC_PortInfo_M_KeyLeasePeriod = 0x0b06,
  MADC_PortInfo_LocalPortNum = 0x0b07,
  MADC_PortInfo_LinkWidthEnabled = 0x0b08,
  MADC_PortInfo_LinkWidthSupported = 0x0b09,
  MADC_PortInfo_LinkWidthActive = 0x0b0a,
  MADC_PortInfo_LinkSpeedSupported = 0x0b0b,
  MADC_PortInfo_PortState = 0x0b0c,
  MADC_PortInfo_PortPhysicalState = 0x0b0d,
  MADC_PortInfo_LinkDownDefaultState = 0x0b0e,
  MADC_PortInfo_M_KeyProtectBits = 0x0b0f,
  MADC_PortInfo_LMC = 0x0b10,
  MADC_PortInfo_LinkSpeedActive = 0x0b11,
  MADC_PortInfo_LinkSpeedEnabled = 0x0b12,
  MADC_PortInfo_NeighborMTU = 0x0b13,
  MADC_PortInfo_MasterSMSL = 0x0b14,
  MADC_PortInfo_VLCap = 0x0b15,
  MADC_PortInfo_InitType = 0x0b16,
  MADC_PortInfo_VLHighLimit = 0x0b17,
  MADC_PortInfo_VLArbitrationHighCap = 0x0b18,
  MADC_PortInfo_VLArbitrationLowCap = 0x0b19,
  MADC_PortInfo_InitTypeReply = 0x0b1a,
  MADC_PortInfo_MTUCap = 0x0b1b,
  MADC_PortInfo_VLStallCount = 0x0b1c,
  MADC_PortInfo_HOQLife = 0x0b1d,
  MADC_PortInfo_OperationalVLs = 0x0b1e,
  MADC_PortInfo_PartitionEnforcementInbound = 0x0b1f,
  MADC_PortInfo_PartitionEnforcementOutbound = 0x0b20,
  MADC_PortInfo_FilterRawInbound = 0x0b21,
  MADC_PortInfo_FilterRawOutbound = 0x0b22,
  MADC_PortInfo_M_KeyViolations = 0x0b23,
  MADC_PortInfo_P_KeyViolations = 0x0b24,
  MADC_PortInfo_Q_KeyViolations = 0x0b25,
  MADC_PortInfo_GUIDCap = 0x0b26,
  MADC_PortInfo_ClientReregister = 0x0b27,
  MADC_PortInfo_MulticastPKeyTrapSuppressionEnabled = 0x0b28,
  MADC_PortInfo_SubnetTimeOut = 0x0b29,
  MADC_PortInfo_RespTimeValue = 0x0b2a,
  MADC_PortInfo_LocalPhyErrors = 0x0b2b,
  MADC_PortInfo_OverrunErrors = 0x0b2c,
  MADC_PortInfo_MaxCreditHint = 0x0b2d,
  MADC_PortInfo_LinkSpeedExtActive2 = 0x0b2e,
  MADC_PortInfo_LinkSpeedExtSupported2 = 0x0b2f,
  MADC_PortInfo_LinkSpeedExtEnabled2 = 0x0b30,
  MADC_PortInfo_LinkRoundTripLatency = 0x0b31,
  MADC_PortInfo_CapabilityMask2 = 0x0b32,
  MADC_PortInfo_LinkSpeedExtActive = 0x0b33,
  MADC_PortInfo_LinkSpeedExtSupported = 0x0b34,
  MADC_PortInfo_LinkSpeedExtEnabled = 0x0b35,
  MADC_P_KeyBlockElement = 12,
  MADC_P_KeyBlockElement_MembershipType = 0x0c00,
  MADC_P_KeyBlockElement_P_KeyBase = 0x0c01,
  MADC_P_KeyTable = 13,
  MADC_P_KeyTable_P_KeyTableBlock = 0x0d00,
  MADC_SLtoVLMappingTable = 14,
  MADC_SLtoVLMappingTable_SLtoVL = 0x0e00,
  MADC_SLtoVLMappingTable_PortMask = 15,
  MADC_SLtoVLMappingTable_PortMask_SLtoVL = 0x0f00,
  MADC_SLtoVLMappingTable_PortMask_InputPortMask = 0x0f01,
  MADC_SLtoVLMappingTable_PortMask_OutputPortMask = 0x0f02,
  MADC_VLWeightBlockElement = 16,
  MADC_VLWeightBlockElement_VL = 0x1000,
  MADC_VLWeightBlockElement_Weight = 0x1001,
  MADC_VLArbitrationTable = 17,
  MADC_VLArbitrationTable_VLWeightPairs = 0x1100,
  MADC_LinearForwardingTable = 18,
  MADC_LinearForwardingTable_PortBlock = 0x1200,
  MADC_LIDPortBlockElement = 19,
  MADC_LIDPortBlockElement_LID = 0x1300,
  MADC_LIDPortBlockElement_Valid = 0x1301,
  MADC_LIDPortBlockElement_LMC = 0x1302,
  MADC_LIDPortBlockElement_Port = 0x1303,
  MADC_RandomForwardingTable = 20,
  MADC_RandomForwardingTable_LIDPortBlock = 0x1400,
  MADC_MulticastForwardingTable = 21,
  MADC_MulticastForwardingTable_PortMaskBlock = 0x1500,
  MADC_LinkSpeedWidthPairsTable = 22,
  MADC_LinkSpeedWidthPairsTable_NumTables = 0x1600,
  MADC_LinkSpeedWidthPairsTable_PortMask = 0x1601,
  MADC_LinkSpeedWidthPairsTable_Speed2_5 = 0x1602,
  MADC_LinkSpeedWidthPairsTable_Speed5 = 0x1603,
  MADC_LinkSpeedWidthPairsTable_Speed10 = 0x1604,
  MADC_HierarchyInfo = 23,
  MADC_HierarchyInfo_TemplateGUID = 0x1700,
  MADC_HierarchyInfo_MaxSupportedIndex = 0x1701,
  MADC_HierarchyInfo_MaxActiveIndex = 0x1702,
  MADC_HierarchyInfo_ActiveLevels = 0x1703,
  MADC_HierarchyInfo_Level = 0x1704,
  MADC_SMInfo = 24,
  MADC_SMInfo_GUID = 0x1800,
  MADC_SMInfo_SM_Key = 0x1801,
  MADC_SMInfo_ActCount = 0x1802,
  MADC_SMInfo_Priority = 0x1803,
  MADC_SMInfo_SMState = 0x1804,
  MADC_VendorDiag = 25,
  MADC_VendorDiag_NextIndex = 0x1900,
  MADC_VendorDiag_DiagData = 0x1901,
  MADC_LedInfo = 26,
  MADC_LedInfo_LedMask = 0x1a00,
  MADC_PortInfoExtended = 27,
  MADC_PortInfoExtended_CapabilityMask = 0x1b00,
  MADC_PortInfoExtended_FECModeActive = 0x1b01,
  MADC_PortInfoExtended_FDRFECModeSupported = 0x1b02,
  MADC_PortInfoExtended_FDRFECModeEnabled = 0x1b03,
  MADC_PortInfoExtended_EDRFECModeSupported = 0x1b04,
  MADC_PortInfoExtended_EDRFECModeEnabled = 0x1b05,
  MADC_PortInfoExtended_HDRFECModeSupported = 0x1b06,
  MADC_PortInfoExtended_HDRFECModeEnabled = 0x1b07,
  MADC_PortInfoExtended_NDRFECModeSupported = 0x1b08,
  MADC_PortInfoExtended_NDRFECModeEnabled = 0x1b09,
  MADC_SwitchPortStateTable = 28,
  MADC_SwitchPortStateTable_PortState = 0x1c00,
  MADC_EnhQoSArbiterInfo = 29,
  MADC_EnhQoSArbiterInfo_CapabilityMask = 0x1d00,
  MADC_EnhQoSArbiterInfo_NumberOfVLGroupsCap = 0x1d01,
  MADC_EnhQoSArbiterInfo_QoSArbiterSLCap = 0x1d02,
  MADC_EnhQoSArbiterInfo_RateLimiterGranularityCap = 0x1d03,
  MADC_EnhQoSArbiterInfo_RateLimiterGranularityEnabled = 0x1d04,
  MADC_EnhQoSArbiterInfo_MinBWGranularityCap = 0x1d05,
  MADC_EnhQoSArbiterInfo_MinBWGranularityEnabled = 0x1d06,
  MADC_EnhBWElement = 30,
  MADC_EnhBWElement_BWShare = 0x1e00,
  MADC_EnhBWElement_RateLimitOrMinBW = 0x1e01,
  MADC_EnhPortVLArbiter_Groups = 31,
  MADC_EnhPortVLArbiter_Groups_VLGroupMask = 0x1f00,
  MADC_EnhPortVLArbiter_Groups_PortRateLimiter = 0x1f01,
  MADC_EnhPortVLArbiter_Groups_VLGroupVLMask = 0x1f02,
  MADC_EnhPortVLArbiter_Groups_BWPerVLGroup = 0x1f03,
  MADC_EnhPortVLArbiter_VLs = 32,
  MADC_EnhPortVLArbiter_VLs_VLMask = 0x2000,
  MADC_EnhPortVLArbiter_VLs_BWPerVL = 0x2001,
  MADC_EnhSLArbiter = 33,
  MADC_EnhSLArbiter_BWPerSL = 0x2100,
  MADC_MlnxExtendedPortInfo = 34,
  MADC_MlnxExtendedPortInfo_AME = 0x2200,
  MADC_MlnxExtendedPortInfo_SHArPANEn = 0x2201,
  MADC_MlnxExtendedPortInfo_RouterLIDEn = 0x2202,
  MADC_MlnxExtendedPortInfo_PortRecovered = 0x2203,
  MADC_MlnxExtendedPortInfo_StateChangeEnable = 0x2204,
  MADC_MlnxExtendedPortInfo_BWUtilizationEnable = 0x2205,
  MADC_MlnxExtendedPortInfo_BWUtilization = 0x2206,
  MADC_MlnxExtendedPortInfo_UnhealthyReason = 0x2207,
  MADC_MlnxExtendedPortInfo_LinkSpeedSupported = 0x2208,
  MADC_MlnxExtendedPortInfo_MinBWUtilization = 0x2209,
  MADC_MlnxExtendedPortInfo_LinkSpeedEnabled = 0x220a,
  MADC_MlnxExtendedPortInfo_LinkSpeedActive = 0x220b,
  MADC_MlnxExtendedPortInfo_NMXAdminState = 0x220c,
  MADC_MlnxExtendedPortInfo_CapabilityMask = 0x220d,
  MADC_MlnxExtendedPortInfo_IsFNMPort = 0x220e,
  MADC_MlnxExtendedPortInfo_MissionAsFNMPort = 0x220f,
  MADC_MlnxExtendedPortInfo_QoSConfigVLEn = 0x2210,
  MADC_MlnxExtendedPortInfo_IsTrunkPort = 0x2211,
  MADC_MlnxExtendedPortInfo_IsSpecialPort = 0x2212,
  MADC_MlnxExtendedPortInfo_SpecialPortType = 0x2213,
  MADC_MlnxExtendedPortInfo_AdaptiveTimeoutSLMask = 0x2214,
  MADC_MlnxExtendedPortInfo_OOOSLMask = 0x2215,
  MADC_MlnxGeneralInfo_HW = 35,
  MADC_MlnxGeneralInfo_HW_DeviceHWRevision = 0x2300,
  MADC_MlnxGeneralInfo_HW_DeviceID = 0x2301,
  MADC_MlnxGeneralInfo_HW_HWDevID = 0x2302,
  MADC_MlnxGeneralInfo_HW_UpTime = 0x2303,
  MADC_MlnxGeneralInfo_FW = 36,
  MADC_MlnxGeneralInfo_FW_Dev = 0x2400,
  MADC_MlnxGeneralInfo_FW_Debug = 0x2401,
  MADC_MlnxGeneralInfo_FW_SignedFW = 0x2402,
  MADC_MlnxGeneralInfo_FW_Secured = 0x2403,
  MADC_MlnxGeneralInfo_FW_Major = 0x2404,
  MADC_MlnxGeneralInfo_FW_Minor = 0x2405,
  MADC_MlnxGeneralInfo_FW_SubMinor = 0x2406,
  MADC_MlnxGeneralInfo_FW_BuildID = 0x2407,
  MADC_MlnxGeneralInfo_FW_Month = 0x2408,
  MADC_MlnxGeneralInfo_FW_Day = 0x2409,
  MADC_MlnxGeneralInfo_FW_Year = 0x240a,
  MADC_MlnxGeneralInfo_FW_Hour = 0x240b,
  MADC_MlnxGeneralInfo_FW_PSID = 0x240c,
  MADC_MlnxGeneralInfo_FW_INIFileVersion = 0x240d,
  MADC_MlnxGeneralInfo_FW_ExtendedMajor = 0x240e,
  MADC_MlnxGeneralInfo_FW_ExtendedMinor = 0x240f,
  MADC_MlnxGeneralInfo_FW_ExtendedSubMinor = 0x2410,
  MADC_MlnxGeneralInfo_SW = 37,
  MADC_MlnxGeneralInfo_SW_Major = 0x2500,
  MADC_MlnxGeneralInfo_SW_Minor = 0x2501,
  MADC_MlnxGeneralInfo_SW_SubMinor = 0x2502,
  MADC_MlnxGeneralInfo_Capabilities = 38,
  MADC_MlnxGeneralInfo_Capabilities_CapabilityMask = 0x2600,
  MADC_VirtualizationInfo = 39,
  MADC_VirtualizationInfo_VPortCap = 0x2700,
  MADC_VirtualizationInfo_VPortIndexTop = 0x2701,
  MADC_VirtualizationInfo_VirtualizationEnable = 0x2702,
  MADC_VirtualizationInfo_VClientReregister = 0x2703,
  MADC_VirtualizationInfo_VPortStateChange = 0x2704,
  MADC_VirtualizationInfo_VirtualizationRevision = 0x2705,
  MADC_VirtualizationInfo_CapabilityMask = 0x2706,
  MADC_VPortInfo = 40,
  MADC_VPortInfo_VPortState = 0x2800,
  MADC_VPortInfo_ClientReregister = 0x2801,
  MADC_VPortInfo_LIDRequired = 0x2802,
  MADC_VPortInfo_GUIDCap = 0x2803,
  MADC_VPortInfo_CapabilityMask = 0x2804,
  MADC_VPortInfo_P_KeyViolations = 0x2805,
  MADC_VPortInfo_Q_KeyViolations = 0x2806,
  MADC_VPortInfo_VPortLID = 0x2807,
  MADC_VPortInfo_LIDByVPortIndex = 0x2808,
  MADC_VPortInfo_PortGUID = 0x2809,
  MADC_VPortInfo_PortProfile = 0x280a,
  MADC_VNodeInfo = 41,
  MADC_VNodeInfo_PartitionCap = 0x2900,
  MADC_VNodeInfo_LocalPortNum = 0x2901,
  MADC_VNodeInfo_NumPorts = 0x2902,
  MADC_VNodeInfo_VNodeGUID = 0x2903,
  MADC_VPortState = 42,
  MADC_VPortState_VPortState = 0x2a00,
  MADC_Trap64_67 = 43,
  MADC_Trap64_67_GIDADDR = 0x2b00,
  MADC_Trap68_69 = 44,
  MADC_Trap68_69_COMP_MASK = 0x2c00,
  MADC_Trap68_69_WAIT_FOR_REPATH = 0x2c01,
  MADC_Trap128 = 45,
  MADC_Trap128_LIDADDR = 0x2d00,
  MADC_Trap129_131 = 46,
  MADC_Trap129_131_LIDADDR = 0x2e00,
  MADC_Trap129_131_PORTNO = 0x2e01,
  MADC_Trap144 = 47,
  MADC_Trap144_LIDADDR = 0x2f00,
  MADC_Trap144_OtherLocalChanges = 0x2f01,
  MADC_Trap144_CAPABILITYMASK = 0x2f02,
  MADC_Trap144_CapabilityMask2Change = 0x2f03,
  MADC_Trap144_HierarchyInfoChange = 0x2f04,
  MADC_Trap144_SMPriorityChange = 0x2f05,
  MADC_Trap144_LinkSpeedEnabledChange = 0x2f06,
  MADC_Trap144_LinkWidthEnabledChange = 0x2f07,
  MADC_Trap144_NodeDescriptionChange = 0x2f08,
  MADC_Trap144_CAPABILITYMASK2 = 0x2f09,
  MADC_Trap145 = 48,
  MADC_Trap145_LIDADDR = 0x3000,
  MADC_Trap145_SYSTEMIMAGEGUID = 0x3001,
  MADC_Trap256 = 49,
  MADC_Trap256_LIDADDR = 0x3100,
  MADC_Trap256_DRSLID = 0x3101,
  MADC_Trap256_METHOD = 0x3102,
  MADC_Trap256_ATTRIBUTEID = 0x3103,
  MADC_Trap256_ATTRIBUTEMODIFIER = 0x3104,
  MADC_Trap256_MKEY = 0x3105,
  MADC_Trap256_DRNotice = 0x3106,
  MADC_Trap256_DRPathTruncated = 0x3107,
  MADC_Trap256_DRHopCount = 0x3108,
  MADC_Trap256_DRNoticeReturnPath = 0x3109,
  MADC_Trap257_258 = 50,
  MADC_Trap257_258_LIDADDR1 = 0x3200,
  MADC_Trap257_258_LIDADDR2 = 0x3201,
  MADC_Trap257_258_KEY = 0x3202,
  MADC_Trap257_258_SL = 0x3203,
  MADC_Trap257_258_QP1 = 0x3204,
  MADC_Trap257_258_QP2 = 0x3205,
  MADC_Trap257_258_GIDADDR1 = 0x3206,
  MADC_Trap257_258_GIDADDR2 = 0x3207,
  MADC_Trap259 = 51,
  MADC_Trap259_DataValid = 0x3300,
  MADC_Trap259_LIDADDR1 = 0x3301,
  MADC_Trap259_LIDADDR2 = 0x3302,
  MADC_Trap259_PKEY = 0x3303,
  MADC_Trap259_SL = 0x3304,
  MADC_Trap259_QP1 = 0x3305,
  MADC_Trap259_QP2 = 0x3306,
  MADC_Trap259_GIDADDR1 = 0x3307,
  MADC_Trap259_GIDADDR2 = 0x3308,
  MADC_Trap259_SWLIDADDR = 0x3309,
  MADC_Trap259_PORTNO = 0x330a,
  MADC_ClassPortInfo = 52,
  MADC_ClassPortInfo_BaseVersion = 0x3400,
  MADC_ClassPortInfo_ClassVersion = 0x3401,
  MADC_ClassPortInfo_CapabilityMask = 0x3402,
  MADC_ClassPortInfo_CapabilityMask2 = 0x3403,
  MADC_ClassPortInfo_RespTimeValue = 0x3404,
  MADC_ClassPortInfo_RedirectGID = 0x3405,
  MADC_ClassPortInfo_RedirectTC = 0x3406,
  MADC_ClassPortInfo_RedirectSL = 0x3407,
  MADC_ClassPortInfo_RedirectFL = 0x3408,
  MADC_ClassPortInfo_RedirectLID = 0x3409,
  MADC_ClassPortInfo_RedirectP_Key = 0x340a,
  MADC_ClassPortInfo_RedirectQP = 0x340b,
  MADC_ClassPortInfo_RedirectQ_Key = 0x340c,
  MADC_ClassPortInfo_TrapGID = 0x340d,
  MADC_ClassPortInfo_TrapTC = 0x340e,
  MADC_ClassPortInfo_TrapSL = 0x340f,
  MADC_ClassPortInfo_TrapFL = 0x3410,
  MADC_ClassPortInfo_TrapLID = 0x3411,
  MADC_ClassPortInfo_TrapP_Key = 0x3412,
  MADC_ClassPortInfo_TrapHL = 0x3413,
  MADC_ClassPortInfo_TrapQP = 0x3414,
  MADC_ClassPortInfo_TrapQ_Key = 0x3415,
  MADC_Notice_SA = 53,
  MADC_Notice_SA_IsGeneric = 0x3500,
  MADC_Notice_SA_Type = 0x3501,
  MADC_Notice_SA_ProducerType = 0x3502,
  MADC_Notice_SA_TrapNumber = 0x3503,
  MADC_Notice_SA_IssuerLID = 0x3504,
  MADC_Notice_SA_NoticeToggle = 0x3505,
  MADC_Notice_SA_NoticeCount = 0x3506,
  MADC_Notice_SA_DataDetails = 0x3507,
  MADC_Notice_SA_IssuerGID = 0x3508,
  MADC_InformInfo = 54,
  MADC_InformInfo_GID = 0x3600,
  MADC_InformInfo_LIDRangeBegin = 0x3601,
  MADC_InformInfo_LIDRangeEnd = 0x3602,
  MADC_InformInfo_IsGeneric = 0x3603,
  MADC_InformInfo_Subscribe = 0x3604,
  MADC_InformInfo_Type = 0x3605,
  MADC_InformInfo_TrapNumber = 0x3606,
  MADC_InformInfo_QPN = 0x3607,
  MADC_InformInfo_RespTimeValue = 0x3608,
  MADC_InformInfo_ProducerType = 0x3609,
  MADC_NodeRecord = 55,
  MADC_NodeRecord_LID = 0x3700,
  MADC_NodeRecord_NodeInfo_BaseVersion = 0x3701,
  MADC_NodeRecord_NodeInfo_ClassVersion = 0x3702,
  MADC_NodeRecord_NodeInfo_NodeType = 0x3703,
  MADC_NodeRecord_NodeInfo_NumPorts = 0x3704,
  MADC_NodeRecord_NodeInfo_SystemImageGUID = 0x3705,
  MADC_NodeRecord_NodeInfo_NodeGUID = 0x3706,
  MADC_NodeRecord_NodeInfo_PortGUID = 0x3707,
  MADC_NodeRecord_NodeInfo_PartitionCap = 0x3708,
  MADC_NodeRecord_NodeInfo_DeviceID = 0x3709,
  MADC_NodeRecord_NodeInfo_Revision = 0x370a,
  MADC_NodeRecord_NodeInfo_LocalPortNum = 0x370b,
  MADC_NodeRecord_NodeInfo_VendorID = 0x370c,
  MADC_NodeRecord_NodeDescription_NodeString = 0x370d,
  MADC_PortInfoRecord = 56,
  MADC_PortInfoRecord_EndportLID = 0x3800,
  MADC_PortInfoRecord_PortNum = 0x3801,
  MADC_PortInfoRecord_Options = 0x3802,
  MADC_PortInfoRecord_PortInfo_M_Key = 0x3803,
  MADC_PortInfoRecord_PortInfo_GidPrefix = 0x3804,
  MADC_PortInfoRecord_PortInfo_LID = 0x3805,
  MADC_PortInfoRecord_PortInfo_MasterSMLID = 0x3806,
  MADC_PortInfoRecord_PortInfo_CapabilityMask = 0x3807,
  MADC_PortInfoRecord_PortInfo_DiagCode = 0x3808,
  MADC_PortInfoRecord_PortInfo_M_KeyLeasePeriod = 0x3809,
  MADC_PortInfoRecord_PortInfo_LocalPortNum = 0x380a,
  MADC_PortInfoRecord_PortInfo_LinkWidthEnabled = 0x380b,
  MADC_PortInfoRecord_PortInfo_LinkWidthSupported = 0x380c,
  MADC_PortInfoRecord_PortInfo_LinkWidthActive = 0x380d,
  MADC_PortInfoRecord_PortInfo_LinkSpeedSupported = 0x380e,
  MADC_PortInfoRecord_PortInfo_PortState = 0x380f,
  MADC_PortInfoRecord_PortInfo_PortPhysicalState = 0x3810,
  MADC_PortInfoRecord_PortInfo_LinkDownDefaultState = 0x3811,
  MADC_PortInfoRecord_PortInfo_M_KeyProtectBits = 0x3812,
  MADC_PortInfoRecord_PortInfo_LMC = 0x3813,
  MADC_PortInfoRecord_PortInfo_LinkSpeedActive = 0x3814,
  MADC_PortInfoRecord_PortInfo_LinkSpeedEnabled = 0x3815,
  MADC_PortInfoRecord_PortInfo_NeighborMTU = 0x3816,
  MADC_PortInfoRecord_PortInfo_MasterSMSL = 0x3817,
  MADC_PortInfoRecord_PortInfo_VLCap = 0x3818,
  MADC_PortInfoRecord_PortInfo_InitType = 0x3819,
  MADC_PortInfoRecord_PortInfo_VLHighLimit = 0x381a,
  MADC_PortInfoRecord_PortInfo_VLArbitrationHighCap = 0x381b,
  MADC_PortInfoRecord_PortInfo_VLArbitrationLowCap = 0x381c,
  MADC_PortInfoRecord_PortInfo_InitTypeReply = 0x381d,
  MADC_PortInfoRecord_PortInfo_MTUCap = 0x381e,
  MADC_PortInfoRecord_PortInfo_VLStallCount = 0x381f,
  MADC_PortInfoRecord_PortInfo_HOQLife = 0x3820,
  MADC_PortInfoRecord_PortInfo_OperationalVLs = 0x3821,
  MADC_PortInfoRecord_PortInfo_PartitionEnforcementInbound = 0x3822,
  MADC_PortInfoRecord_PortInfo_PartitionEnforcementOutbound = 0x3823,
  MADC_PortInfoRecord_PortInfo_FilterRawInbound = 0x3824,
  MADC_PortInfoRecord_PortInfo_FilterRawOutbound = 0x3825,
  MADC_PortInfoRecord_PortInfo_M_KeyViolations = 0x3826,
  MADC_PortInfoRecord_PortInfo_P_KeyViolations = 0x3827,
  MADC_PortInfoRecord_PortInfo_Q_KeyViolations = 0x3828,
  MADC_PortInfoRecord_PortInfo_GUIDCap = 0x3829,
  MADC_PortInfoRecord_PortInfo_ClientReregister = 0x382a,
  MADC_PortInfoRecord_PortInfo_MulticastPKeyTrapSuppressionEnabled = 0x382b,
  MADC_PortInfoRecord_PortInfo_SubnetTimeOut = 0x382c,
  MADC_PortInfoRecord_PortInfo_RespTimeValue = 0x382d,
  MADC_PortInfoRecord_PortInfo_LocalPhyErrors = 0x382e,
  MADC_PortInfoRecord_PortInfo_OverrunErrors = 0x382f,
  MADC_PortInfoRecord_PortInfo_MaxCreditHint = 0x3830,
  MADC_PortInfoRecord_PortInfo_LinkSpeedExtActive2 = 0x3831,
  MADC_PortInfoRecord_PortInfo_LinkSpeedExtSupported2 = 0x3832,
  MADC_PortInfoRecord_PortInfo_LinkSpeedExtEnabled2 = 0x3833,
  MADC_PortInfoRecord_PortInfo_LinkRoundTripLatency = 0x3834,
  MADC_PortInfoRecord_PortInfo_CapabilityMask2 = 0x3835,
  MADC_PortInfoRecord_PortInfo_LinkSpeedExtActive = 0x3836,
  MADC_PortInfoRecord_PortInfo_LinkSpeedExtSupported = 0x3837,
  MADC_PortInfoRecord_PortInfo_LinkSpeedExtEnabled = 0x3838,
  MADC_SLtoVLMappingTableRecord = 57,
  MADC_SLtoVLMappingTableRecord_LID = 0x3900,
  MADC_SLtoVLMappingTableRecord_InputPortNum = 0x3901,
  MADC_SLtoVLMappingTableRecord_OutputPortNum = 0x3902,
  MADC_SLtoVLMappingTableRecord_SLtoVLMappingTable_SLtoVL = 0x3903,
  MADC_SwitchInfoRecord = 58,
  MADC_SwitchInfoRecord_LID = 0x3a00,
  MADC_SwitchInfoRecord_SwitchInfo_LinearFDBCap = 0x3a01,
  MADC_SwitchInfoRecord_SwitchInfo_RandomFDBCap = 0x3a02,
  MADC_SwitchInfoRecord_SwitchInfo_MulticastFDBCap = 0x3a03,
  MADC_SwitchInfoRecord_SwitchInfo_LinearFDBTop = 0x3a04,
  MADC_SwitchInfoRecord_SwitchInfo_DefaultPort = 0x3a05,
  MADC_SwitchInfoRecord_SwitchInfo_DefaultMulticastPrimaryPort = 0x3a06,
  MADC_SwitchInfoRecord_SwitchInfo_DefaultMulticastNotPrimaryPort = 0x3a07,
  MADC_SwitchInfoRecord_SwitchInfo_LifeTimeValue = 0x3a08,
  MADC_SwitchInfoRecord_SwitchInfo_PortStateChange = 0x3a09,
  MADC_SwitchInfoRecord_SwitchInfo_OptimizedSLtoVLMappingProgramming = 0x3a0a,
  MADC_SwitchInfoRecord_SwitchInfo_LIDsPerPort = 0x3a0b,
  MADC_SwitchInfoRecord_SwitchInfo_PartitionEnforcementCap = 0x3a0c,
  MADC_SwitchInfoRecord_SwitchInfo_InboundEnforcementCap = 0x3a0d,
  MADC_SwitchInfoRecord_SwitchInfo_OutboundEnforcementCap = 0x3a0e,
  MADC_SwitchInfoRecord_SwitchInfo_FilterRawInboundCap = 0x3a0f,
  MADC_SwitchInfoRecord_SwitchInfo_FilterRawOutboundCap = 0x3a10,
  MADC_SwitchInfoRecord_SwitchInfo_EnhancedPort0 = 0x3a11,
  MADC_SwitchInfoRecord_SwitchInfo_MulticastFDBTop = 0x3a12,
  MADC_LinearForwardingTableRecord = 59,
  MADC_LinearForwardingTableRecord_LID = 0x3b00,
  MADC_LinearForwardingTableRecord_BlockNum = 0x3b01,
  MADC_LinearForwardingTableRecord_LinearForwardingTable_PortBlock = 0x3b02,
  MADC_RandomForwardingTableRecord = 60,
  MADC_RandomForwardingTableRecord_LID = 0x3c00,
  MADC_RandomForwardingTableRecord_BlockNum = 0x3c01,
  MADC_RandomForwardingTableRecord_RandomForwardingTable_LIDPortBlock = 0x3c02,
  MADC_MulticastForwardingTableRecord = 61,
  MADC_MulticastForwardingTableRecord_LID = 0x3d00,
  MADC_MulticastForwardingTableRecord_Position = 0x3d01,
  MADC_MulticastForwardingTableRecord_BlockNum = 0x3d02,
  MADC_MulticastForwardingTableRecord_MulticastForwardingTable_PortMaskBlock = 0x3d03,
  MADC_SMInfoRecord = 62,
  MADC_SMInfoRecord_LID = 0x3e00,
  MADC_SMInfoRecord_SMInfo_GUID = 0x3e01,
  MADC_SMInfoRecord_SMInfo_SM_Key = 0x3e02,
  MADC_SMInfoRecord_SMInfo_ActCount = 0x3e03,
  MADC_SMInfoRecord_SMInfo_Priority = 0x3e04,
  MADC_SMInfoRecord_SMInfo_SMState = 0x3e05,
  MADC_LinkRecord = 63,
  MADC_LinkRecord_FromLID = 0x3f00,
  MADC_LinkRecord_FromPort = 0x3f01,
  MADC_LinkRecord_ToPort = 0x3f02,
  MADC_LinkRecord_ToLID = 0x3f03,
  MADC_GUIDInfoRecord = 64,
  MADC_GUIDInfoRecord_LID = 0x4000,
  MADC_GUIDInfoRecord_BlockNum = 0x4001,
  MADC_GUIDInfoRecord_GUIDBlock = 0x4002,
  MADC_ServiceRecord = 65,
  MADC_ServiceRecord_ServiceID = 0x4100,
  MADC_ServiceRecord_ServiceGID = 0x4101,
  MADC_ServiceRecord_ServiceP_Key = 0x4102,
  MADC_ServiceRecord_ServiceLease = 0x4103,
  MADC_ServiceRecord_ServiceKey = 0x4104,
  MADC_ServiceRecord_ServiceName = 0x4105,
  MADC_ServiceRecord_ServiceData8 = 0x4106,
  MADC_ServiceRecord_ServiceData16 = 0x4107,
  MADC_ServiceRecord_ServiceData32 = 0x4108,
  MADC_ServiceRecord_ServiceData64 = 0x4109,
  MADC_P_KeyTableRecord = 66,
  MADC_P_KeyTableRecord_LID = 0x4200,
  MADC_P_KeyTableRecord_BlockNum = 0x4201,
  MADC_P_KeyTableRecord_PortNum = 0x4202,
  MADC_P_KeyTableRecord_P_KeyTable_P_KeyTableBlock = 0x4203,
  MADC_PathRecord = 67,
  MADC_PathRecord_ServiceID = 0x4300,
  MADC_PathRecord_DGID = 0x4301,
  MADC_PathRecord_SGID = 0x4302,
  MADC_PathRecord_DLID = 0x4303,
  MADC_PathRecord_SLID = 0x4304,
  MADC_PathRecord_RawTraffic = 0x4305,
  MADC_PathRecord_FlowLabel = 0x4306,
  MADC_PathRecord_HopLimit = 0x4307,
  MADC_PathRecord_TClass = 0x4308,
  MADC_PathRecord_Reversible = 0x4309,
  MADC_PathRecord_NumbPath = 0x430a,
  MADC_PathRecord_P_Key = 0x430b,
  MADC_PathRecord_QoSClass = 0x430c,
  MADC_PathRecord_SL = 0x430d,
  MADC_PathRecord_MTUSelector = 0x430e,
  MADC_PathRecord_MTU = 0x430f,
  MADC_PathRecord_RateSelector = 0x4310,
  MADC_PathRecord_Rate = 0x4311,
  MADC_PathRecord_PacketLifeTimeSelector = 0x4312,
  MADC_PathRecord_PacketLifeTime = 0x4313,
  MADC_PathRecord_Preference = 0x4314,
  MADC_PathRecord_ReversePathPKeyMemberBit = 0x4315,
  MADC_VLArbitrationTableRecord = 68,
  MADC_VLArbitrationTableRecord_LID = 0x4400,
  MADC_VLArbitrationTableRecord_OutputPortNum = 0x4401,
  MADC_VLArbitrationTableRecord_BlockNum = 0x4402,
  MADC_VLArbitrationTableRecord_VLArbitrationTable_VLWeightPairs = 0x4403,
  MADC_MCMemberRecord = 69,
  MADC_MCMemberRecord_MGID = 0x4500,
  MADC_MCMemberRecord_PortGID = 0x4501,
  MADC_MCMemberRecord_Q_Key = 0x4502,
  MADC_MCMemberRecord_MLID = 0x4503,
  MADC_MCMemberRecord_MTUSelector = 0x4504,
  MADC_MCMemberRecord_MTU = 0x4505,
  MADC_MCMemberRecord_TClass = 0x4506,
  MADC_MCMemberRecord_P_Key = 0x4507,
  MADC_MCMemberRecord_RateSelector = 0x4508,
  MADC_MCMemberRecord_Rate = 0x4509,
  MADC_MCMemberRecord_PacketLifeTimeSelector = 0x450a,
  MADC_MCMemberRecord_PacketLifeTime = 0x450b,
  MADC_MCMemberRecord_SL = 0x450c,
  MADC_MCMemberRecord_FlowLabel = 0x450d,
  MADC_MCMemberRecord_HopLimit = 0x450e,
  MADC_MCMemberRecord_Scope = 0x450f,
  MADC_MCMemberRecord_JoinState = 0x4510,
  MADC_MCMemberRecord_ProxyJoin = 0x4511,
  MADC_TraceRecord = 70,
  MADC_TraceRecord_GIDPrefix = 0x4600,
  MADC_TraceRecord_IDGeneration = 0x4601,
  MADC_TraceRecord_NodeType = 0x4602,
  MADC_TraceRecord_NodeID = 0x4603,
  MADC_TraceRecord_ChassisID = 0x4604,
  MADC_TraceRecord_EntryPortID = 0x4605,
  MADC_TraceRecord_ExitPortID = 0x4606,
  MADC_TraceRecord_EntryPort = 0x4607,
  MADC_TraceRecord_ExitPort = 0x4608,
  MADC_MultiPathRecord = 71,
  MADC_MultiPathRecord_RawTraffic = 0x4700,
  MADC_MultiPathRecord_FlowLabel = 0x4701,
  MADC_MultiPathRecord_HopLimit = 0x4702,
  MADC_MultiPathRecord_TClass = 0x4703,
  MADC_MultiPathRecord_Reversible = 0x4704,
  MADC_MultiPathRecord_NumbPath = 0x4705,
  MADC_MultiPathRecord_P_Key = 0x4706,
  MADC_MultiPathRecord_QoSClass = 0x4707,
  MADC_MultiPathRecord_SL = 0x4708,
  MADC_MultiPathRecord_MTUSelector = 0x4709,
  MADC_MultiPathRecord_MTU = 0x470a,
  MADC_MultiPathRecord_RateSelector = 0x470b,
  MADC_MultiPathRecord_Rate = 0x470c,
  MADC_MultiPathRecord_PacketLifeTimeSelector = 0x470d,
  MADC_MultiPathRecord_PacketLifeTime = 0x470e,
  MADC_MultiPathRecord_ServiceID8MSB = 0x470f,
  MADC_MultiPathRecord_IndependenceSelector = 0x4710,
  MADC_MultiPathRecord_GIDScope = 0x4711,
  MADC_MultiPathRecord_SGIDCount = 0x4712,
  MADC_MultiPathRecord_DGIDCount = 0x4713,
  MADC_MultiPathRecord_ServiceID56LSB = 0x4714,
  MADC_MultiPathRecord_SDGID = 0x4715,
  MADC_ServiceAssociationRecord = 72,
  MADC_ServiceAssociationRecord_ServiceKey = 0x4800,
  MADC_ServiceAssociationRecord_ServiceName = 0x4801,
  MADC_PortInfoExtendedRecord = 73,
  MADC_PortInfoExtendedRecord_EndportLID = 0x4900,
  MADC_PortInfoExtendedRecord_PortNum = 0x4901,
  MADC_PortInfoExtendedRecord_Options = 0x4902,
  MADC_PortInfoExtendedRecord_PortInfoExtended_CapabilityMask = 0x4903,
  MADC_PortInfoExtendedRecord_PortInfoExtended_FECModeActive = 0x4904,
  MADC_PortInfoExtendedRecord_PortInfoExtended_FDRFECModeSupported = 0x4905,
  MADC_PortInfoExtendedRecord_PortInfoExtended_FDRFECModeEnabled = 0x4906,
  MADC_PortInfoExtendedRecord_PortInfoExtended_EDRFECModeSupported = 0x4907,
  MADC_PortInfoExtendedRecord_PortInfoExtended_EDRFECModeEnabled = 0x4908,
  MADC_PortInfoExtendedRecord_PortInfoExtended_HDRFECModeSupported = 0x4909,
  MADC_PortInfoExtendedRecord_PortInfoExtended_HDRFECModeEnabled = 0x490a,
  MADC_PortInfoExtendedRecord_PortInfoExtended_NDRFECModeSupported = 0x490b,
  MADC_PortInfoExtendedRecord_PortInfoExtended_NDRFECModeEnabled = 0x490c,
  MADC_EnhQoSArbiterInfoRecord = 74,
  MADC_EnhQoSArbiterInfoRecord_LID = 0x4a00,
  MADC_EnhQoSArbiterInfoRecord_EnhQoSArbiterInfo_CapabilityMask = 0x4a01,
  MADC_EnhQoSArbiterInfoRecord_EnhQoSArbiterInfo_NumberOfVLGroupsCap = 0x4a02,
  MADC_EnhQoSArbiterInfoRecord_EnhQoSArbiterInfo_QoSArbiterSLCap = 0x4a03,
  MADC_EnhQoSArbiterInfoRecord_EnhQoSArbiterInfo_RateLimiterGranularityCap = 0x4a04,
  MADC_EnhQoSArbiterInfoRecord_EnhQoSArbiterInfo_RateLimiterGranularityEnabled = 0x4a05,
  MADC_EnhQoSArbiterInfoRecord_EnhQoSArbiterInfo_MinBWGranularityCap = 0x4a06,
  MADC_EnhQoSArbiterInfoRecord_EnhQoSArbiterInfo_MinBWGranularityEnabled = 0x4a07,
  MADC_EnhVLGroupsArbiterRecord = 75,
  MADC_EnhVLGroupsArbiterRecord_LID = 0x4b00,
  MADC_EnhVLGroupsArbiterRecord_OutputPortNum = 0x4b01,
  MADC_EnhVLGroupsArbiterRecord_BWTypeAndReserved = 0x4b02,
  MADC_EnhVLGroupsArbiterRecord_EnhPortVLArbiter_Groups_VLGroupMask = 0x4b03,
  MADC_EnhVLGroupsArbiterRecord_EnhPortVLArbiter_Groups_PortRateLimiter = 0x4b04,
  MADC_EnhVLGroupsArbiterRecord_EnhPortVLArbiter_Groups_VLGroupVLMask = 0x4b05,
  MADC_EnhVLGroupsArbiterRecord_EnhPortVLArbiter_Groups_BWPerVLGroup = 0x4b06,
  MADC_EnhVLArbiterRecord = 76,
  MADC_EnhVLArbiterRecord_LID = 0x4c00,
  MADC_EnhVLArbiterRecord_OutputPortNum = 0x4c01,
  MADC_EnhVLArbiterRecord_BWTypeAndReserved = 0x4c02,
  MADC_EnhVLArbiterRecord_EnhPortVLArbiter_VLs_VLMask = 0x4c03,
  MADC_EnhVLArbiterRecord_EnhPortVLArbiter_VLs_BWPerVL = 0x4c04,
  MADC_EnhSLArbiterRecord = 77,
  MADC_EnhSLArbiterRecord_LID = 0x4d00,
  MADC_EnhSLArbiterRecord_OutputPortNum = 0x4d01,
  MADC_EnhSLArbiterRecord_EnhSLArbiter_BWPerSL = 0x4d02,
  MADC_InformInfoRecord = 78,
  MADC_InformInfoRecord_SubscriberGID = 0x4e00,
  MADC_InformInfoRecord_Enum = 0x4e01,
  MADC_InformInfoRecord_InformInfo_GID = 0x4e02,
  MADC_InformInfoRecord_InformInfo_LIDRangeBegin = 0x4e03,
  MADC_InformInfoRecord_InformInfo_LIDRangeEnd = 0x4e04,
  MADC_InformInfoRecord_InformInfo_IsGeneric = 0x4e05,
  MADC_InformInfoRecord_InformInfo_Subscribe = 0x4e06,
  MADC_InformInfoRecord_InformInfo_Type = 0x4e07,
  MADC_InformInfoRecord_InformInfo_TrapNumber = 0x4e08,
  MADC_InformInfoRecord_InformInfo_QPN = 0x4e09,
  MADC_InformInfoRecord_InformInfo_RespTimeValue = 0x4e0a,
  MADC_InformInfoRecord_InformInfo_ProducerType = 0x4e0b,
  MADC_VendorHeader = 79,
  MADC_VendorHeader_BaseVersion = 0x4f00,
  MADC_VendorHeader_MgmtClass = 0x4f01,
  MADC_VendorHeader_ClassVersion = 0x4f02,
  MADC_VendorHeader_R = 0x4f03,
  MADC_VendorHeader_Method = 0x4f04,
  MADC_VendorHeader_Status = 0x4f05,
  MADC_VendorHeader_ClassSpecific = 0x4f06,
  MADC_VendorHeader_TransactionID = 0x4f07,
  MADC_VendorHeader_AttributeID = 0x4f08,
  MADC_VendorHeader_AdditionalStatus = 0x4f09,
  MADC_VendorHeader_AttributeModifier = 0x4f0a,
  MADC_VendorHeader_RMPPVersion = 0x4f0b,
  MADC_VendorHeader_RMPPType = 0x4f0c,
  MADC_VendorHeader_RRespTime = 0x4f0d,
  MADC_VendorHeader_RMPPFlags = 0x4f0e,
  MADC_VendorHeader_RMPPStatus = 0x4f0f,
  MADC_VendorHeader_Data1 = 0x4f10,
  MADC_VendorHeader_Data2 = 0x4f11,
  MADC_VendorHeader_OUI = 0x4f12,
  MADC_PMHeader = 80,
  MADC_PMHeader_BaseVersion = 0x5000,
  MADC_PMHeader_MgmtClass = 0x5001,
  MADC_PMHeader_ClassVersion = 0x5002,
  MADC_PMHeader_R = 0x5003,
  MADC_PMHeader_Method = 0x5004,
  MADC_PMHeader_Status = 0x5005,
  MADC_PMHeader_ClassSpecific = 0x5006,
  MADC_PMHeader_TransactionID = 0x5007,
  MADC_PMHeader_AttributeID = 0x5008,
  MADC_PMHeader_AdditionalStatus = 0x5009,
  MADC_PMHeader_AttributeModifier = 0x500a,
  MADC_PMHeader_Data = 0x500b,
  MADC_PortCounters = 81,
  MADC_PortCounters_PortSelect = 0x5100,
  MADC_PortCounters_CounterSelect = 0x5101,
  MADC_PortCounters_SymbolErrorCounter = 0x5102,
  MADC_PortCounters_LinkErrorRecoveryCounter = 0x5103,
  MADC_PortCounters_LinkDownedCounter = 0x5104,
  MADC_PortCounters_PortRcvErrors = 0x5105,
  MADC_PortCounters_PortRcvRemotePhysicalErrors = 0x5106,
  MADC_PortCounters_PortRcvSwitchRelayErrors = 0x5107,
  MADC_PortCounters_PortXmitDiscards = 0x5108,
  MADC_PortCounters_PortXmitConstraintErrors = 0x5109,
  MADC_PortCounters_PortRcvConstraintErrors = 0x510a,
  MADC_PortCounters_CounterSelect2 = 0x510b,
  MADC_PortCounters_LocalLinkIntegrityErrors = 0x510c,
  MADC_PortCounters_ExcessiveBufferOverrunErrors = 0x510d,
  MADC_PortCounters_QP1Dropped = 0x510e,
  MADC_PortCounters_VL15Dropped = 0x510f,
  MADC_PortCounters_PortXmitData = 0x5110,
  MADC_PortCounters_PortRcvData = 0x5111,
  MADC_PortCounters_PortXmitPkts = 0x5112,
  MADC_PortCounters_PortRcvPkts = 0x5113,
  MADC_PortCounters_PortXmitWait = 0x5114,
  MADC_PortRcvErrorDetails = 82,
  MADC_PortRcvErrorDetails_PortSelect = 0x5200,
  MADC_PortRcvErrorDetails_CounterSelect = 0x5201,
  MADC_PortRcvErrorDetails_PortLocalPhysicalErrors = 0x5202,
  MADC_PortRcvErrorDetails_PortMalformedPacketErrors = 0x5203,
  MADC_PortRcvErrorDetails_PortBufferOverrunErrors = 0x5204,
  MADC_PortRcvErrorDetails_PortDLIDMappingErrors = 0x5205,
  MADC_PortRcvErrorDetails_PortVLMappingErrors = 0x5206,
  MADC_PortRcvErrorDetails_PortLoopingErrors = 0x5207,
  MADC_PortXmitDiscardDetails = 83,
  MADC_PortXmitDiscardDetails_PortSelect = 0x5300,
  MADC_PortXmitDiscardDetails_CounterSelect = 0x5301,
  MADC_PortXmitDiscardDetails_PortInactiveDiscards = 0x5302,
  MADC_PortXmitDiscardDetails_PortNeighborMTUDiscards = 0x5303,
  MADC_PortXmitDiscardDetails_PortSwLifetimeLimitDiscards = 0x5304,
  MADC_PortXmitDiscardDetails_PortSwHOQLifetimeLimitDiscards = 0x5305,
  MADC_PortCountersExtended = 84,
  MADC_PortCountersExtended_PortSelect = 0x5400,
  MADC_PortCountersExtended_CounterSelect = 0x5401,
  MADC_PortCountersExtended_CounterSelect2 = 0x5402,
  MADC_PortCountersExtended_PortXmitData = 0x5403,
  MADC_PortCountersExtended_PortRcvData = 0x5404,
  MADC_PortCountersExtended_PortXmitPkts = 0x5405,
  MADC_PortCountersExtended_PortRcvPkts = 0x5406,
  MADC_PortCountersExtended_PortUnicastXmitPkts = 0x5407,
  MADC_PortCountersExtended_PortUnicastRcvPkts = 0x5408,
  MADC_PortCountersExtended_PortMulticastXmitPkts = 0x5409,
  MADC_PortCountersExtended_PortMulticastRcvPkts = 0x540a,
  MADC_PortCountersExtended_SymbolErrorCounter = 0x540b,
  MADC_PortCountersExtended_LinkErrorRecoveryCounter = 0x540c,
  MADC_PortCountersExtended_LinkDownedCounter = 0x540d,
  MADC_PortCountersExtended_PortRcvErrors = 0x540e,
  MADC_PortCountersExtended_PortRcvRemotePhysicalErrors = 0x540f,
  MADC_PortCountersExtended_PortRcvSwitchRelayErrors = 0x5410,
  MADC_PortCountersExtended_PortXmitDiscards = 0x5411,
  MADC_PortCountersExtended_PortXmitConstraintErrors = 0x5412,
  MADC_PortCountersExtended_PortRcvConstraintErrors = 0x5413,
  MADC_PortCountersExtended_LocalLinkIntegrityErrors = 0x5414,
  MADC_PortCountersExtended_ExcessiveBufferOverrunErrors = 0x5415,
  MADC_PortCountersExtended_VL15Dropped = 0x5416,
  MADC_PortCountersExtended_PortXmitWait = 0x5417,
  MADC_PortCountersExtended_QP1Dropped = 0x5418,
  MADC_PortOpRcvCounters = 85,
  MADC_PortOpRcvCounters_OpCode = 0x5500,
  MADC_PortOpRcvCounters_PortSelect = 0x5501,
  MADC_PortOpRcvCounters_CounterSelect = 0x5502,
  MADC_PortOpRcvCounters_PortOpRcvPkts = 0x5503,
  MADC_PortOpRcvCounters_PortOpRcvData = 0x5504,
  MADC_PortVLOpPackets = 86,
  MADC_PortVLOpPackets_OpCode = 0x5600,
  MADC_PortVLOpPackets_PortSelect = 0x5601,
  MADC_PortVLOpPackets_CounterSelect = 0x5602,
  MADC_PortVLOpPackets_PortVLOpPackets = 0x5603,
  MADC_PortVLOpData = 87,
  MADC_PortVLOpData_OpCode = 0x5700,
  MADC_PortVLOpData_PortSelect = 0x5701,
  MADC_PortVLOpData_CounterSelect = 0x5702,
  MADC_PortVLOpData_PortVLOpData = 0x5703,
  MADC_PortXmitDataSL = 88,
  MADC_PortXmitDataSL_PortSelect = 0x5800,
  MADC_PortXmitDataSL_CounterSelect = 0x5801,
  MADC_PortXmitDataSL_PortXmitDataSL = 0x5802,
  MADC_PortRcvDataSL = 89,
  MADC_PortRcvDataSL_PortSelect = 0x5900,
  MADC_PortRcvDataSL_CounterSelect = 0x5901,
  MADC_PortRcvDataSL_PortRcvDataSL = 0x5902,
  MADC_PortFlowCtlCounters = 90,
  MADC_PortFlowCtlCounters_PortSelect = 0x5a00,
  MADC_PortFlowCtlCounters_CounterSelect = 0x5a01,
  MADC_PortFlowCtlCounters_PortXmitFlowPkts = 0x5a02,
  MADC_PortFlowCtlCounters_PortRcvFlowPkts = 0x5a03,
  MADC_PortVLXmitFlowCtlUpdateErrors = 91,
  MADC_PortVLXmitFlowCtlUpdateErrors_PortSelect = 0x5b00,
  MADC_PortVLXmitFlowCtlUpdateErrors_CounterSelect = 0x5b01,
  MADC_PortVLXmitFlowCtlUpdateErrors_PortVLXmitFlowCtlUpdateErrors = 0x5b02,
  MADC_PortVLXmitWaitCounters = 92,
  MADC_PortVLXmitWaitCounters_PortSelect = 0x5c00,
  MADC_PortVLXmitWaitCounters_CounterSelect = 0x5c01,
  MADC_PortVLXmitWaitCounters_PortVLXmitWait = 0x5c02,
  MADC_SwPortVLCongestion = 93,
  MADC_SwPortVLCongestion_PortSelect = 0x5d00,
  MADC_SwPortVLCongestion_CounterSelect = 0x5d01,
  MADC_SwPortVLCongestion_SWPortVLCongestion = 0x5d02,
  MADC_PortRcvConCtrl = 94,
  MADC_PortRcvConCtrl_PortSelect = 0x5e00,
  MADC_PortRcvConCtrl_CounterSelect = 0x5e01,
  MADC_PortRcvConCtrl_PortPktRcvFECN = 0x5e02,
  MADC_PortRcvConCtrl_PortPktRcvBECN = 0x5e03,
  MADC_PortSLRcvFECN = 95,
  MADC_PortSLRcvFECN_PortSelect = 0x5f00,
  MADC_PortSLRcvFECN_CounterSelect = 0x5f01,
  MADC_PortSLRcvFECN_PortSLRcvFECN = 0x5f02,
  MADC_PortSLRcvBECN = 96,
  MADC_PortSLRcvBECN_PortSelect = 0x6000,
  MADC_PortSLRcvBECN_CounterSelect = 0x6001,
  MADC_PortSLRcvBECN_PortSLRcvBECN = 0x6002,
  MADC_PortXmitConCtrl = 97,
  MADC_PortXmitConCtrl_PortSelect = 0x6100,
  MADC_PortXmitConCtrl_CounterSelect = 0x6101,
  MADC_PortXmitConCtrl_PortXmitTimeCong = 0x6102,
  MADC_PortVLXmitTimeCong = 98,
  MADC_PortVLXmitTimeCong_PortSelect = 0x6200,
  MADC_PortVLXmitTimeCong_CounterSelect = 0x6201,
  MADC_PortVLXmitTimeCong_PortVLXmitTimeCong = 0x6202,
  MADC_PortSamplesControl = 99,
  MADC_PortSamplesControl_OpCode = 0x6300,
  MADC_PortSamplesControl_PortSelect = 0x6301,
  MADC_PortSamplesControl_Tick = 0x6302,
  MADC_PortSamplesControl_CounterWidth = 0x6303,
  MADC_PortSamplesControl_CounterMask0 = 0x6304,
  MADC_PortSamplesControl_CounterMasks1to9 = 0x6305,
  MADC_PortSamplesControl_CounterMasks10to14 = 0x6306,
  MADC_PortSamplesControl_SampleMechanisms = 0x6307,
  MADC_PortSamplesControl_SampleStatus = 0x6308,
  MADC_PortSamplesControl_OptionMask = 0x6309,
  MADC_PortSamplesControl_VendorMask = 0x630a,
  MADC_PortSamplesControl_SampleStart = 0x630b,
  MADC_PortSamplesControl_SampleInterval = 0x630c,
  MADC_PortSamplesControl_Tag = 0x630d,
  MADC_PortSamplesControl_CounterSelect = 0x630e,
  MADC_PortSamplesControl_SamplesOnlyOptionMask = 0x630f,
  MADC_PortSamplesResult = 100,
  MADC_PortSamplesResult_Tag = 0x6400,
  MADC_PortSamplesResult_SampleStatus = 0x6401,
  MADC_PortSamplesResult_Counter = 0x6402,
  MADC_PortExtendedSpeedsCounters = 101,
  MADC_PortExtendedSpeedsCounters_PortSelect = 0x6500,
  MADC_PortExtendedSpeedsCounters_CounterSelect = 0x6501,
  MADC_PortExtendedSpeedsCounters_SyncHeaderErrorCounter = 0x6502,
  MADC_PortExtendedSpeedsCounters_UnknownBlockCounter = 0x6503,
  MADC_PortExtendedSpeedsCounters_ErrorDetectionCounter = 0x6504,
  MADC_PortExtendedSpeedsCounters_FECCorrectableBlockCounter = 0x6505,
  MADC_PortExtendedSpeedsCounters_FECUncorrectableBlockCounter = 0x6506,
  MADC_PortExtendedSpeedsCounters_RSFEC = 102,
  MADC_PortExtendedSpeedsCounters_RSFEC_PortSelect = 0x6600,
  MADC_PortExtendedSpeedsCounters_RSFEC_CounterSelect = 0x6601,
  MADC_PortExtendedSpeedsCounters_RSFEC_SyncHeaderErrorCounter = 0x6602,
  MADC_PortExtendedSpeedsCounters_RSFEC_UnknownBlockCounter = 0x6603,
  MADC_PortExtendedSpeedsCounters_RSFEC_FECCorrectableSymbolCounter = 0x6604,
  MADC_PortExtendedSpeedsCounters_RSFEC_PortFECCorrectableBlockCounter = 0x6605,
  MADC_PortExtendedSpeedsCounters_RSFEC_PortFECUncorrectableBlockCounter = 0x6606,
  MADC_PortExtendedSpeedsCounters_RSFEC_PortFECCorrectedSymbolCounter = 0x6607,
};

// A port's counts, and their number.
enum {
  MADC_COUNT_SymbolErrorCounter = 0,
  MADC_COUNT_LinkErrorRecoveryCounter = 1,
  MADC_COUNT_LinkDownedCounter = 2,
  MADC_COUNT_PortRcvErrors = 3,
  MADC_COUNT_PortRcvRemotePhysicalErrors = 4,
  MADC_COUNT_PortRcvSwitchRelayErrors = 5,
  MADC_COUNT_PortXmitDiscards = 6,
  MADC_COUNT_PortXmitConstraintErrors = 7,
  MADC_COUNT_PortRcvConstraintErrors = 8,
  MADC_COUNT_LocalLinkIntegrityErrors = 9,
  MADC_COUNT_ExcessiveBufferOverrunErrors = 10,
  MADC_COUNT_VL15Dropped = 11,
  MADC_COUNT_PortXmitWait = 12,
  MADC_COUNT_QP1Dropped = 13,
  MADC_COUNT_PortLocalPhysicalErrors = 14,
  MADC_COUNT_PortMalformedPacketErrors = 15,
  MADC_COUNT_PortBufferOverrunErrors = 16,
  MADC_COUNT_PortDLIDMappingErrors = 17,
  MADC_COUNT_PortVLMappingErrors = 18,
  MADC_COUNT_PortLoopingErrors = 19,
  MADC_COUNT_PortInactiveDiscards = 20,
  MADC_COUNT_PortNeighborMTUDiscards = 21,
  MADC_COUNT_PortSwLifetimeLimitDiscards = 22,
  MADC_COUNT_PortSwHOQLifetimeLimitDiscards = 23,
  MADC_COUNT_PortXmitData = 24,
  MADC_COUNT_PortRcvData = 25,
  MADC_COUNT_PortXmitPkts = 26,
  MADC_COUNT_PortRcvPkts = 27,
  MADC_COUNT_PortUnicastXmitPkts = 28,
  MADC_COUNT_PortUnicastRcvPkts = 29,
  MADC_COUNT_PortMulticastXmitPkts = 30,
  MADC_COUNT_PortMulticastRcvPkts = 31,
  MADC_COUNTS = 32,
};

#endif // MADC_H
