/*
 * Runs a command, and prints its peak resident memory in KiB on stderr.
 *
 * getrusage() would include what the process held before exec, so the command is stopped as it
 * exits, and /proc is asked. The kernel's high-water mark can lag by some pages; Rss is exact.
 */

#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

static long read_figure(pid_t child, const char *name, const char *format)
{
	char line[256];
	long figure = -1;
	FILE *file;

	snprintf(line, sizeof(line), "/proc/%d/%s", child, name);
	file = fopen(line, "r");
	while (file && fgets(line, sizeof(line), file) && sscanf(line, format, &figure) != 1)
		;
	return figure;
}

int main(int argc, char **argv)
{
	long peak, last;
	int status;
	pid_t child;

	if (argc < 2)
		return 125;
	child = fork();
	if (!child) {
		ptrace(PTRACE_TRACEME, 0, 0, 0);
		execvp(argv[1], argv + 1);
		_exit(127);
	}
	waitpid(child, &status, 0);
	ptrace(PTRACE_SETOPTIONS, child, 0, PTRACE_O_TRACEEXIT);
	ptrace(PTRACE_CONT, child, 0, 0);
	waitpid(child, &status, 0);
	if (status >> 8 != (SIGTRAP | PTRACE_EVENT_EXIT << 8))
		return 125;
	peak = read_figure(child, "status", "VmHWM: %ld");
	last = read_figure(child, "smaps_rollup", "Rss: %ld");
	if (peak < 0 || last < 0)
		return 125;
	fprintf(stderr, "%ld\n", peak > last ? peak : last);
	ptrace(PTRACE_CONT, child, 0, 0);
	waitpid(child, &status, 0);
	return WEXITSTATUS(status);
}
