#include "host/cli/prompt_signals.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <termios.h>
#include <unistd.h>

static EditLine *current_editor;
static struct termios ordinary_mode;

static void interrupt_read(int number G_GNUC_UNUSED)
{
}

static void resize(int number G_GNUC_UNUSED)
{
    int before = errno;
    el_resize(current_editor);
    errno = before;
}

// Ends or suspends the process, and leaves the terminal fit for the shell.
static void leave_terminal(int number)
{
    int before = errno;
    struct termios editing_mode;
    struct sigaction ours;
    tcgetattr(STDIN_FILENO, &editing_mode);
    tcsetattr(STDIN_FILENO, TCSANOW, &ordinary_mode);
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &ours);
    (void)raise(number);
    sigaction(number, &ours, NULL);
    tcsetattr(STDIN_FILENO, TCSANOW, &editing_mode);
    el_set(current_editor, EL_REFRESH);
    errno = before;
}

static struct {
    int number;
    void (*handler)(int);
    struct sigaction before;
} caught[] = {
    {.number = SIGINT, .handler = interrupt_read},  {.number = SIGWINCH, .handler = resize},
    {.number = SIGHUP, .handler = leave_terminal},  {.number = SIGTERM, .handler = leave_terminal},
    {.number = SIGQUIT, .handler = leave_terminal}, {.number = SIGTSTP, .handler = leave_terminal},
};

void prompt_signals_catch(EditLine *editor)
{
    current_editor = editor;
    tcgetattr(STDIN_FILENO, &ordinary_mode);
    for (size_t i = 0; i < G_N_ELEMENTS(caught); i++) {
        int flags = caught[i].number == SIGINT ? 0 : SA_RESTART | SA_NODEFER;
        struct sigaction action = {.sa_handler = caught[i].handler, .sa_flags = flags};
        sigaction(caught[i].number, NULL, &caught[i].before);
        if (caught[i].before.sa_handler != SIG_IGN)
            sigaction(caught[i].number, &action, NULL);
    }
}

void prompt_signals_release(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(caught); i++)
        sigaction(caught[i].number, &caught[i].before, NULL);
}
