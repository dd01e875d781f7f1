#include "host/cli/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#include "common/retry.h"
#include "common/text.h"

enum { EXIT_NOT_EXECUTABLE = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL_BASE = 128 };

extern char **environ; // NOLINT(readability-redundant-declaration): macOS does not declare it

struct companion {
    int line;
    pid_t supervisor_group;
};

static const int passed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

// Who gets the signals that would end the supervisor.
static volatile sig_atomic_t command_process, companion_process, companion_line = -1;
static volatile sig_atomic_t has_ended_companion;

enum command_end companion_await_command(struct companion *companion)
{
    char byte = 0;
    bool has_news = RETRY_IF_INTERRUPTED(write(companion->line, &byte, 1)) == 1 &&
                    RETRY_IF_INTERRUPTED(read(companion->line, &byte, 1)) == 1;
    return has_news ? (enum command_end)byte : COMMAND_UNKNOWN;
}

// They must come to the thread that reads the terminal, and so the others block them.
static void mask_terminal_signals(int how)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGWINCH);
    pthread_sigmask(how, &signals, NULL);
}

void companion_take_terminal(struct companion *companion)
{
    mask_terminal_signals(SIG_UNBLOCK);
    if (tcgetpgrp(STDIN_FILENO) == companion->supervisor_group)
        tcsetpgrp(STDIN_FILENO, getpgrp());
}

void companion_return_terminal(struct companion *companion)
{
    mask_terminal_signals(SIG_BLOCK);
    if (tcgetpgrp(STDIN_FILENO) == getpgrp())
        tcsetpgrp(STDIN_FILENO, companion->supervisor_group);
}

static void tell_end(int line, enum command_end end)
{
    char byte = (char)end;
    RETRY_IF_INTERRUPTED(write(line, &byte, 1));
}

static void pass_signal(int number, siginfo_t *info, G_GNUC_UNUSED void *machine)
{
    int before = errno;
    // The terminal's keys have reached the command too, which is in our group.
    bool is_key = (number == SIGINT || number == SIGQUIT) && info->si_pid == 0;
    if (command_process) {
        if (!is_key)
            kill(command_process, number);
    } else if (companion_line >= 0) {
        tell_end(companion_line, COMMAND_SUCCEEDED);
        companion_line = -1;
    } else if (companion_process) {
        has_ended_companion = true;
        kill(companion_process, SIGTERM);
    }
    errno = before;
}

static sigset_t catch_signals(void)
{
    sigset_t caught;
    sigemptyset(&caught);
    for (size_t i = 0; i < G_N_ELEMENTS(passed_signals); i++) {
        struct sigaction action = {.sa_sigaction = pass_signal, .sa_flags = SA_SIGINFO}, before;
        sigfillset(&action.sa_mask);
        if (sigaction(passed_signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN &&
            sigaction(passed_signals[i], &action, NULL) == 0)
            sigaddset(&caught, passed_signals[i]);
    }
    return caught;
}

G_GNUC_NORETURN static void become_companion(const struct supervised *supervised, int line)
{
    struct companion companion = {line, getpgrp()};
    setpgid(0, 0);
    mask_terminal_signals(SIG_BLOCK);
    // The shell does not know of this process, and so could not wake it.
    signal(SIGTTOU, SIG_IGN);
    signal(SIGTTIN, SIG_IGN);
    signal(SIGTSTP, SIG_IGN);
    exit(supervised->accompany ? supervised->accompany(supervised->user, &companion)
                               : EXIT_FAILURE);
}

G_GNUC_NORETURN static void become_command(const struct supervised *supervised,
                                           const sigset_t *caught, const sigset_t *mask)
{
    for (int number = 1; number < NSIG; number++) {
        if (sigismember(caught, number) == 1 || number == SIGPIPE || number == SIGXFSZ)
            signal(number, SIG_DFL);
    }
    sigprocmask(SIG_SETMASK, mask, NULL);
    if (supervised->withholds_input)
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    environ = supervised->environment;
    execvp(supervised->command[0], supervised->command);
    int cause = errno;
    fprintf(stderr, "fueldbg: cannot run %s: %s\n", text_one_line(supervised->command[0]),
            g_strerror(cause));
    _exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE);
}

// The process is forgotten before it is reaped, so that no signal goes to an id that is free.
static int wait_for(volatile sig_atomic_t *process)
{
    pid_t id = *process;
    siginfo_t info;
    RETRY_IF_INTERRUPTED(waitid(P_PID, (id_t)id, &info, WEXITED | WNOWAIT));
    *process = 0;
    int status = 0;
    RETRY_IF_INTERRUPTED(waitpid(id, &status, 0));
    return status;
}

static int run_command(const struct supervised *supervised, GError **error)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    sigset_t caught = catch_signals();
    pid_t process = fork();
    if (process == 0)
        become_command(supervised, &caught, &before);
    if (process < 0)
        error_set(error, ERROR_FAILED, "cannot start a process: %s", g_strerror(errno));
    command_process = MAX(process, 0);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return process > 0 ? wait_for(&command_process) : -1;
}

int supervise(const struct supervised *supervised, GError **error)
{
    int line[2];
    signal(SIGCHLD, SIG_DFL);
    fflush(NULL);
    int fault = uv_socketpair(SOCK_STREAM, 0, line, 0, 0);
    pid_t process = fault == 0 ? fork() : -1;
    if (process < 0) {
        error_set(error, ERROR_FAILED, "cannot start a process: %s",
                  fault ? uv_strerror(fault) : g_strerror(errno));
        return -1;
    }
    close(line[process == 0 ? 0 : 1]);
    if (process == 0)
        become_companion(supervised, line[1]);
    companion_process = process;
    supervised->after_fork(supervised->user);

    if (!supervised->command[0]) {
        companion_line = line[0];
        catch_signals();
    }
    char byte;
    bool is_ready = RETRY_IF_INTERRUPTED(read(line[0], &byte, 1)) == 1;
    bool runs_command = supervised->command[0] && (is_ready || !supervised->needs_companion);
    int status = runs_command ? run_command(supervised, error) : 0;
    if (runs_command)
        tell_end(line[0], status == 0 ? COMMAND_SUCCEEDED : COMMAND_FAILED);
    int own_status = wait_for(&companion_process);
    companion_line = -1;
    close(line[0]);
    if (WIFSIGNALED(own_status) && !has_ended_companion)
        fprintf(stderr, "fueldbg: the recording ended early, by signal %d (%s)\n",
                WTERMSIG(own_status), g_strsignal(WTERMSIG(own_status)));
    return runs_command ? status : own_status;
}

int supervisor_repeat_status(int status)
{
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(WTERMSIG(status), SIG_DFL);
    (void)raise(WTERMSIG(status));
    return EXIT_SIGNAL_BASE + WTERMSIG(status);
}
