// Calls the library as C and C++ do. Its tasks talk to its own agents, so it needs no fabric, and
// without __STDC_HOSTED__ it needs no C library either.
#include "madc.h"

#if __STDC_HOSTED__
#include <stdio.h>
#include <string.h>
#define FAIL(text) fprintf(stderr, "api.c:%d: %s\n", __LINE__, text), failures++
#else
#define FAIL(text) failures++
#endif

#define EXPECT(condition) ((condition) ? 0 : (FAIL(#condition)))
#define OK(call) EXPECT((call) == MADC_OK)

enum { LID = 5, MANAGER = 1 };

static int failures, restarts, applied_p_keys, nested_result;
static madc_link links[2];
static madc_board board;
static madc_agent agent;
static madc_meter meter;
static madc_clearings clearings[2];
static madc_task task;
static madc_route local, by_lid;
static uint64_t now, symbol_errors;

static uint64_t get(int field, const uint8_t *data) {
    uint64_t value = 0;
    OK(madc_get(field, 0, data, 64, &value));
    return value;
}

static void read_link(void *context, uint8_t port, madc_link *link) {
    *link = ((madc_link *)context)[port - 1];
    nested_result = madc_agent_report(&agent, &board, port, MADC_EVENT_DATA);
}

// A link trains at once, at 4X unless only 1X is enabled.
static void restart(void *context, uint8_t port, uint8_t state, const uint8_t *info) {
    madc_link *link = (madc_link *)context + port - 1;
    link->state = state == MADC_LINK_POLLING ? MADC_LINK_UP : state;
    link->width = get(MADC_PortInfo_LinkWidthEnabled, info) == 1 ? MADC_WIDTH_1X : MADC_WIDTH_4X;
    link->speed = MADC_SPEED_EDR;
    restarts++;
}

static void power_on(void *context, uint8_t port, uint8_t *info) {
    (void)context;
    OK(madc_set(MADC_PortInfo_LID, 0, info, 64, LID + port - 1));
    OK(madc_set(MADC_PortInfo_MasterSMLID, 0, info, 64, MANAGER));
}

static void apply(void *context, uint8_t port, uint16_t attribute, uint16_t block, const uint8_t *data) {
    applied_p_keys += context == links && port == 1 && attribute == 0x16 && block == 0 && data[1] == 7;
}

static uint16_t other(void *context, const madc_access *access, uint8_t *data) {
    data[0] = 0x80;
    return context == links && access->attribute_id == 0x31 && !access->is_set ? 0 : 0x0c;
}

static int total(void *context, uint8_t port, int counter, uint64_t *value) {
    *value = counter == MADC_COUNT_SymbolErrorCounter ? *(uint64_t *)context * port : 0;
    return counter == MADC_COUNT_QP1Dropped ? MADC_E_ABSENT : MADC_OK;
}

// Turns a request into its reply, if it gets one.
static int serve(madc_packet *packet) {
    uint16_t lid = MANAGER;
    if (packet->lid != LID && packet->lid != 0xffff) return MADC_SILENCE;
    if (packet->queue_pair == 1) return madc_perf_agent_receive(clearings, 2, &meter, 1, packet->mad, 256);
    return madc_agent_receive(&agent, &board, now, 1, &lid, packet->mad, 256);
}

static void run(void) {
    madc_packet packet;
    uint64_t wake_at;
    int step;
    while ((step = madc_task_poll(&task, now, &packet, &wake_at)) > 0) {
        if (step == MADC_WAIT) {
            OK(madc_task_wake(&task, now = wake_at));
        } else if (serve(&packet) == MADC_REPLY) {
            OK(madc_task_receive(&task, now, packet.mad, 256));
        }
    }
    OK(step);
}

static int change_port(const madc_route *route, const madc_change *change) {
    OK(madc_control_start(&task, route, 1, change, 100));
    run();
    return madc_control_outcome(&task);
}

static void fields(void) {
    static uint8_t data[64];
    uint8_t gid[16] = {0xfe, 0x80}, copy[16];
    uint64_t value;
    EXPECT(madc_layout_id("pkeytable") == MADC_P_KeyTable);
    EXPECT(madc_field_id("NodeRecord.NodeInfo.PortGUID") == MADC_NodeRecord_NodeInfo_PortGUID);
    EXPECT(madc_field_id("PortInfo.Reserved") == MADC_E_UNKNOWN && madc_field_id("LMC") == MADC_E_UNKNOWN);

    OK(madc_set(MADC_PortInfo_LMC, 0, data, 64, 5));
    EXPECT(madc_set(MADC_PortInfo_LMC, 0, data, 64, 8) == MADC_E_RANGE);
    EXPECT(madc_set(MADC_PortInfo_LMC, 1, data, 64, 1) == MADC_E_RANGE);
    EXPECT(madc_set(MADC_PortInfo_LMC, 0, data, 34, 1) == MADC_E_SHORT);
    EXPECT(madc_set(MADC_PortInfo, 0, data, 64, 1) == MADC_E_UNKNOWN);
    EXPECT(data[34] == 5 && get(MADC_PortInfo_LMC, data) == 5);

    EXPECT(madc_get(MADC_PathRecord_DGID, 0, data, 64, &value) == MADC_E_RANGE);
    OK(madc_set_bytes(MADC_PathRecord_DGID, data, 64, gid, 16));
    EXPECT(madc_get_bytes(MADC_PathRecord_DGID, data, 64, copy, 15) == MADC_E_SHORT);
    EXPECT(madc_get_bytes(MADC_PathRecord_DGID, data, 64, copy, 16) == 16 && copy[1] == 0x80 && data[9] == 0x80);
    EXPECT(madc_get_bytes(MADC_PortInfo_LMC, data, 64, copy, 16) == MADC_E_RANGE);

    madc_layout layout;
    madc_field field;
    OK(madc_layout_info(MADC_PortInfo, &layout));
    EXPECT(layout.size == 64 && layout.offset == 64 && layout.attribute_id == 0x15);
    OK(madc_field_info(layout.first_field, &field));
    EXPECT(field.width == 64 && field.is_secret);
    EXPECT(layout.first_field + layout.field_count - 1 == MADC_PortInfo_LinkSpeedExtEnabled);
}

static void start_agents(void) {
    board.context = links;
    board.node_guid = 0x1000;
    board.port_count = 2;
    for (int i = 0; i < 2; i++) {
        board.ports[i].guid = 0x1001 + i;
        board.ports[i].widths = MADC_WIDTH_1X | MADC_WIDTH_4X;
        board.ports[i].speeds = MADC_SPEED_SDR | MADC_SPEED_EDR;
    }
    board.restart = restart, board.power_on = power_on, board.apply = apply, board.other = other;
    EXPECT(madc_agent_start(&agent, &board) == MADC_E_NULL);
    board.link = read_link;
    EXPECT(madc_agent_report(&agent, &board, 1, MADC_EVENT_DATA) == MADC_E_STORAGE);
    OK(madc_agent_start(&agent, &board));
    madc_packet trap;
    uint64_t wake_at;
    EXPECT(madc_agent_poll(&agent, &board, now, &trap, &wake_at) == MADC_WAIT && wake_at == UINT64_MAX);
    EXPECT(restarts == 2 && nested_result == MADC_E_STORAGE);
    meter.context = &symbol_errors, meter.total = total;
    by_lid.lid = LID;
}

static void codec(void) {
    static madc_route route;
    static uint8_t p_keys[64] = {0xff, 7};
    madc_packet packet;
    madc_contents contents;
    route.m_key = 0xabc, route.hop_count = 2, route.hops[0] = 1, route.hops[1] = 7;
    OK(madc_build_get(MADC_PortInfo, &route, 3, 0x123, &packet));
    const uint8_t *mad = packet.mad;
    EXPECT(packet.lid == 0xffff && mad[1] == 0x81 && mad[7] == 2 && mad[15] == 0x23 && mad[17] == 0x15);
    EXPECT(mad[23] == 3 && mad[31] == 0xbc && mad[129] == 1 && mad[130] == 7);
    OK(madc_respond(packet.mad, 256, 0x1c));
    EXPECT(madc_decode(mad, 256, 0, &contents) == MADC_E_REFUSED && contents.status == 0x1c && mad[4] == 0x80);
    EXPECT(madc_respond(packet.mad, 256, 0) == MADC_E_RANGE);
    EXPECT(madc_build_get(MADC_PortCounters, &route, 1, 1, &packet) == MADC_E_RANGE);
    EXPECT(madc_build_get(MADC_MADHeader, &by_lid, 1, 1, &packet) == MADC_E_RANGE);

    OK(madc_build_get(MADC_NodeInfo, &local, 0, 1, &packet));
    EXPECT(serve(&packet) == MADC_REPLY);
    OK(madc_decode(mad, 256, 0, &contents));
    EXPECT(contents.layout == MADC_NodeInfo && get(MADC_NodeInfo_PortGUID, mad + contents.offset) == 0x1001);
    EXPECT(madc_decode(mad, 256, 1, &contents) == MADC_E_ABSENT);
    EXPECT(madc_decode(mad, 255, 0, &contents) == MADC_E_SHORT);

    OK(madc_build_get(MADC_LedInfo, &by_lid, 0, 1, &packet));
    EXPECT(serve(&packet) == MADC_REPLY && mad[5] == 0 && mad[64] == 0x80);
    EXPECT(madc_build_set(MADC_P_KeyTable, &by_lid, 0, 1, p_keys, 63, &packet) == MADC_E_SHORT);
    OK(madc_build_set(MADC_P_KeyTable, &by_lid, 0, 1, p_keys, 64, &packet));
    EXPECT(serve(&packet) == MADC_REPLY && applied_p_keys == 1);

    // An SA table of two LinkRecords, each in 8 bytes.
    static uint8_t table[56 + 16] = {1, 3, 2, 0x92};
    table[17] = 0x20, table[45] = 1;
    OK(madc_decode(table, sizeof table, 1, &contents));
    EXPECT(contents.layout == MADC_LinkRecord && contents.offset == 64);
    EXPECT(madc_decode(table, sizeof table, 2, &contents) == MADC_E_ABSENT);
}

static void control(void) {
    static madc_change change;
    static madc_route nowhere;
    madc_setting mtu = {MADC_SETTING_MTU, 9};
    uint8_t info[64];
    change.settings = &mtu, change.setting_count = 1;
    EXPECT(madc_control_start(&task, &local, 1, &change, 100) == MADC_E_RANGE);
    mtu.value = 3;
    change.action = MADC_ACTION_RESET, change.width = MADC_WIDTH_1X, change.until = MADC_UNTIL_LINK_UP;
    change.dry_run = 1;
    EXPECT(change_port(&local, &change) == MADC_OUTCOME_PLANNED && restarts == 2);
    change.dry_run = 0;
    EXPECT(change_port(&local, &change) == MADC_OUTCOME_DONE && restarts == 3);
    EXPECT(madc_control_port_info(&task, info, 63) == MADC_E_SHORT);
    EXPECT(madc_control_port_info(&task, info, 64) == 64);
    EXPECT(get(MADC_PortInfo_LinkWidthActive, info) == 1 && get(MADC_PortInfo_NeighborMTU, info) == 3);

    change.width = 0, change.until = 0, change.setting_count = 0;
    change.action = MADC_ACTION_DISABLE;
    nowhere.lid = 77;
    EXPECT(change_port(&nowhere, &change) == MADC_OUTCOME_UNREAD);
    change.action = 0, change.speed = MADC_SPEED_HDR;
    EXPECT(change_port(&local, &change) == MADC_OUTCOME_REFUSED && restarts == 3);
#if __STDC_HOSTED__
    char words[MADC_TEXT_SIZE];
    EXPECT(madc_task_explain(&task, words, 4) == MADC_E_SHORT);
    EXPECT(madc_task_explain(&task, words, sizeof words) > 0 && strstr(words, "HDR"));
#endif
    madc_setting lid = {MADC_SETTING_LID, 9};
    change.speed = 0, change.settings = &lid, change.setting_count = 1, change.dry_run = 1;
    EXPECT(change_port(&local, &change) == MADC_OUTCOME_REFUSED);
    change.lid_is_free = 1;
    EXPECT(change_port(&local, &change) == MADC_OUTCOME_PLANNED);
    change.setting_count = 0, change.dry_run = 0;
    for (change.action = MADC_ACTION_ARM; change.action <= MADC_ACTION_ACTIVATE; change.action++)
        EXPECT(change_port(&local, &change) == MADC_OUTCOME_DONE);
}

static void traps(void) {
    static uint8_t details[54];
    uint8_t info[64];
    madc_packet trap;
    uint64_t wake_at;
    OK(madc_set(MADC_Trap257_258_KEY, 0, details, 54, 0x8123));
    OK(madc_agent_report(&agent, &board, 1, MADC_EVENT_BAD_P_KEY));
    OK(madc_agent_report_packet(&agent, &board, 1, MADC_EVENT_BAD_P_KEY, details, 54));
    EXPECT(madc_agent_report(&agent, &board, 3, MADC_EVENT_DATA) == MADC_E_RANGE);
    EXPECT(madc_agent_poll(&agent, &board, now, &trap, &wake_at) == MADC_SEND);
    EXPECT(trap.lid == MANAGER && trap.port == 1 && get(MADC_Notice_TrapNumber, trap.mad + 64) == 257);
    EXPECT(madc_agent_port_info(&agent, 1, info, 64) == 64 && get(MADC_PortInfo_P_KeyViolations, info) == 2);
    links[1].speed = 0;
    EXPECT(madc_agent_poll(&agent, &board, now, &trap, &wake_at) == MADC_E_RANGE);
    links[1].speed = MADC_SPEED_EDR;
}

static void counts(void) {
    static uint8_t select[184];
    madc_count count;
    madc_packet packet;
    symbol_errors = 5000000000;
    OK(madc_reader_start(&task, &by_lid, 1, 0x1000, 100));
    EXPECT(madc_reader_count(&task, 0, &count) == MADC_E_PENDING);
    run();
    OK(madc_reader_count(&task, MADC_COUNT_SymbolErrorCounter, &count));
    EXPECT(count.value == 5000000000 && !count.is_saturated && count.name[0] == 'S');
    EXPECT(madc_reader_count(&task, MADC_COUNT_QP1Dropped, &count) == MADC_E_ABSENT);
    EXPECT(madc_reader_count(&task, MADC_COUNTS, &count) == MADC_E_UNKNOWN);
    EXPECT(madc_control_outcome(&task) == MADC_E_STORAGE);

    OK(madc_set(MADC_PortCountersExtended_CounterSelect2, 0, select, sizeof select, 1));
    OK(madc_build_set(MADC_PortCountersExtended, &by_lid, 1, 1, select, sizeof select, &packet));
    EXPECT(serve(&packet) == MADC_REPLY);
    symbol_errors += 7;
    OK(madc_reader_start(&task, &by_lid, 1, 0, 100));
    run();
    EXPECT(madc_reader_count(&task, MADC_COUNT_SymbolErrorCounter, &count) == MADC_OK && count.value == 7);

    OK(madc_reader_start(&task, &by_lid, 1, 0x2000, 100));
    run();
    EXPECT(madc_reader_count(&task, MADC_COUNT_SymbolErrorCounter, &count) == MADC_E_UNREAD);
}

// Each pointer of each function in turn.
static void null_pointers(void) {
    static uint8_t mad[256];
    static madc_change change;
    madc_packet packet;
    madc_contents contents;
    madc_count count;
    uint64_t time;
    uint16_t lid = 1;
    for (int n = 0; n < 4; n++) {
#define P(place, pointer) (n == place ? NULL : pointer)
#define NULLS(pointers, call) EXPECT(n >= pointers || (call) == MADC_E_NULL)
        NULLS(1, madc_layout_id(NULL));
        NULLS(1, madc_field_id(NULL));
        NULLS(1, madc_layout_info(MADC_PortInfo, NULL));
        NULLS(1, madc_field_info(MADC_PortInfo_LID, NULL));
        NULLS(2, madc_get(MADC_PortInfo_LID, 0, P(0, mad), 64, P(1, &time)));
        NULLS(1, madc_set(MADC_PortInfo_LID, 0, NULL, 64, 1));
        NULLS(2, madc_get_bytes(MADC_PortInfo_LID, P(0, mad), 64, P(1, mad + 64), 2));
        NULLS(2, madc_set_bytes(MADC_PortInfo_LID, P(0, mad), 64, P(1, mad + 64), 2));
        NULLS(2, madc_build_get(MADC_PortInfo, P(0, &local), 1, 1, P(1, &packet)));
        NULLS(3, madc_build_set(MADC_PortInfo, P(0, &local), 1, 1, P(1, mad), 64, P(2, &packet)));
        NULLS(1, madc_respond(NULL, 256, 0));
        NULLS(2, madc_decode(P(0, mad), 256, 0, P(1, &contents)));
        NULLS(3, madc_control_start(P(0, &task), P(1, &local), 1, P(2, &change), 100));
        NULLS(1, madc_control_outcome(NULL));
        NULLS(2, madc_control_port_info(P(0, &task), P(1, mad), 64));
        NULLS(2, madc_reader_start(P(0, &task), P(1, &by_lid), 1, 0, 100));
        NULLS(2, madc_reader_count(P(0, &task), 0, P(1, &count)));
        NULLS(3, madc_task_poll(P(0, &task), now, P(1, &packet), P(2, &time)));
        NULLS(2, madc_task_receive(P(0, &task), now, P(1, mad), 256));
        NULLS(2, madc_task_undelivered(P(0, &task), now, P(1, mad), 256));
        NULLS(1, madc_task_wake(NULL, now));
        NULLS(2, madc_agent_start(P(0, &agent), P(1, &board)));
        NULLS(4, madc_agent_receive(P(0, &agent), P(1, &board), now, 1, P(2, &lid), P(3, mad), 256));
        NULLS(4, madc_agent_poll(P(0, &agent), P(1, &board), now, P(2, &packet), P(3, &time)));
        NULLS(2, madc_agent_report(P(0, &agent), P(1, &board), 1, MADC_EVENT_DATA));
        NULLS(3, madc_agent_report_packet(P(0, &agent), P(1, &board), 1, MADC_EVENT_BAD_Q_KEY, P(2, mad), 54));
        NULLS(2, madc_agent_port_info(P(0, &agent), 1, P(1, mad), 64));
        NULLS(3, madc_perf_agent_receive(P(0, clearings), 2, P(1, &meter), 1, P(2, mad), 256));
#if __STDC_HOSTED__
        NULLS(2, madc_task_explain(P(0, &task), P(1, (char *)mad), 256));
#endif
    }
    EXPECT(madc_agent_receive(&agent, &board, now, 1, &lid, mad, 255) == MADC_E_SHORT);
    EXPECT(madc_perf_agent_receive(clearings, 2, &meter, 1, mad, 255) == MADC_E_SHORT);
    EXPECT(madc_task_undelivered(&task, now, mad, 23) == MADC_E_SHORT);
    EXPECT(madc_strerror(MADC_E_SHORT) != madc_strerror(MADC_E_NULL));
}

int main(void) {
    fields();
    start_agents();
    codec();
    control();
    traps();
    counts();
    null_pointers();
    return failures != 0;
}
