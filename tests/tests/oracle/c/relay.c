/* Sends each MAD given in hex to the LID given first, and prints each reply in hex, or an empty line. */
#include <infiniband/umad.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAD_SIZE = 256, SUBN_LID = 1, SUBN_ADM = 3, PATIENCE_MS = 30000 };

int main(int argc, char **argv)
{
	int port = umad_open_port(NULL, 0);
	int smp_agent = umad_register(port, SUBN_LID, 1, 0, NULL);
	int sa_agent = umad_register(port, SUBN_ADM, 2, 1, NULL);
	if (port < 0 || smp_agent < 0 || sa_agent < 0)
		return 1;
	for (int arg = 2; arg < argc; arg++) {
		uint64_t umad[512] = { 0 };
		uint8_t *mad = umad_get_mad(umad);
		for (int n = 0; n < MAD_SIZE; n++)
			sscanf(argv[arg] + 2 * n, "%2hhx", &mad[n]);
		int is_sa = mad[1] == SUBN_ADM, length = 2048;
		umad_set_addr(umad, atoi(argv[1]), is_sa, 0, is_sa ? 0x80010000 : 0);
		if (umad_send(port, is_sa ? sa_agent : smp_agent, umad, MAD_SIZE, PATIENCE_MS, 0) < 0)
			return 1;
		if (umad_recv(port, umad, &length, PATIENCE_MS) >= 0 && !umad_status(umad))
			for (int n = 0; n < length; n++)
				printf("%02x", mad[n]);
		putchar('\n');
	}
	return umad_close_port(port);
}
