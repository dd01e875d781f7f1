#include "common/token.h"

#include <errno.h>
#include <sys/random.h>
#include <unistd.h>

#include "common/file.h"
#include "common/text.h"

enum { TOKEN_BYTES = 32, TOKEN_FILE_LIMIT = 1024 };

char *token_generate(GError **error)
{
    uint8_t bytes[TOKEN_BYTES];
    if (getentropy(bytes, sizeof bytes) != 0)
        return error_null(error, "cannot make a random token: %s", g_strerror(errno));
    return text_hex(bytes, sizeof bytes);
}

const char *token_from_environment(void)
{
    const char *token = g_getenv(TOKEN_VARIABLE);
    return token && *token ? token : NULL;
}

static char *token_path(unsigned port)
{
    return g_strdup_printf("%s/fueldbg/agent-%u.token", g_get_user_runtime_dir(), port);
}

bool token_save(unsigned port, const char *token, GError **error)
{
    g_autofree char *path = token_path(port);
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return error_fail(error, "cannot create %s: %s", folder, g_strerror(errno));
    return file_write_private(path, token, strlen(token), error);
}

char *token_read(const char *path, GError **error)
{
    size_t size;
    char *token = file_read(path, TOKEN_FILE_LIMIT, &size, error);
    return token ? g_strstrip(token) : NULL;
}

char *token_load(unsigned port, GError **error)
{
    g_autofree char *path = token_path(port);
    return token_read(path, error);
}

void token_remove(unsigned port)
{
    g_autofree char *path = token_path(port);
    unlink(path);
}
