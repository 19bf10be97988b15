/* libibmad's side of the codec benchmark. Each function does its job `rounds` times. */
#include <infiniband/mad.h>
#include <string.h>

/* PortInfo's 51 fields are two runs of constants. The first two fields are 64 bits wide. */
#define EACH_NARROW_FIELD(field) \
	for (int field = IB_PORT_LID_F; field < IB_PORT_LINK_SPEED_EXT_LAST_F; \
	     field = field + 1 == IB_PORT_LAST_F ? IB_PORT_CAPMASK2_F : field + 1)

void read_fields(uint8_t *port, uint64_t *values, uint64_t rounds)
{
	while (rounds--) {
		uint64_t *value = values;
		*value++ = mad_get_field64(port, 0, IB_PORT_MKEY_F);
		*value++ = mad_get_field64(port, 0, IB_PORT_GID_PREFIX_F);
		EACH_NARROW_FIELD(field)
			*value++ = mad_get_field(port, 0, field);
	}
}

void write_fields(uint8_t *port, uint64_t *values, uint64_t rounds)
{
	while (rounds--) {
		uint64_t *value = values;
		mad_set_field64(port, 0, IB_PORT_MKEY_F, *value++);
		mad_set_field64(port, 0, IB_PORT_GID_PREFIX_F, *value++);
		EACH_NARROW_FIELD(field)
			mad_set_field(port, 0, field, *value++);
	}
}

/* The values are a transaction id, a port and an M_Key. */
void build_smp(uint8_t *mad, uint64_t *values, uint64_t rounds)
{
	ib_dr_path_t path = { .cnt = 3, .p = { 0, 1, 7, 19 } };
	ib_rpc_t rpc = {
		.mgtclass = IB_SMI_DIRECT_CLASS, .method = IB_MAD_METHOD_GET,
		.trid = values[0], .attr = { IB_ATTR_PORT_INFO, values[1] }, .mkey = values[2],
		.dataoffs = IB_SMP_DATA_OFFS, .datasz = IB_SMP_DATA_SIZE,
	};
	while (rounds--) {
		memset(mad, 0, IB_MAD_SIZE);
		mad_encode(mad, &rpc, &path, NULL);
	}
}
