#include "host/preload/caller.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/os/program.h"
#include "host/preload/channel.h"

enum { DEEPEST_STACK = 1024 };

// Where the first code outside this library is loaded.
static uint64_t find_base(void *const *frames, int count)
{
    Dl_info ours, theirs;
    if (!dladdr((void *)find_base, &ours))
        return 0;
    for (int i = 0; i < count; i++) {
        if (dladdr(frames[i], &theirs) && theirs.dli_fbase != ours.dli_fbase)
            return (uintptr_t)theirs.dli_fbase;
    }
    return 0;
}

// Cargo keeps the programs of tests in a folder of this name.
static bool is_rust_test(char program_ret[PATH_MAX])
{
    return os_own_program(program_ret) && strstr(program_ret, "/deps/");
}

// Rust gives each test a thread, and so the outer frames need to be found only once.
struct note_thread *caller_describe_thread(void)
{
    static _Thread_local struct note_thread own;
    struct {
        char program[PATH_MAX];
        void *frames[DEEPEST_STACK];
    } *scratch = own.base ? NULL : malloc(sizeof *scratch);
    if (scratch && is_rust_test(scratch->program)) {
        int count = backtrace(scratch->frames, DEEPEST_STACK);
        for (int i = 0; count < DEEPEST_STACK && i < count && i < NOTE_OUTER_FRAMES; i++)
            own.frames[i] = (uintptr_t)scratch->frames[count - 1 - i];
        own.base = find_base(scratch->frames, count);
        pthread_getname_np(pthread_self(), own.name, sizeof own.name);
    }
    free(scratch);
    struct note_thread *copy = own.base ? malloc(sizeof own) : NULL;
    return copy ? memcpy(copy, &own, sizeof own) : NULL;
}

void caller_describe(struct note_caller *caller, const struct note_thread *connector)
{
    struct note_thread *sender = connector ? caller_describe_thread() : NULL;
    if (sender && is_rust_test(caller->program)) {
        caller->sender = *sender;
        caller->connector = *connector;
    }
    free(sender);
}

// In a worker of Vitest only JavaScript knows the test, so Node is made to load a script of ours.
// That takes the option out again. Other programs that read NODE_OPTIONS never see it.
__attribute__((constructor)) static void enter_vitest(void)
{
    const char *folder = channel_folder(), *before = getenv("NODE_OPTIONS");
    char path[PATH_MAX], *options;
    if (!folder || !getenv("VITEST") || !os_own_program(path) ||
        strcmp(strrchr(path, '/'), "/node") != 0)
        return;
    snprintf(path, sizeof path, "%s" NOTE_VITEST_SCRIPT, folder);
    if (access(path, R_OK) == 0 &&
        asprintf(&options, "--require=%s%s%s", path, before ? " " : "", before ?: "") >= 0) {
        setenv("NODE_OPTIONS", options, 1);
        free(options);
    }
}
