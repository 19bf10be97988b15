/*
 * Preloaded ahead of ibsim's shim. It holds each reply until METER_DELAY_US after its request,
 * and at exit writes the number of MADs sent and the peak memory in KiB to METER_FILE.
 * ibsim answers every request, in order, so a queue of due times is enough.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_UMAD_FD = 1024, QUEUE = 1024, NS = 1000000000 };

static long long due_ns[QUEUE], delay_ns;
static unsigned long sent, received;

__attribute__((constructor)) static void start(void)
{
	delay_ns = 1000 * atoll(getenv("METER_DELAY_US"));
}

ssize_t write(int fd, const void *buffer, size_t length)
{
	static ssize_t (*next)(int, const void *, size_t);
	if (!next)
		next = dlsym(RTLD_NEXT, "write");
	if (fd >= FIRST_UMAD_FD) {
		struct timespec now;
		clock_gettime(CLOCK_MONOTONIC, &now);
		due_ns[sent++ % QUEUE] = now.tv_sec * (long long)NS + now.tv_nsec + delay_ns;
	}
	return next(fd, buffer, length);
}

ssize_t read(int fd, void *buffer, size_t length)
{
	static ssize_t (*next)(int, void *, size_t);
	if (!next)
		next = dlsym(RTLD_NEXT, "read");
	ssize_t result = next(fd, buffer, length);
	if (fd >= FIRST_UMAD_FD && result > 0 && delay_ns) {
		long long due = due_ns[received++ % QUEUE];
		struct timespec until = { due / NS, due % NS };
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
	}
	return result;
}

/* getrusage would also count the memory of the parent, from before exec. */
__attribute__((destructor)) static void report(void)
{
	char line[256];
	long peak_kib = 0;
	FILE *status = fopen("/proc/self/status", "r");
	while (fgets(line, sizeof line, status))
		sscanf(line, "VmHWM: %ld", &peak_kib);
	fclose(status);
	FILE *out = fopen(getenv("METER_FILE"), "w");
	fprintf(out, "%lu %ld %f\n", sent, peak_kib, (double)clock() / CLOCKS_PER_SEC);
	fclose(out);
}
