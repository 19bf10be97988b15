/*
 * send-table RETRIES
 *
 * Sends its input to LID 1 as a table of NodeRecords, which the kernel cuts into RMPP segments.
 * It ends when the kernel has finished with the transfer, and fails if that was by a timeout.
 */

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <rdma/ib_user_mad.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { GET_TABLE = 0x12, RESPONSE = 0x80, RMPP_FLAGS = 26, TRANSACTION = 7, WORDS_A_RECORD = 14 };

static struct {
	struct ib_user_mad_hdr to;
	unsigned char headers[56], records[1 << 20];
} message = {
	.headers = { 1, 3, 2, GET_TABLE | RESPONSE, [15] = TRANSACTION, [17] = 0x11,
		     [RMPP_FLAGS] = 1, [45] = WORDS_A_RECORD },
};

int main(int argc, char **argv)
{
	/* An ACK of a response looks like a request. */
	struct ib_user_mad_reg_req2 agent = {
		.qpn = 1, .mgmt_class = 3, .mgmt_class_version = 2, .rmpp_version = 1,
		.method_mask = { 1 << GET_TABLE },
	};
	size_t length = fread(message.records, 1, sizeof(message.records), stdin);
	int umad = open("/dev/infiniband/umad0", O_RDWR | O_NONBLOCK);

	if (argc != 2 || ioctl(umad, IB_USER_MAD_REGISTER_AGENT2, &agent))
		return 125;
	message.to = (struct ib_user_mad_hdr){
		.id = agent.id, .retries = atoi(argv[1]),
		.qpn = htonl(1), .qkey = htonl(0x80010000), .lid = htons(1),
	};
	if (write(umad, &message, sizeof(message.to) + sizeof(message.headers) + length) < 0)
		return 125;

	/* Success is not reported, but the transaction id is refused until the transfer has ended. */
	message.headers[RMPP_FLAGS] = 0;
	while (write(umad, &message, sizeof(message.to) + 256) < 0) {
		if (errno != EINVAL)
			return 125;
		usleep(10000);
	}
	return read(umad, &message, sizeof(message)) >= 0;
}
