/* SPDX-License-Identifier: MIT OR Apache-2.0 */
/* What the parts of the test module share. */

#include <rdma/ib_verbs.h>

#define MAX_PORTS 4
#define MAD_SIZE 256
#define P_KEYS 2

/* The relay carries frames of one size, little-endian. tests/src/kernel/frame.rs is its far end. */
enum frame_kind {
	FRAME_ADD = 1,	/* in: register an adapter whose ports have been described */
	FRAME_REMOVE,	/* in: unregister it */
	FRAME_PORT,	/* in: a port's attributes */
	FRAME_SYNC,	/* in: echoed once all earlier frames have taken effect */
	FRAME_LOCAL,	/* out: a MAD for the adapter itself. in: process_mad's result, and the reply */
	FRAME_WIRE,	/* out: a packet for the link. in: a packet from it */
};

struct port_state {
	u8 gid[16];
	u32 capabilities;
	u16 lid, sm_lid, capabilities2, speed;
	u8 state, phys_state, width, lmc, sm_sl, has_smi;
	u16 p_keys[P_KEYS];
} __packed;

struct identity {
	char name[64];
	char description[64];
	char board_id[16];
	__be64 guid, system_guid;
	u16 device_id;
	u8 ports;
	u8 planes; /* 0 unless it is multi-plane */
	u8 is_virtual;
} __packed;

struct frame {
	u8 kind, adapter, port;
	u8 detail; /* the queue pair of a packet, or the result for a local MAD */
	u16 lid;   /* the far end of a packet */
	u8 is_plane; /* whether the port is one of the adapter's SMI device */
	u8 p_key_index; /* of a packet for the link */
	union {
		u8 mad[MAD_SIZE];
		struct port_state state;
		struct identity identity;
	};
} __packed;

/* An adapter, or the SMI device of one, which has the same index and a port for each plane. */
struct adapter {
	struct ib_device ib;
	u8 index;
	struct identity identity;
	bool is_smi;
	struct adapter *smi;
	/* Stands for the PCI function. */
	struct platform_device *function;
	/* Indexed by port number and queue pair number. */
	struct model_qp *qps[MAX_PORTS + 1][2];
};

#define to_adapter(pointer) container_of(pointer, struct adapter, ib)

/* relay.c */
void relay_send(const struct frame *frame);
int relay_local(struct frame *frame);
struct port_state relay_port(u8 adapter, bool is_plane, u8 port);
void relay_set_smi(struct adapter *adapter, struct adapter *smi);

/* adapter.c */
struct adapter *adapter_add(u8 index, const struct identity *identity);
void adapter_remove(struct adapter *adapter);

/* verbs.c */
extern const struct ib_device_ops verbs_operations;
void adapter_receive(struct adapter *adapter, const struct frame *frame);
