#include "host/object/dwarf_job.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/file.h"
#include "common/retry.h"
#include "host/model/tree.h"
#include "host/object/index.h"
#include "host/object/variables_section.h"

struct dwarf_job {
    GPid process; // 0 once it has ended
    int result;
};

// libdwarf seeks, so each reader needs a position of its own, which /dev/stdin may not give.
static int open_object(const struct model *model)
{
    bool is_at_hand = model->is_brief && !g_str_has_prefix(model->path, "/dev/") &&
                      g_file_test(model->path, G_FILE_TEST_IS_REGULAR);
    struct index_bytes object = index_bytes_of(model->object);
    return is_at_hand ? open(model->path, O_RDONLY | O_CLOEXEC)
                      : file_in_memory(object.data, object.size);
}

struct dwarf_job *dwarf_job_start(const struct model *model, const char *name, GError **error)
{
    AUTO_CLOSE int input = open_object(model);
    g_autoptr(dwarf_job) job = g_new0(struct dwarf_job, 1);
    job->result = input < 0 ? -1 : file_in_memory(NULL, 0);
    if (job->result < 0)
        return error_null(error, "cannot start the DWARF reader: %s", g_strerror(errno));
    g_autofree char *program = file_installed_path("libexec/fueldbg/fueldbg-dwarf");
    // With these flags GLib uses posix_spawn, which is safe among threads.
    GSpawnFlags flags =
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_STDERR_TO_DEV_NULL;
    if (!g_spawn_async_with_fds(NULL, (char *[]){program, (char *)name, NULL}, NULL, flags, NULL,
                                NULL, &job->process, input, job->result, -1, error))
        return NULL;
    return g_steal_pointer(&job);
}

// Returns its wait status, or -1.
static int wait_for(struct dwarf_job *job)
{
    int status = -1;
    RETRY_IF_INTERRUPTED(waitpid(job->process, &status, 0));
    job->process = 0;
    return status;
}

void dwarf_job_destroy(struct dwarf_job *job)
{
    if (!job)
        return;
    if (job->process) {
        kill(job->process, SIGKILL);
        wait_for(job);
    }
    file_close(&job->result);
    g_free(job);
}

static GBytes *take_result(struct dwarf_job *job, GError **error)
{
    int status = wait_for(job);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU)
        return error_null(error, "reading its DWARF takes more than the limit of %d seconds",
                          DWARF_SECONDS_LIMIT);
    bool refused = WIFEXITED(status) && WEXITSTATUS(status) == DWARF_EXIT_REFUSED;
    if (status != 0 && !refused)
        return error_null(error, "damaged DWARF: libdwarf crashed on it, or ran out of memory");
    g_autoptr(GMappedFile) result = g_mapped_file_new_from_fd(job->result, false, error);
    if (result && refused)
        return error_null(error, "%.*s", (int)g_mapped_file_get_length(result),
                          g_mapped_file_get_contents(result));
    return result ? g_mapped_file_get_bytes(result) : NULL;
}

bool dwarf_job_take_model(struct dwarf_job *job, struct model *model, GError **error)
{
    GBytes *section = take_result(job, error);
    if (!section)
        return false;
    arena_adopt(model->arena, section, (GDestroyNotify)g_bytes_unref);
    struct index_view index;
    if (fueldbg_index_view(index_bytes_of(section), &index) != FUELDBG_LOOKUP_OK)
        return error_fail(error, "damaged DWARF");
    return index_decode(&index, model, error);
}

struct variable_table *dwarf_job_take_variables(struct dwarf_job *job, const struct model *model,
                                                GError **error)
{
    g_autoptr(GBytes) section = take_result(job, error);
    g_autoptr(variable_table) table =
        section ? variables_section_decode(index_bytes_of(section), error) : NULL;
    if (!table)
        return NULL;
    const struct model_tree *tree = model_tree(model);
    for (guint i = 0; i < table->variables->len; i++) {
        uint32_t *scope = &g_array_index(table->variables, struct variable, i).scope;
        if (*scope == MODEL_NONE)
            continue;
        if (*scope >= tree->order_count)
            return error_null(error, "damaged DWARF: its functions are not those of the index");
        *scope = tree->order[*scope];
    }
    variable_table_sort(table);
    return g_steal_pointer(&table);
}
