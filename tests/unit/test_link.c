// The host's link, over loopback, against servers that follow a script.
#include "tests/unit/unit.h"

#include <netinet/in.h>
#include <signal.h>
#include <unistd.h>

#include "common/bytes.h"
#include "common/tx/receipt_bytes.h"
#include "common/wire_buffer.h"
#include "host/link/channel.h"

// Says its lines to the first who connects, and hears them out.
struct server {
    int listener;
    char *address;
    GByteArray *lines[4]; // the first at once, and each other after some input
    GByteArray *heard;
    bool hangs_up;        // after its last line
    size_t answers_after; // so many bytes, once the host has logged in
    GThread *thread;
    uv_loop_t loop;
};

static bool hear(struct server *server, int peer)
{
    uint8_t buffer[4096];
    ssize_t size = read(peer, buffer, sizeof buffer);
    return size > 0 && g_byte_array_append(server->heard, buffer, (guint)size);
}

static void *speak(void *context)
{
    struct server *server = context;
    int peer = accept(server->listener, NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(server->lines) && server->lines[i]; i++) {
        bool lives = i == 0 || hear(server, peer);
        while (lives && i > 1 && server->heard->len < server->answers_after)
            lives = hear(server, peer);
        if (!lives || write(peer, server->lines[i]->data, server->lines[i]->len) < 0)
            break;
    }
    while (!server->hangs_up && hear(server, peer))
        continue;
    close(peer);
    return NULL;
}

static struct server *server_create(void)
{
    struct server *server = g_new0(struct server, 1);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    server->listener = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(bind(server->listener, (struct sockaddr *)&address, sizeof address) == 0);
    getsockname(server->listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    server->address = g_strdup_printf("127.0.0.1:%u", ntohs(address.sin_port));
    server->heard = g_byte_array_new();
    uv_loop_init(&server->loop);
    return server;
}

static void server_finish(struct server *server)
{
    g_clear_pointer(&server->thread, g_thread_join);
}

static void server_destroy(struct server *server)
{
    server_finish(server);
    close(server->listener);
    assert_int_equal(uv_loop_close(&server->loop), 0);
    for (size_t i = 0; i < G_N_ELEMENTS(server->lines); i++)
        g_clear_pointer(&server->lines[i], g_byte_array_unref);
    g_byte_array_unref(server->heard);
    g_free(server->address);
    g_free(server);
}

AUTOPTR(server, server_destroy)

static GByteArray *line(struct server *server, size_t index)
{
    if (!server->lines[index])
        server->lines[index] = g_byte_array_new();
    return server->lines[index];
}

static void say(struct server *server, size_t index, fueldbg_Event event)
{
    wire_buffer_append(line(server, index), fueldbg_Event_fields, &event);
}

static void say_reply(struct server *server, size_t index, fueldbg_Status status, const char *data)
{
    fueldbg_Reply reply = {status, {(const uint8_t *)data, strlen(data)}};
    say(server, index, (fueldbg_Event){fueldbg_Event_reply_tag, {.reply = reply}});
}

static void say_hello(struct server *server, uint32_t version, fueldbg_Status login)
{
    say(server, 0, (fueldbg_Event){fueldbg_Event_hello_tag, {.hello = {.version = version}}});
    say_reply(server, 1, login, "");
}

static struct link *attach(struct server *server, GError **error)
{
    REQUIRE(listen(server->listener, 1) == 0);
    server->thread = g_thread_new("server", speak, server);
    return link_connect(&server->loop, server->address, "key", error);
}

static void assert_cannot_attach(struct server *server, const char *cause)
{
    g_autoptr(GError) error = NULL;
    assert_null(attach(server, &error));
    assert_contains(error->message, server->address);
    assert_contains(error->message, cause);
}

TEST(each_failure_to_attach_names_its_cause)
{
    g_autoptr(server) deaf = server_create();
    g_autoptr(GError) error = NULL;
    assert_null(link_connect(&deaf->loop, deaf->address, "key", &error));
    assert_contains(error->message, "connection refused");

    g_autoptr(server) other = server_create();
    g_byte_array_append(line(other, 0), (const uint8_t *)"\x05hello\r\n", 8);
    assert_cannot_attach(other, "not a fueldbg agent");

    g_autoptr(server) newer = server_create();
    say_hello(newer, 2, fueldbg_Status_OK);
    assert_cannot_attach(newer, "version 2");
    server_finish(newer);
    assert_int_equal(newer->heard->len, 0); // so it has not seen the token

    g_autoptr(server) strict = server_create();
    say_hello(strict, 1, fueldbg_Status_DENIED);
    strict->hangs_up = true;
    assert_cannot_attach(strict, "wrong token");

    g_autoptr(server) taken = server_create();
    say_hello(taken, 1, fueldbg_Status_BUSY);
    assert_cannot_attach(taken, "another debugger");
}

TEST(a_silent_agent_is_given_up)
{
    g_autoptr(server) server = server_create();
    say_hello(server, 1, fueldbg_Status_OK);
    g_autoptr(link_ptr) link = attach(server, NULL);
    REQUIRE(link);
    link_pause(link);
    g_autoptr(link_event) event = link_wait_event(link);
    assert_int_equal(event->kind, LINK_LOST);
    assert_contains(event->error->message, "does not answer");
}

TEST(a_lost_link_fails_every_call_and_is_told_once)
{
    g_autoptr(server) server = server_create();
    say_hello(server, 1, fueldbg_Status_OK);
    line(server, 2);
    server->hangs_up = true;
    g_autoptr(link_ptr) link = attach(server, NULL);
    for (int attempt = 0; attempt < 2; attempt++) {
        g_autoptr(GError) error = NULL;
        assert_null(link_read(link, &(struct fueldbg_access){.length = 8}, &error));
        assert_contains(error->message, "connection to the agent is lost");
    }
    g_autoptr(link_event) event = link_take_event(link);
    REQUIRE(event && event->kind == LINK_LOST);
    assert_null(link_take_event(link));
}

TEST(a_batch_is_one_round_trip_and_its_sizes_are_checked)
{
    g_autoptr(server) server = server_create();
    say_hello(server, 1, fueldbg_Status_OK);
    for (size_t i = 2; i < 4; i++) {
        say_reply(server, i, fueldbg_Status_OK, i == 2 ? "four" : "two");
        say_reply(server, i, fueldbg_Status_ABSENT, "");
    }
    g_autoptr(link_ptr) link = attach(server, NULL);
    struct fueldbg_access access = {.space = FUELDBG_SPACE_MEMORY, .length = 4};
    struct fueldbg_access accesses[] = {access, access};
    GBytes *results[2];
    assert_true(link_read_batch(link, accesses, 2, results, NULL));
    assert_memory_equal(g_bytes_get_data(results[0], NULL), "four", 4);
    assert_null(results[1]);
    assert_int_equal(link_round_trips(link), 2);
    g_bytes_unref(results[0]);

    g_autoptr(GError) error = NULL;
    assert_false(link_read_batch(link, accesses, 2, results, &error));
    assert_contains(error->message, "wrong number of bytes");
    assert_null(results[0]);
}

TEST(ranges_are_merged_and_a_refused_trap_keeps_the_program_stopped)
{
    g_autoptr(server) server = server_create();
    say_hello(server, 1, fueldbg_Status_OK);
    say_reply(server, 2, fueldbg_Status_UNSUPPORTED, "");
    struct link *link = attach(server, NULL);
    struct link_range ranges[] = {{40, 44}, {8, 16}, {16, 20}, {10, 12}};
    link_set_trap(
        link, &(struct link_trap){1, FUELDBG_ON_MEMORY_CHANGE, .ranges = ranges, .range_count = 4});
    g_autoptr(GError) error = NULL;
    assert_false(link_resume(link, &(struct link_resume){0}, &error));
    assert_string_equal(error->message,
                        "cannot watch memory: this interpreter does not offer that");
    link_destroy(link);
    server_finish(server);
    static const uint8_t merged[16] = {8, [4] = 20, [8] = 40, [12] = 44};
    assert_memory_equal(server->heard->data + server->heard->len - 16, merged, 16);
}

TEST(traps_that_are_sure_to_fit_go_in_one_round_trip_with_the_resume)
{
    g_autoptr(server) server = server_create();
    fueldbg_Hello hello = {1, .max_request = 100, .trap_memory = 200, .triggers = 1};
    say(server, 0, (fueldbg_Event){fueldbg_Event_hello_tag, {.hello = hello}});
    say_reply(server, 1, fueldbg_Status_OK, "");
    for (int i = 0; i < 4; i++)
        say_reply(server, 2, fueldbg_Status_OK, "");
    say_reply(server, 3, fueldbg_Status_FULL, "");
    g_autoptr(link_ptr) link = attach(server, NULL);
    link_set_trap(link, &(struct link_trap){.id = 1});
    link_clear_traps(link, 1);
    link_set_trap(link, &(struct link_trap){.id = 1});
    assert_true(link_resume(link, &(struct link_resume){0}, NULL));
    assert_int_equal(link_round_trips(link), 2);

    g_autoptr(GError) error = NULL;
    link_set_trap(link, &(struct link_trap){.id = 2});
    assert_false(link_resume(link, &(struct link_resume){0}, &error));
    assert_contains(error->message, "no room");
}

TEST(a_request_larger_than_the_socket_holds_arrives_whole)
{
    enum { SIZE = 32 << 20 };
    g_autoptr(server) server = server_create();
    say_hello(server, 1, fueldbg_Status_OK);
    server->answers_after = 8 + 14 + SIZE; // the login, and the write with its header
    say_reply(server, 2, fueldbg_Status_OK, "");
    struct link *link = attach(server, NULL);
    g_autofree uint8_t *data = g_malloc(SIZE);
    for (size_t i = 0; i < SIZE; i++)
        data[i] = (uint8_t)(i % 251);
    assert_true(link_write(link, &(struct fueldbg_access){0}, data, SIZE, NULL));
    link_destroy(link);
    server_finish(server);
    assert_true(memcmp(server->heard->data + server->heard->len - SIZE, data, SIZE) == 0);
}

static bool inbox_accepts(const char *bytes, size_t size)
{
    struct inbox inbox;
    inbox_init(&inbox);
    inbox.greeted = true;
    bool ok = inbox_feed(&inbox, (const uint8_t *)bytes, size, NULL);
    inbox_deinit(&inbox);
    return ok;
}

TEST(unknown_events_pass_but_broken_and_oversized_ones_do_not)
{
    assert_true(inbox_accepts("\x03\x98\x06\x01", 4));
    assert_true(inbox_accepts("\x80\x80\x80\x80\x01", 5)); // LINK_MESSAGE_LIMIT, to come
    assert_false(inbox_accepts("\x81\x80\x80\x80\x01", 5));
    assert_false(inbox_accepts("\x02\x2a\x00", 3)); // a stop without registers
    assert_false(inbox_accepts("\x02\x22\x00", 3)); // a mapping without an id

    g_autoptr(GString) hits = g_string_new(NULL);
    for (size_t i = 0; i <= LINK_STOP_PARTS_LIMIT; i++) // of two ids, since repeats are dropped
        g_string_append_len(hits, i % 2 ? "\x04\x1a\x02\x08\x01" : "\x04\x1a\x02\x08\x02", 5);
    assert_false(inbox_accepts(hits->str, hits->len));
}

TEST(a_bad_length_is_refused_however_much_follows_it)
{
    const uint8_t padded[] = {0x81, 0x80, 0x80, 0x80, 0x80, 0x00, 7}, three[] = {3, 7, 7, 7};
    struct fueldbg_bytes body;
    for (size_t size = 5; size <= sizeof padded; size++)
        assert_false(inbox_split(&(struct fueldbg_bytes){padded, size}, 100, &body));
    for (size_t size = 1; size <= sizeof three; size++) {
        assert_false(inbox_split(&(struct fueldbg_bytes){three, size}, 2, &body));
        assert_true(inbox_split(&(struct fueldbg_bytes){three, size}, 3, &body));
        assert_int_equal(body.size, size == sizeof three ? 3 : 0);
    }
}

TEST(a_profile_must_name_its_contexts_before_it_uses_them)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    fueldbg_ProfileRecord record = {fueldbg_ProfileRecord_context_tag,
                                    {.context = {.code = UINT32_MAX}}};
    wire_buffer_append(bytes, fueldbg_ProfileRecord_fields, &record);
    record = (fueldbg_ProfileRecord){fueldbg_ProfileRecord_sample_tag,
                                     {.sample = {.context = 1, .code = UINT32_MAX, .gas = 9}}};
    guint second = bytes->len;
    wire_buffer_append(bytes, fueldbg_ProfileRecord_fields, &record);
    g_autoptr(link_profile) profile = link_profile_decode(bytes->data, bytes->len, NULL);
    REQUIRE(profile && profile->contexts->len == 2 && profile->samples->len == 1);
    assert_int_equal(g_array_index(profile->samples, struct link_profile_site, 0).gas, 9);
    assert_null(link_profile_decode(bytes->data + second, bytes->len - second, NULL));
    assert_null(link_profile_decode(bytes->data, bytes->len - 1, NULL));

    // A later agent's fields, in a site (9) and beside it (8), are passed over.
    static const uint8_t later[] = {15,   0x40, 1,    0x1a, 11, 0x10, 0xff, 0xff,
                                    0xff, 0xff, 0x0f, 0x4a, 1,  0,    0x28, 9};
    g_autoptr(link_profile) extended = link_profile_decode(later, sizeof later, NULL);
    REQUIRE(extended && extended->samples->len == 1);
    assert_int_equal(g_array_index(extended->samples, struct link_profile_site, 0).gas, 9);
}

TEST(a_panic_receipt_keeps_what_its_canonical_bytes_leave_out)
{
    struct receipt panic = {.kind = RECEIPT_PANIC,
                            .instruction = 0x2d41,
                            .pc = 7,
                            .reason = 9,
                            .has_contract_id = true,
                            .to = {{3}}},
                   copy;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    assert_int_equal(receipt_encode(&panic, bytes), 8 + 32 + 3 * 8);
    assert_int_equal(load_be64(bytes->data + 40), 0x2d41);
    REQUIRE(receipt_decode(bytes->data, bytes->len, &copy, NULL));
    assert_true(copy.reason == 9 && copy.pc == 7 && copy.has_contract_id && copy.to.bytes[0] == 3);
    assert_false(receipt_decode(bytes->data, bytes->len - 1, &copy, NULL));
}

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_failure_to_attach_names_its_cause),
        cmocka_unit_test(a_silent_agent_is_given_up),
        cmocka_unit_test(a_lost_link_fails_every_call_and_is_told_once),
        cmocka_unit_test(a_batch_is_one_round_trip_and_its_sizes_are_checked),
        cmocka_unit_test(ranges_are_merged_and_a_refused_trap_keeps_the_program_stopped),
        cmocka_unit_test(traps_that_are_sure_to_fit_go_in_one_round_trip_with_the_resume),
        cmocka_unit_test(a_request_larger_than_the_socket_holds_arrives_whole),
        cmocka_unit_test(unknown_events_pass_but_broken_and_oversized_ones_do_not),
        cmocka_unit_test(a_bad_length_is_refused_however_much_follows_it),
        cmocka_unit_test(a_profile_must_name_its_contexts_before_it_uses_them),
        cmocka_unit_test(a_panic_receipt_keeps_what_its_canonical_bytes_leave_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
