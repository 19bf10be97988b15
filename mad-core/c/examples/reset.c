// Resets a switch's port, and prints its counts that are not 0: reset LID PORT
// cc -I mad-core/c/include mad-core/c/examples/reset.c target/release/libmadc.a -libumad
#include <infiniband/umad.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include "madc.h"

static int device, agents[2]; // An agent for each queue pair.

static uint64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static void require(int holds, const char *problem) {
    if (!holds) fprintf(stderr, "reset: %s\n", problem), exit(1);
}

static int check(int result) { return require(result >= 0, madc_strerror(result)), result; }

static void run(madc_task *task, char *words) {
    static uint64_t umad[(sizeof(ib_user_mad_t) + MADC_MAD_SIZE) / 8];
    uint8_t *mad = (uint8_t *)umad_get_mad(umad);
    madc_packet packet;
    uint64_t wake_at, time;
    for (int step; (step = check(madc_task_poll(task, time = now(), &packet, &wake_at)));) {
        int length = MADC_MAD_SIZE;
        if (step == MADC_SEND) {
            memset(umad, 0, sizeof umad);
            memcpy(mad, packet.mad, length);
            umad_set_addr(umad, packet.lid, packet.queue_pair, packet.service_level, 0x80010000);
            int agent = agents[packet.queue_pair != 0];
            require(umad_send(device, agent, umad, length, packet.timeout_ms, 0) == 0, "cannot send");
        } else if (umad_recv(device, umad, &length, wake_at > time ? wake_at - time : 1) < 0) {
            check(madc_task_wake(task, now()));
        } else if (umad_status(umad) != 0) {
            check(madc_task_undelivered(task, now(), mad, length));
        } else {
            check(madc_task_receive(task, now(), mad, length));
        }
    }
    check(madc_task_explain(task, words, MADC_TEXT_SIZE));
}

static long number(const char *text, long highest) {
    char *end;
    long value = strtol(text, &end, 10);
    return require(*end == 0 && value >= 1 && value <= highest, "bad LID or port"), value;
}

int main(int argc, char **argv) {
    static madc_task task;
    static madc_route route;
    static madc_change change;
    char words[MADC_TEXT_SIZE];
    require(argc == 3, "usage: reset LID PORT");
    route.lid = number(argv[1], 0xbfff);
    uint8_t port = number(argv[2], 254);
    require((device = umad_open_port(NULL, 0)) >= 0, "cannot open a local port");
    require((agents[0] = umad_register(device, 0x01, 1, 0, NULL)) >= 0, "cannot send SMPs");
    require((agents[1] = umad_register(device, 0x04, 1, 0, NULL)) >= 0, "cannot read counts");

    change.action = MADC_ACTION_RESET;
    check(madc_control_start(&task, &route, port, &change, 1000));
    run(&task, words);
    require(check(madc_control_outcome(&task)) <= MADC_OUTCOME_ACCEPTED, words);
    check(madc_reader_start(&task, &route, port, 0, 1000));
    run(&task, words);
    for (int counter = 0; counter < MADC_COUNTS; counter++) {
        madc_count count;
        int result = madc_reader_count(&task, counter, &count);
        require(result == MADC_OK || result == MADC_E_ABSENT, words);
        if (result == MADC_OK && count.value != 0)
            printf("%s %s%llu\n", count.name, count.is_saturated ? "at least " : "", (unsigned long long)count.value);
    }
}
