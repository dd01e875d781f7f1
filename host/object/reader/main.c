// fueldbg-dwarf JOB: the only program that links libdwarf. host/object/dwarf_job.h starts it.
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/file.h"
#include "common/os/process.h"
#include "host/model/variables.h"
#include "host/object/bytecode.h"
#include "host/object/dwarf_job.h"
#include "host/object/index.h"
#include "host/object/reader/reader.h"
#include "host/object/reader/subtree.h"
#include "host/object/variables_section.h"

G_GNUC_NORETURN static void answer(const void *data, size_t size, int status)
{
    _exit(file_write_all(STDOUT_FILENO, data, size) ? status : EXIT_FAILURE);
}

G_GNUC_NORETURN static void refuse(const char *message)
{
    answer(message, strlen(message), DWARF_EXIT_REFUSED);
}

static void on_libdwarf_error(Dwarf_Error cause, G_GNUC_UNUSED Dwarf_Ptr context)
{
    refuse(g_strconcat("damaged DWARF: ", dwarf_errmsg(cause), NULL));
}

static void lower_limit(int resource, rlim_t most)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = MIN(limit.rlim_cur, most);
    setrlimit(resource, &limit);
}

// Ctrl-C at a prompt is meant for the program that is being debugged.
static void confine(void)
{
    os_confine((size_t)DWARF_MEMORY_LIMIT_MB << 20);
    signal(SIGINT, SIG_IGN);
    lower_limit(RLIMIT_CORE, 0);
    lower_limit(RLIMIT_CPU, DWARF_SECONDS_LIMIT);
}

static Dwarf_Debug open_dwarf(void)
{
    Dwarf_Debug debug = NULL;
    Dwarf_Error cause = NULL;
    // Without its record of each allocation, libdwarf is three times as fast.
    dwarf_set_de_alloc_flag(0);
#ifdef DW_LIBDWARF_VERSION_MAJOR
    int status =
        dwarf_init_b(STDIN_FILENO, DW_GROUPNUMBER_ANY, on_libdwarf_error, NULL, &debug, &cause);
#else
    int status = dwarf_init_b(STDIN_FILENO, DW_DLC_READ, DW_GROUPNUMBER_ANY, on_libdwarf_error,
                              NULL, &debug, &cause);
#endif
    if (status == DW_DLV_ERROR)
        on_libdwarf_error(cause, NULL);
    if (status != DW_DLV_OK)
        refuse("it has no DWARF");
    return debug;
}

static GBytes *read_model(struct index_bytes object, struct dwarf dwarf, Dwarf_Die unit,
                          bool with_sources, GError **error)
{
    struct model *model = model_create();
    if (!bytecode_find(object, model, error))
        return NULL;
    if (!model->bytecode && die_has(unit, DW_AT_low_pc))
        return error_null(error, "not a debug object of fueldbg's or forc's");
    model->name = die_string(unit, DW_AT_name);
    bool read =
        read_lines(unit, with_sources, model, error) && read_scopes(dwarf, unit, model, error);
    return read ? index_encode(model) : NULL;
}

static GBytes *run_job(const char *job, GError **error)
{
    Dwarf_Debug debug = open_dwarf();
    Dwarf_Die unit = die_next_unit(debug);
    if (!unit)
        return error_null(error, "its DWARF has no unit");
    GMappedFile *file = g_mapped_file_new_from_fd(STDIN_FILENO, false, error);
    if (!file)
        return NULL;
    struct index_bytes object = index_bytes_of(g_mapped_file_get_bytes(file)), info = {0};
    fueldbg_elf_section(object, ".debug_info", &info);
    struct dwarf dwarf = {debug, subtrees_create(debug, info)};
    if (!g_str_equal(job, DWARF_JOB_VARIABLES))
        return read_model(object, dwarf, unit, g_str_equal(job, DWARF_JOB_MODEL_WITH_SOURCES),
                          error);
    struct variable_table *table = read_variables(dwarf, unit, error);
    return table ? variables_section_encode(table) : NULL;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        refuse("this program is a part of fueldbg, which starts it\n");
    confine();
    GError *error = NULL;
    GBytes *result = run_job(argv[1], &error);
    if (!result)
        refuse(error->message);
    answer(g_bytes_get_data(result, NULL), g_bytes_get_size(result), EXIT_SUCCESS);
}
