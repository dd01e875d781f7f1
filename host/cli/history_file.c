#include "host/cli/history_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"

enum { HISTORY_LINES = 1000, TRIMMED_ABOVE_BYTES = 256 << 10 };

static History *history_create(void)
{
    History *lines = history_init();
    HistEvent event;
    history(lines, &event, H_SETSIZE, HISTORY_LINES);
    history(lines, &event, H_SETUNIQUE, 1);
    return lines;
}

static char *history_path(void)
{
    return g_build_filename(g_get_user_state_dir(), "fueldbg", "history", NULL);
}

// It stands at its end, and is locked until it is closed. NULL for a link to /dev/null, say.
static FILE *open_locked(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK | O_CLOEXEC, 0600);
    struct stat status;
    FILE *file = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? fdopen(fd, "a") : NULL;
    if (!file) {
        file_close(&fd);
        return NULL;
    }
    flock(fd, LOCK_EX);
    (void)fseek(file, 0, SEEK_END);
    return file;
}

History *history_file_load(void)
{
    g_autofree char *path = history_path();
    History *lines = history_create();
    FILE *file = open_locked(path);
    HistEvent event;
    if (history(lines, &event, H_LOAD, path) > HISTORY_LINES && file &&
        ftell(file) > TRIMMED_ABOVE_BYTES)
        history(lines, &event, H_SAVE, path);
    if (file)
        (void)fclose(file);
    return lines;
}

void history_file_append(const char *line)
{
    g_autofree char *path = history_path();
    FILE *file = open_locked(path);
    if (!file)
        return;
    // libedit escapes the line, and gives an empty file its heading.
    History *lines = history_create();
    HistEvent event;
    history(lines, &event, H_ENTER, line);
    history(lines, &event, H_SAVE_FP, file);
    history_end(lines);
    (void)fclose(file);
}
