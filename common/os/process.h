// Child processes that cannot outlive us, and the limits of our own.
#pragma once

#include <stddef.h>
#include <sys/types.h>

struct os_command {
    char *const *arguments; // the first is the program's path
    const char *directory;  // or NULL
    char *const *environment;
    // They become its 0, 1, 2 and so on, and none is below `descriptor_count`. The first is its
    // lifeline: the reading end of a pipe that nobody writes to.
    const int *descriptors;
    size_t descriptor_count;
};

// It has a process group of its own, which keeps the terminal's Ctrl-C from it. The group is ended
// when the other end of the lifeline closes, as it does however we die.
struct os_process {
    pid_t pid;
    pid_t group;
    pid_t guard; // a process that watches the lifeline, for the caller to reap; or 0
};

// Returns 0 or an errno value.
int os_spawn(const struct os_command *command, struct os_process *process_ret);

// Closes all descriptors but the standard three. Where it can, it has this process end with its
// parent, and take no more than `memory` bytes beyond what it has.
void os_confine(size_t memory);

// The parent of a process, or 0 if that cannot be told.
pid_t os_parent_of(pid_t process);
