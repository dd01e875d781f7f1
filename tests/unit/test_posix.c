// The portable code that macOS runs, here on any system.
#define OS_USES_LINUX 0
#include "common/os/posix.c" // NOLINT(bugprone-suspicious-include)

#include <arpa/inet.h>

#include "common/file.h"
#include "host/system/child.h"
#include "tests/unit/unit.h"

static const struct launch_context nowhere;

static struct child *start_shell(const char *script, GBytes *input)
{
    struct child_command command = {
        .arguments = (const char *[]){"/bin/sh", "-c", script, NULL},
        .directory = "/usr",
        .environment = (char *[]){"WORD=given", "PATH=/bin:/usr/bin", NULL},
        .inputs = &input,
        .input_count = input != NULL,
    };
    return child_start(&command, NULL);
}

TEST(a_child_gets_its_folder_environment_and_inputs)
{
    g_autoptr(GBytes) input = g_bytes_new_static("input", strlen("input"));
    g_autoptr(child) shell = start_shell("pwd; echo $WORD; cat /dev/fd/3; exit 3", input);
    REQUIRE(shell && shell->process.guard && child_wait(shell, &nowhere, NULL));
    assert_string_equal(shell->output.text->str, "/usr\ngiven\ninput");
    assert_int_equal(WEXITSTATUS(shell->status), 3);
}

// The wait ends only when the grandchild, which shares the output, has gone too.
TEST(a_child_and_its_children_end_with_the_lifeline)
{
    g_autoptr(child) shell = start_shell("sleep 1000 & echo started; wait", NULL);
    REQUIRE(shell);
    while (shell->output.text->len == 0)
        REQUIRE(child_poll(&shell, 1, &nowhere, NULL) && !shell->ended);
    file_close(&shell->lifeline);
    REQUIRE(child_wait(shell, &nowhere, NULL));
    assert_true(WIFSIGNALED(shell->status) && WTERMSIG(shell->status) == SIGKILL);
}

TEST(an_accepted_socket_blocks_and_closes_on_exec)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    AUTO_CLOSE int listener = os_socket(AF_INET, true);
    AUTO_CLOSE int client = os_socket(AF_INET, false);
    REQUIRE(listener >= 0 && client >= 0);
    REQUIRE(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 1) == 0);
    assert_true(os_accept(listener) < 0 && errno == EAGAIN);
    REQUIRE(getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    REQUIRE(connect(client, (struct sockaddr *)&address, size) == 0);
    REQUIRE(g_poll(&(GPollFD){.fd = listener, .events = G_IO_IN}, 1, -1) == 1);
    AUTO_CLOSE int accepted = os_accept(listener);
    assert_int_equal(fcntl(accepted, F_GETFD), FD_CLOEXEC);
    assert_int_equal(fcntl(accepted, F_GETFL) & O_NONBLOCK, 0);
}

TEST(a_file_is_replaced_without_an_unnamed_one)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "file", NULL);
    REQUIRE(file_write(path, "old", 3, NULL) && file_write(path, "new", 3, NULL));
    g_autofree char *content = file_read(path, 3, &(size_t){0}, NULL);
    assert_string_equal(content, "new");
    assert_true(unlink(path) == 0 && rmdir(folder) == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_gets_its_folder_environment_and_inputs),
        cmocka_unit_test(a_child_and_its_children_end_with_the_lifeline),
        cmocka_unit_test(an_accepted_socket_blocks_and_closes_on_exec),
        cmocka_unit_test(a_file_is_replaced_without_an_unnamed_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
