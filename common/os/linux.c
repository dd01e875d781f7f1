// Where Linux has a call that is faster or safer than the portable way in posix.c.
#include "common/os/descriptor.h"
#include "common/os/files.h"
#include "common/os/kernel.h"
#include "common/os/memory.h"
#include "common/os/process.h"

#if OS_USES_LINUX

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

int os_socket(int family, bool is_nonblocking)
{
    return socket(family, SOCK_STREAM | SOCK_CLOEXEC | (is_nonblocking ? SOCK_NONBLOCK : 0), 0);
}

// Since Linux 4.18, setting the least amount to read wakes the readers that have as much.
bool os_can_renew_readiness(void)
{
    struct utsname system;
    return uname(&system) == 0 && strverscmp(system.release, "4.18") >= 0;
}

void os_renew_readiness(int socket)
{
    setsockopt(socket, SOL_SOCKET, SO_RCVLOWAT, &(int){1}, sizeof(int));
}

pid_t os_parent_of(pid_t process)
{
    char path[32], text[128] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", process);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    // `PID (NAME) STATE PARENT`, where the name may hold anything.
    const char *name_end = read(file, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
    close(file);
    return name_end ? (pid_t)strtol(name_end + strlen(") S"), NULL, 10) : 0;
}

int os_accept(int listener)
{
    return accept4(listener, NULL, NULL, SOCK_CLOEXEC);
}

ssize_t os_receive_descriptors(int socket, struct msghdr *message)
{
    return recvmsg(socket, message, MSG_CMSG_CLOEXEC | MSG_DONTWAIT);
}

// That is the most that any user may have by default.
void os_widen_pipe(int pipe)
{
    (void)fcntl(pipe, F_SETPIPE_SZ, 1 << 20);
}

int os_file_in_memory(void)
{
    return memfd_create("fueldbg", MFD_CLOEXEC);
}

#define LONGEST_LINK "/proc/self/fd/-2147483648"

static const char *link_to(int fd, char link[sizeof LONGEST_LINK])
{
    (void)snprintf(link, sizeof LONGEST_LINK, "/proc/self/fd/%d", fd);
    return link;
}

int os_open_unnamed(const char *folder, mode_t mode)
{
    return open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
}

bool os_give_name(int unnamed, const char *path)
{
    char link[sizeof LONGEST_LINK];
    return linkat(AT_FDCWD, link_to(unnamed, link), AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

void os_advise_huge_pages(void *start, size_t size, bool wants_them)
{
    (void)madvise(start, size, wants_them ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

// When our end of the pipe closes, the kernel sends SIGIO to the child's group, and that ends a
// process which does not handle it. The child holds our end too until it executes its program, so
// there is no moment to slip through.
static bool tie_lifeline(void)
{
    return setpgid(0, 0) == 0 && fcntl(STDIN_FILENO, F_SETOWN, -getpid()) == 0 &&
           fcntl(STDIN_FILENO, F_SETFL, O_ASYNC) == 0;
}

// Our handlers must not run in the child, which shares our memory.
static void restore_signals(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL &&
            (action.sa_handler != SIG_IGN || number == SIGIO || number == SIGPIPE))
            sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    }
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
}

// Runs in the child, and makes nothing but system calls.
_Noreturn static void become(const struct os_command *command, volatile int *failure_ret)
{
    bool ok = !command->directory || chdir(command->directory) == 0;
    for (size_t i = 0; ok && i < command->descriptor_count; i++)
        ok = dup2(command->descriptors[i], (int)i) >= 0;
    if (ok && tie_lifeline()) {
        restore_signals();
        execve(command->arguments[0], command->arguments, command->environment);
    }
    *failure_ret = errno;
    _exit(EXIT_FAILURE);
}

// posix_spawn cannot tie the lifeline, and fork would copy all our page tables.
int os_spawn(const struct os_command *command, struct os_process *process_ret)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    volatile int failure = 0;
    pid_t pid = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (pid == 0)
        become(command, &failure); // NOLINT(clang-analyzer-unix.Vfork)
    if (pid < 0)
        failure = errno;
    else if (failure)
        waitpid(pid, NULL, 0);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!failure)
        *process_ret = (struct os_process){.pid = pid, .group = pid};
    return failure;
}

// Under a sanitizer this is terabytes.
static rlim_t mapped_size(void)
{
    char pages[sizeof "18446744073709551615"] = "";
    int fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    bool is_read = read(fd, pages, sizeof pages - 1) > 0;
    close(fd);
    return is_read ? strtoull(pages, NULL, 10) * (rlim_t)getpagesize() : 0;
}

void os_confine(size_t memory)
{
    closefrom(STDERR_FILENO + 1);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    rlim_t most = mapped_size() + memory;
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && most < limit.rlim_cur)
        setrlimit(RLIMIT_AS, &(struct rlimit){most, limit.rlim_max});
}

#endif
