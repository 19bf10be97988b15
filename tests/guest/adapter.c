// SPDX-License-Identifier: MIT OR Apache-2.0
/* The coming and going of adapters, virtual functions and SMI devices. */

#include <linux/platform_device.h>
#include <linux/version.h>

#include "ibmodel.h"

static ssize_t hca_type_show(struct device *device, struct device_attribute *attr, char *text)
{
	struct adapter *adapter = rdma_device_to_drv_device(device, struct adapter, ib);

	return sysfs_emit(text, "MT%d\n", adapter->identity.device_id);
}
static DEVICE_ATTR_RO(hca_type);

static ssize_t hw_rev_show(struct device *device, struct device_attribute *attr, char *text)
{
	return sysfs_emit(text, "0\n");
}
static DEVICE_ATTR_RO(hw_rev);

static ssize_t board_id_show(struct device *device, struct device_attribute *attr, char *text)
{
	struct adapter *adapter = rdma_device_to_drv_device(device, struct adapter, ib);

	return sysfs_emit(text, "%.16s\n", adapter->identity.board_id);
}
static DEVICE_ATTR_RO(board_id);

static struct attribute *attributes[] = {
	&dev_attr_hca_type.attr, &dev_attr_hw_rev.attr, &dev_attr_board_id.attr, NULL
};
static const struct attribute_group attribute_group = { .attrs = attributes };

static struct adapter *allocate(u8 index, const struct identity *identity,
				struct platform_device *function)
{
	struct adapter *adapter = ib_alloc_device(adapter, ib);

	BUG_ON(!adapter);
	adapter->index = index;
	adapter->identity = *identity;
	adapter->function = function;
	adapter->ib.dev.parent = &function->dev;
	adapter->ib.node_type = RDMA_NODE_IB_CA;
	adapter->ib.node_guid = identity->guid;
	adapter->ib.phys_port_cnt = identity->ports;
	adapter->ib.num_comp_vectors = 1;
	memcpy(adapter->ib.node_desc, identity->description, IB_DEVICE_NODE_DESC_MAX);
	ib_set_device_ops(&adapter->ib, &verbs_operations);
	adapter->ib.ops.device_group = &attribute_group;
	return adapter;
}

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 11, 0)
/* Its errors are those of mlx5. */
static struct ib_device *add_smi(struct ib_device *device, enum rdma_nl_dev_type type,
				 const char *name)
{
	struct adapter *parent = to_adapter(device), *smi;

	if (parent->smi)
		return ERR_PTR(-EEXIST);
	if (type != RDMA_DEVICE_TYPE_SMI || !parent->identity.planes)
		return ERR_PTR(-EOPNOTSUPP);
	smi = allocate(parent->index, &parent->identity, parent->function);
	smi->is_smi = true;
	smi->ib.type = type;
	smi->ib.phys_port_cnt = parent->identity.planes;
	if (ib_register_device(&smi->ib, name, NULL)) {
		ib_dealloc_device(&smi->ib);
		return ERR_PTR(-ENOMEM);
	}
	relay_set_smi(parent, smi);
	return &smi->ib;
}

static void remove_smi(struct ib_device *smi)
{
	relay_set_smi(to_adapter(smi->parent), NULL);
	ib_unregister_device(smi);
	ib_dealloc_device(smi);
}
#endif

struct adapter *adapter_add(u8 index, const struct identity *identity)
{
	struct platform_device *function = platform_device_register_simple("ibmodel", index, NULL, 0);
	struct adapter *adapter;

	BUG_ON(IS_ERR(function));
	/* Only the link's presence is modelled, so it may lead anywhere. */
	if (identity->is_virtual)
		WARN_ON(sysfs_create_link(&function->dev.kobj, &platform_bus.kobj, "physfn"));
	adapter = allocate(index, identity, function);
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 11, 0)
	adapter->ib.ops.add_sub_dev = add_smi;
	adapter->ib.ops.del_sub_dev = remove_smi;
#endif
	BUG_ON(ib_register_device(&adapter->ib, identity->name, NULL));
	return adapter;
}

/* The kernel removes its SMI device. */
void adapter_remove(struct adapter *adapter)
{
	struct platform_device *function = adapter->function;

	ib_unregister_device(&adapter->ib);
	ib_dealloc_device(&adapter->ib);
	platform_device_unregister(function);
}
