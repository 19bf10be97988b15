// SPDX-License-Identifier: MIT OR Apache-2.0
/*
 * A driver for tests only. Its adapters have no behaviour of their own: /dev/ibmodel is a byte
 * stream to the model fabric, which says what they are and answers their packets.
 */

#include <linux/kfifo.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <rdma/ib_mad.h>

#include "ibmodel.h"

#define MAX_ADAPTERS 256

/* Guards the two tables. */
static DEFINE_MUTEX(table_lock);
static struct adapter *adapters[MAX_ADAPTERS];
static struct port_state ports[MAX_ADAPTERS][2][MAX_PORTS + 1]; /* its own, then its planes */

static DEFINE_KFIFO(outbox, u8, SZ_256K);
static DEFINE_SPINLOCK(outbox_lock);
static DECLARE_WAIT_QUEUE_HEAD(outbox_filled);

static DEFINE_MUTEX(local_lock);
static DECLARE_COMPLETION(local_answered);
static struct frame local_answer;

/* Removal waits for local SMPs, whose answers come by the relay, so it must not block the relay. */
static struct workqueue_struct *hotplug_queue;

struct hotplug {
	struct work_struct work;
	struct frame frame;
};

void relay_send(const struct frame *frame)
{
	unsigned long flags;

	spin_lock_irqsave(&outbox_lock, flags);
	if (!WARN_ON(kfifo_avail(&outbox) < sizeof(*frame)))
		kfifo_in(&outbox, (const u8 *)frame, sizeof(*frame));
	spin_unlock_irqrestore(&outbox_lock, flags);
	wake_up(&outbox_filled);
}

int relay_local(struct frame *frame)
{
	mutex_lock(&local_lock);
	relay_send(frame);
	wait_for_completion(&local_answered);
	*frame = local_answer;
	mutex_unlock(&local_lock);
	return frame->detail;
}

struct port_state relay_port(u8 adapter, bool is_plane, u8 port)
{
	struct port_state state;

	mutex_lock(&table_lock);
	state = ports[adapter][is_plane][port];
	mutex_unlock(&table_lock);
	return state;
}

void relay_set_smi(struct adapter *adapter, struct adapter *smi)
{
	mutex_lock(&table_lock);
	adapter->smi = smi;
	mutex_unlock(&table_lock);
}

static struct adapter *swap_adapter(u8 index, struct adapter *adapter)
{
	mutex_lock(&table_lock);
	swap(adapters[index], adapter);
	mutex_unlock(&table_lock);
	return adapter;
}

static void hotplug(struct work_struct *work)
{
	struct hotplug *job = container_of(work, struct hotplug, work);
	struct frame *frame = &job->frame;
	struct adapter *old;

	if (frame->kind == FRAME_SYNC) {
		/* The kernel's caches of port attributes are updated there. */
		flush_workqueue(ib_wq);
		relay_send(frame);
	} else if (frame->kind == FRAME_ADD) {
		swap_adapter(frame->adapter, adapter_add(frame->adapter, &frame->identity));
	} else if ((old = swap_adapter(frame->adapter, NULL))) {
		adapter_remove(old);
	}
	kfree(job);
}

static void update_port(struct adapter *adapter, const struct frame *frame)
{
	struct ib_event event = { .element.port_num = frame->port };

	ports[frame->adapter][!!frame->is_plane][frame->port] = frame->state;
	if (!adapter || frame->is_plane)
		return;
	/* The rescue images' test reads the order of events from the kernel's log. */
	if (frame->state.state == IB_PORT_ACTIVE)
		pr_info("ibmodel: a port is Active\n");
	/* Between them, these two refresh all that the kernel caches. */
	event.device = &adapter->ib;
	event.event = frame->state.state == IB_PORT_ACTIVE ? IB_EVENT_PORT_ACTIVE : IB_EVENT_PORT_ERR;
	ib_dispatch_event(&event);
	event.event = IB_EVENT_GID_CHANGE;
	ib_dispatch_event(&event);
}

static void obey(const struct frame *frame)
{
	struct adapter *adapter;
	struct hotplug *job;

	if (WARN_ON(frame->port > MAX_PORTS))
		return;
	mutex_lock(&table_lock);
	adapter = adapters[frame->adapter];
	switch (frame->kind) {
	case FRAME_PORT:
		update_port(adapter, frame);
		break;
	case FRAME_WIRE:
		if (adapter && frame->is_plane)
			adapter = adapter->smi;
		if (adapter)
			adapter_receive(adapter, frame);
		break;
	case FRAME_LOCAL:
		local_answer = *frame;
		complete(&local_answered);
		break;
	default:
		job = kmalloc(sizeof(*job), GFP_KERNEL | __GFP_NOFAIL);
		job->frame = *frame;
		INIT_WORK(&job->work, hotplug);
		queue_work(hotplug_queue, &job->work);
	}
	mutex_unlock(&table_lock);
}

/* There is one writer, and one reader. */
static ssize_t relay_write(struct file *file, const char __user *bytes, size_t count, loff_t *at)
{
	static struct frame frame;
	static size_t filled;

	count = min(count, sizeof(frame) - filled);
	if (copy_from_user((u8 *)&frame + filled, bytes, count))
		return -EFAULT;
	filled = (filled + count) % sizeof(frame);
	if (count && !filled)
		obey(&frame);
	return count;
}

static ssize_t relay_read(struct file *file, char __user *bytes, size_t count, loff_t *at)
{
	unsigned int copied;
	int error = wait_event_interruptible(outbox_filled, !kfifo_is_empty(&outbox));

	if (!error)
		error = kfifo_to_user(&outbox, bytes, count, &copied);
	return error ? error : (ssize_t)copied;
}

static const struct file_operations relay_operations = {
	.owner = THIS_MODULE,
	.read = relay_read,
	.write = relay_write,
};

static struct miscdevice relay_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "ibmodel",
	.fops = &relay_operations,
};

static int __init relay_init(void)
{
	hotplug_queue = alloc_ordered_workqueue("ibmodel", 0);
	return hotplug_queue ? misc_register(&relay_device) : -ENOMEM;
}
module_init(relay_init);

MODULE_DESCRIPTION("InfiniBand adapters backed by a model fabric, for tests");
MODULE_LICENSE("Dual MIT/GPL");
