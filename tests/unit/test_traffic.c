// From the bytes of a connection to what a listener hears.
#include "host/traffic/rust_test.h"
#include "host/traffic/traffic.h"
#include "tests/unit/unit.h"

static const char GREETING[] = "{\"query\":\"query {\\n  nodeInfo {\\n nodeVersion }}\"}";

static GString *heard;

static void *node_found(G_GNUC_UNUSED void *user, const char *url)
{
    g_string_append_printf(heard, "found %s; ", url);
    return heard;
}

static void node_gone(void *node)
{
    g_string_append(node, "gone");
}

static void *request(void *node, G_GNUC_UNUSED const struct traffic_request *request)
{
    return node;
}

static void prepare(void *exchange, G_GNUC_UNUSED const char *test)
{
    g_string_append(exchange, "prepare; ");
}

static bool reply(void *exchange, GBytes *json)
{
    g_autofree char *text = g_strndup(g_bytes_get_data(json, NULL), g_bytes_get_size(json));
    g_string_append_printf(exchange, "[%s]; ", text);
    return g_str_equal(text, "hold");
}

static void settle(void *exchange)
{
    g_string_append(exchange, "settle; ");
}

static void exchange_ended(void *exchange)
{
    g_string_append(exchange, "ended; ");
}

// The reply comes in pieces of random sizes. With `is_late`, all of it comes during `prepare`.
static char *converse(const char *query, const char *answer, GRand *random, bool is_late)
{
    heard = g_string_new(NULL);
    struct traffic *traffic = traffic_create(&(struct traffic_listener){
        node_found, node_gone, request, prepare, reply, settle, exchange_ended, NULL});
    g_autoptr(GBytes) body = g_bytes_new(query, strlen(query));
    struct exchange *exchange =
        exchange_begin(traffic, "A", NULL, &(struct traffic_request){.body = body});
    if (exchange && !is_late)
        exchange_hold(exchange, NULL);
    for (size_t size = 1; exchange && size > 0; answer += size) {
        size = (size_t)g_rand_int_range(random, 1, 40);
        size = MIN(size, strlen(answer));
        if (exchange_take(exchange, answer, size) == EXCHANGE_NEEDS_HOLD)
            exchange_hold(exchange, NULL);
    }
    if (exchange)
        exchange_release(exchange);
    if (exchange && is_late)
        exchange_hold(exchange, NULL);
    traffic_destroy(traffic);
    return g_string_free(heard, false);
}

static void replies_are_the_same_however_they_are_cut(G_GNUC_UNUSED void **state)
{
#define OK "HTTP/1.1 200 OK\r\n"
#define STREAM OK "Empty:\r\nContent-Type: text/event-stream\r\n"
    static const char *const cases[][2] = {
        {OK "Content-Length: 2\r\n\r\n{}", "[{}]; "},
        {OK "Content-Length: 4\r\n\r\nhold", "[hold]; settle; "},
        {"HTTP/1.1 100 Continue\r\nA: b\r\n\r\n" OK "\r\nto the end", "[to the end]; "},
        {OK "Content-Length: 3\r\n\r\n{}", ""},
        {OK "Content-Length: 999999999999\r\n\r\n{}", ""},
        {"SSH-2.0\r\n", ""},
        {STREAM "Transfer-Encoding: chunked\r\n\r\n5\r\ndata:\r\n3\r\n1\n\n\r\n0\r\n\r\n", "[1]; "},
        {STREAM "\r\n:keep-alive\n\ndata: hold\r\n\r\nid:4\rdata:a\rdata:b\r\rdata:cut\n",
         "[hold]; settle; [a\nb]; "},
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(18);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *wanted = g_strdup_printf("found A; prepare; %sended; gone", cases[i][1]);
        for (int round = 0; round < 50; round++) {
            g_autofree char *told = converse(GREETING, cases[i][0], random, round % 2);
            assert_string_equal(told, wanted);
        }
    }
}

static void other_servers_of_graphql_are_not_nodes(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(18);
    g_autofree char *told =
        converse("{\"query\":\"mutation { submitOrder(tx: 1) { dryRun } }\"}", "", random, false);
    assert_string_equal(told, "");
}

static void both_manglings_of_rust_are_read(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"_ZN5vault11withdrawals10need_funds17h0123456789abcdefE",
         "vault::withdrawals::need_funds"},
        {"_ZN5vault3fee28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE.llvm.7", "vault::fee"},
        {"_RNvNtCs1a2B_5vault11withdrawalss_10need_funds", "vault::withdrawals::need_funds"},
        {"_RNCNvCs1a2B_5vaults_4__fee0B3_", "vault::_fee"},
        {"_ZN5vault99short", "none"},
        {"_R", "none"},
        {"m", "none"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = rust_function_path(cases[i][0]);
        assert_string_equal(path ?: "none", cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replies_are_the_same_however_they_are_cut),
        cmocka_unit_test(other_servers_of_graphql_are_not_nodes),
        cmocka_unit_test(both_manglings_of_rust_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
