// The first line is addr2line's arguments, and the rest its queries.
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/error.h"
#include "host/addr2line/addr2line.h"
#include "tests/fuzz/fuzz.h"

static const struct fueldbg_lookup *open_sample(void *lookup, const char *path,
                                                char message_ret[ADDR2LINE_MESSAGE_SIZE])
{
    g_strlcpy(message_ret, "no such object", ADDR2LINE_MESSAGE_SIZE);
    return strcmp(path, "missing") == 0 ? NULL : lookup;
}

static int file_of(const uint8_t *data, size_t size)
{
    int fd = memfd_create("input", 0);
    ssize_t written = pwrite(fd, data, size, 0);
    g_assert(written == (ssize_t)size);
    return fd;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *feed = memchr(data, '\n', size);
    size_t first_line = feed ? (size_t)(feed + 1 - data) : size;
    int arguments = file_of(data, first_line),
        input = file_of(data + first_line, size - first_line);
    int output = open("/dev/null", O_WRONLY);
    struct fueldbg_lookup *lookup = NULL;
    fueldbg_lookup_open("tests/e2e/objects/version-1.debug", &lookup);
    g_assert(lookup);

    g_autofree char *from_file = g_strdup_printf("@/proc/self/fd/%d", arguments);
    char message[ADDR2LINE_MESSAGE_SIZE] = "";
    struct addr2line_options options;
    bool done =
        addr2line_options_init(&options, 2, (char *[]){"addr2line", from_file, NULL}, message);
    if (done && !options.wants_help && !options.wants_version)
        done = addr2line_run(&options, (struct addr2line_objects){open_sample, lookup}, input,
                             output, message);
    g_assert(done || *message);

    addr2line_options_deinit(&options);
    fueldbg_lookup_close(lookup);
    close(arguments);
    close(input);
    close(output);
    return 0;
}
