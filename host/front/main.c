// The `fueldbg` that users run. It links only libc, so that a lookup starts at once, and hands
// every other command to fueldbg-host.
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/os/program.h"
#include "common/path.h"
#include "host/addr2line/addr2line.h"

enum { LEFT_TO_HOST = -1 };

static int run_host(char **argv)
{
    static const char from_bin[] = "/../libexec/fueldbg/fueldbg-host";
    char path[PATH_MAX + sizeof from_bin];
    if (!os_own_program(path)) {
        perror("fueldbg: cannot find its own executable");
        return EXIT_FAILURE;
    }
    memcpy(strrchr(path, '/'), from_bin, sizeof from_bin);
    execv(path, argv);
    fprintf(stderr, "fueldbg: cannot run %s: %s\n", path, strerror(errno));
    return EXIT_FAILURE;
}

static const struct fueldbg_lookup *
the_open_object(void *lookup, __attribute__((unused)) const char *path,
                __attribute__((unused)) char message_ret[ADDR2LINE_MESSAGE_SIZE])
{
    return lookup;
}

// Anything unusual is left to the host, which starts afresh and can say what is wrong.
static int try_addr2line(int argc, char **argv)
{
    char message[ADDR2LINE_MESSAGE_SIZE];
    __attribute__((cleanup(addr2line_options_deinit))) struct addr2line_options options;
    struct fueldbg_lookup *lookup = NULL;
    if (!addr2line_options_init(&options, argc, argv, message) || options.wants_help ||
        options.wants_version || !options.object ||
        fueldbg_lookup_open(options.object, &lookup) != FUELDBG_LOOKUP_OK)
        return LEFT_TO_HOST;
    struct addr2line_objects objects = {the_open_object, lookup};
    bool answered = addr2line_run(&options, objects, STDIN_FILENO, STDOUT_FILENO, message);
    fueldbg_lookup_close(lookup);
    if (!answered)
        fprintf(stderr, "fueldbg: %s\n", message);
    return answered ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_command(int argc, char **argv)
{
    bool is_lookup = argc > 1 && strcmp(argv[1], "addr2line") == 0;
    int status = is_lookup ? try_addr2line(argc - 1, argv + 1) : LEFT_TO_HOST;
    return status == LEFT_TO_HOST ? run_host(argv) : status;
}

// Through a link with one of these names, fueldbg stands in for that tool.
static const struct tool_alias {
    const char *name;
    int word_count;
    char *words[3];
} aliases[] = {
    {"forc-debug", 2, {"fueldbg", "forc-debug"}},
    {"addr2line", 2, {"fueldbg", "addr2line"}},
    {"llvm-symbolizer", 3, {"fueldbg", "addr2line", "--output-style=LLVM"}},
};

static int run_alias(const struct tool_alias *alias, int argc, char **argv)
{
    char **words = calloc((size_t)argc + (size_t)alias->word_count, sizeof *words);
    if (!words) {
        perror("fueldbg");
        return EXIT_FAILURE;
    }
    memcpy(words, alias->words, (size_t)alias->word_count * sizeof *words);
    memcpy(words + alias->word_count, argv + 1, (size_t)(argc - 1) * sizeof *words);
    int status = run_command(argc - 1 + alias->word_count, words);
    free(words);
    return status;
}

int main(int argc, char **argv)
{
    for (size_t i = 0; argc > 0 && i < sizeof aliases / sizeof *aliases; i++) {
        if (strcmp(path_last_part(argv[0]), aliases[i].name) == 0)
            return run_alias(&aliases[i], argc, argv);
    }
    return run_command(argc, argv);
}
