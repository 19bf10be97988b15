// SPDX-License-Identifier: MIT OR Apache-2.0
/* As much of a verbs provider as the kernel's MAD layer needs: QP0 and QP1 on each port. */

#include <linux/kfifo.h>
#include <linux/module.h>
#include <linux/version.h>
#include <rdma/ib_mad.h>

#include "ibmodel.h"

struct model_pd {
	struct ib_pd ib;
};

struct model_ah {
	struct ib_ah ib;
	struct rdma_ah_attr attr;
};

struct model_cq {
	struct ib_cq ib;
	spinlock_t lock;
	DECLARE_KFIFO_PTR(entries, struct ib_wc);
};

/* With no DMA device, an address is a kernel pointer. */
struct receive_buffer {
	struct ib_cqe *cqe;
	u8 *bytes;
};

struct model_qp {
	struct ib_qp ib;
	u8 port;
	spinlock_t lock;
	DECLARE_KFIFO_PTR(buffers, struct receive_buffer);
};

#define to_ah(pointer) container_of(pointer, struct model_ah, ib)
#define to_cq(pointer) container_of(pointer, struct model_cq, ib)
#define to_qp(pointer) container_of(pointer, struct model_qp, ib)

static struct port_state port_of(struct ib_device *device, u32 port)
{
	struct adapter *adapter = to_adapter(device);
	struct port_state state = relay_port(adapter->index, adapter->is_smi, port);

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 7, 0)
	/* It knows no XDR. */
	state.speed = min_t(u16, state.speed, IB_SPEED_NDR);
#endif
	return state;
}

static struct frame frame_from(u8 kind, struct ib_device *device, u32 port)
{
	struct adapter *adapter = to_adapter(device);

	return (struct frame){
		.kind = kind, .adapter = adapter->index, .port = port, .is_plane = adapter->is_smi
	};
}

static int query_device(struct ib_device *device, struct ib_device_attr *attr, struct ib_udata *u)
{
	attr->sys_image_guid = to_adapter(device)->identity.system_guid;
	attr->kernel_cap_flags = IBK_LOCAL_DMA_LKEY;
	attr->max_pkeys = P_KEYS;
	return 0;
}

static int query_port(struct ib_device *device, u32 port, struct ib_port_attr *attr)
{
	struct port_state state = port_of(device, port);

	*attr = (struct ib_port_attr){
		.state = state.state,
		.phys_state = state.phys_state,
		.lid = state.lid,
		.sm_lid = state.sm_lid,
		.lmc = state.lmc,
		.sm_sl = state.sm_sl,
		.port_cap_flags = state.capabilities,
		.port_cap_flags2 = state.capabilities2,
		.active_width = state.width,
		.active_speed = state.speed,
		.max_mtu = IB_MTU_4096,
		.active_mtu = IB_MTU_4096,
		.gid_tbl_len = 1,
		.pkey_tbl_len = P_KEYS,
	};
	return 0;
}

static int get_port_immutable(struct ib_device *device, u32 port, struct ib_port_immutable *fixed)
{
	fixed->gid_tbl_len = 1;
	fixed->pkey_tbl_len = P_KEYS;
	fixed->max_mad_size = MAD_SIZE;
	fixed->core_cap_flags = RDMA_CORE_PORT_IBA_IB;
	if (to_adapter(device)->is_smi)
		fixed->core_cap_flags = RDMA_CORE_CAP_IB_MAD | RDMA_CORE_CAP_IB_SMI;
	else if (!port_of(device, port).has_smi)
		fixed->core_cap_flags &= ~RDMA_CORE_CAP_IB_SMI;
	return 0;
}

static int query_gid(struct ib_device *device, u32 port, int index, union ib_gid *gid)
{
	struct port_state state = port_of(device, port);

	memcpy(gid->raw, state.gid, sizeof(gid->raw));
	return 0;
}

static int query_pkey(struct ib_device *device, u32 port, u16 index, u16 *pkey)
{
	if (index >= P_KEYS)
		return -EINVAL;
	*pkey = port_of(device, port).p_keys[index];
	return 0;
}

static void get_dev_fw_str(struct ib_device *device, char *text)
{
	strscpy(text, "1.0.0", IB_FW_VERSION_NAME_MAX);
}

static int process_mad(struct ib_device *device, int flags, u32 port, const struct ib_wc *wc,
		       const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out,
		       size_t *out_size, u16 *out_pkey_index)
{
	struct frame frame = frame_from(FRAME_LOCAL, device, port);
	bool is_directed = in->mad_hdr.mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE;
	bool is_for_sysfs = in->mad_hdr.mgmt_class == IB_MGMT_CLASS_PERF_MGMT && !wc;
	int result;

	/* The kernel also shows us every packet that arrives. */
	if (!(is_directed || is_for_sysfs) || in->mad_hdr.method & IB_MGMT_METHOD_RESP)
		return IB_MAD_RESULT_SUCCESS;
	memcpy(frame.mad, in, MAD_SIZE);
	result = relay_local(&frame);
	memcpy(out, frame.mad, MAD_SIZE);
	return result;
}

static int keep_no_pd(struct ib_pd *pd, struct ib_udata *u)
{
	return 0;
}

static int create_ah(struct ib_ah *ah, struct rdma_ah_init_attr *init, struct ib_udata *u)
{
	to_ah(ah)->attr = *init->ah_attr;
	return 0;
}

static int query_ah(struct ib_ah *ah, struct rdma_ah_attr *attr)
{
	*attr = to_ah(ah)->attr;
	return 0;
}

static int destroy_ah(struct ib_ah *ah, u32 flags)
{
	return 0;
}

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 11, 0)
static int create_cq(struct ib_cq *cq, const struct ib_cq_init_attr *attr,
		     struct uverbs_attr_bundle *u)
#else
static int create_cq(struct ib_cq *cq, const struct ib_cq_init_attr *attr, struct ib_udata *u)
#endif
{
	spin_lock_init(&to_cq(cq)->lock);
	return kfifo_alloc(&to_cq(cq)->entries, attr->cqe, GFP_KERNEL);
}

static int destroy_cq(struct ib_cq *cq, struct ib_udata *u)
{
	kfifo_free(&to_cq(cq)->entries);
	return 0;
}

static int poll_cq(struct ib_cq *cq, int count, struct ib_wc *entries)
{
	return kfifo_out_spinlocked(&to_cq(cq)->entries, entries, count, &to_cq(cq)->lock);
}

/* Every completion notifies, asked or not. */
static int req_notify_cq(struct ib_cq *cq, enum ib_cq_notify_flags flags)
{
	return flags & IB_CQ_REPORT_MISSED_EVENTS && !kfifo_is_empty(&to_cq(cq)->entries);
}

static void add_completion(struct ib_cq *cq, const struct ib_wc *entry)
{
	WARN_ON(!kfifo_in_spinlocked(&to_cq(cq)->entries, entry, 1, &to_cq(cq)->lock));
	cq->comp_handler(cq, cq->cq_context);
}

static int create_qp(struct ib_qp *ib, struct ib_qp_init_attr *init, struct ib_udata *u)
{
	struct model_qp *qp = to_qp(ib);

	if (init->qp_type != IB_QPT_SMI && init->qp_type != IB_QPT_GSI)
		return -EOPNOTSUPP;
	ib->qp_num = init->qp_type == IB_QPT_GSI;
	qp->port = init->port_num;
	spin_lock_init(&qp->lock);
	to_adapter(ib->device)->qps[qp->port][ib->qp_num] = qp;
	return kfifo_alloc(&qp->buffers, init->cap.max_recv_wr, GFP_KERNEL);
}

static int modify_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask, struct ib_udata *u)
{
	return 0;
}

static int destroy_qp(struct ib_qp *qp, struct ib_udata *u)
{
	kfifo_free(&to_qp(qp)->buffers);
	return 0;
}

static int post_send(struct ib_qp *qp, const struct ib_send_wr *wr, const struct ib_send_wr **bad)
{
	for (; wr; wr = wr->next) {
		struct ib_wc done = { .wr_cqe = wr->wr_cqe, .opcode = IB_WC_SEND, .qp = qp };
		struct frame frame = frame_from(FRAME_WIRE, qp->device, to_qp(qp)->port);
		u32 filled = 0;
		int i;

		frame.detail = ud_wr(wr)->remote_qpn;
		frame.p_key_index = ud_wr(wr)->pkey_index;
		frame.lid = rdma_ah_get_dlid(&to_ah(ud_wr(wr)->ah)->attr);
		for (i = 0; i < wr->num_sge; i++) {
			u32 length = min(wr->sg_list[i].length, MAD_SIZE - filled);

			memcpy(frame.mad + filled, (void *)wr->sg_list[i].addr, length);
			filled += length;
		}
		/* QP0 talks only to QP0, so a byte-swapped number gets nowhere. */
		if (ud_wr(wr)->remote_qpn == qp->qp_num)
			relay_send(&frame);
		add_completion(qp->send_cq, &done);
	}
	return 0;
}

static int post_recv(struct ib_qp *qp, const struct ib_recv_wr *wr, const struct ib_recv_wr **bad)
{
	for (; wr; wr = wr->next) {
		struct receive_buffer buffer = { wr->wr_cqe, (u8 *)wr->sg_list[0].addr };

		WARN_ON(!kfifo_in_spinlocked(&to_qp(qp)->buffers, &buffer, 1, &to_qp(qp)->lock));
	}
	return 0;
}

void adapter_receive(struct adapter *adapter, const struct frame *frame)
{
	struct model_qp *qp = adapter->qps[frame->port][frame->detail & 1];
	struct receive_buffer buffer;

	if (!qp || !kfifo_out_spinlocked(&qp->buffers, &buffer, 1, &qp->lock))
		return;
	memcpy(buffer.bytes + sizeof(struct ib_grh), frame->mad, MAD_SIZE);
	add_completion(qp->ib.recv_cq, &(struct ib_wc){
		.wr_cqe = buffer.cqe,
		.opcode = IB_WC_RECV,
		.byte_len = sizeof(struct ib_grh) + MAD_SIZE,
		.qp = &qp->ib,
		.src_qp = qp->ib.qp_num,
		.slid = frame->lid,
		.port_num = frame->port,
	});
}

/* Never called, but a device without these three gets no MAD layer. */
static struct ib_mr *get_dma_mr(struct ib_pd *pd, int access)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 address, int access,
				 struct ib_udata *u)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static int dereg_mr(struct ib_mr *mr, struct ib_udata *u)
{
	return -EOPNOTSUPP;
}

const struct ib_device_ops verbs_operations = {
	.owner = THIS_MODULE,
	.query_device = query_device,
	.query_port = query_port,
	.get_port_immutable = get_port_immutable,
	.query_gid = query_gid,
	.query_pkey = query_pkey,
	.get_dev_fw_str = get_dev_fw_str,
	.process_mad = process_mad,
	.alloc_pd = keep_no_pd,
	.dealloc_pd = keep_no_pd,
	.create_ah = create_ah,
	.query_ah = query_ah,
	.destroy_ah = destroy_ah,
	.create_cq = create_cq,
	.destroy_cq = destroy_cq,
	.poll_cq = poll_cq,
	.req_notify_cq = req_notify_cq,
	.create_qp = create_qp,
	.modify_qp = modify_qp,
	.destroy_qp = destroy_qp,
	.post_send = post_send,
	.post_recv = post_recv,
	.get_dma_mr = get_dma_mr,
	.reg_user_mr = reg_user_mr,
	.dereg_mr = dereg_mr,
	INIT_RDMA_OBJ_SIZE(ib_ah, model_ah, ib),
	INIT_RDMA_OBJ_SIZE(ib_cq, model_cq, ib),
	INIT_RDMA_OBJ_SIZE(ib_pd, model_pd, ib),
	INIT_RDMA_OBJ_SIZE(ib_qp, model_qp, ib),
};
