// The `fueldbg` that users run. It links only libc, so that a lookup starts at once, and hands
// every other command to fueldbg-host.
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int run_host(char **argv)
{
    static const char from_bin[] = "/../libexec/fueldbg/fueldbg-host";
    char path[PATH_MAX + sizeof from_bin];
    if (!realpath("/proc/self/exe", path)) {
        perror("fueldbg: cannot find its own executable");
        return EXIT_FAILURE;
    }
    memcpy(strrchr(path, '/'), from_bin, sizeof from_bin);
    execv(path, argv);
    fprintf(stderr, "fueldbg: cannot run %s: %s\n", path, strerror(errno));
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    (void)argc;
    return run_host(argv);
}
