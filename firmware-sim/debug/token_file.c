#include "firmware-sim/debug/token_file.h"

#include <pthread.h>
#include <signal.h>

#include "common/token.h"

// Leaves out those that the process was told to ignore, as by nohup.
static sigset_t ending_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals, numbers[i]);
    }
    return signals;
}

static void *remove_at_signal(void *port)
{
    sigset_t signals = ending_signals();
    int number = 0;
    sigwait(&signals, &number);
    token_remove(GPOINTER_TO_UINT(port));
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    (void)raise(number);
    return NULL;
}

bool token_file_publish(unsigned port, const char *token, GError **error)
{
    if (!token_save(port, token, error))
        return error_prefix(
            error, "cannot store the token (you can set one in %s instead): ", TOKEN_VARIABLE);
    sigset_t signals = ending_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    pthread_t remover;
    if (pthread_create(&remover, NULL, remove_at_signal, GUINT_TO_POINTER(port)) == 0)
        pthread_detach(remover);
    else
        pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    return true;
}
