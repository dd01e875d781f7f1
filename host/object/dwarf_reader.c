#include "host/object/dwarf_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

// The child's descriptors. It writes its result, or with EXIT_REFUSED a message.
enum { OBJECT_FD = STDIN_FILENO, RESULT_FD = STDOUT_FILENO };
enum { EXIT_REFUSED = 3 };
enum { STUCK_CHECK_MS = 100, FORK_ATTEMPTS = 20 };

static bool write_whole(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, size - done));
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

G_GNUC_NORETURN static void refuse(const char *message)
{
    _exit(write_whole(RESULT_FD, message, strlen(message)) ? EXIT_REFUSED : EXIT_FAILURE);
}

static void on_libdwarf_error(Dwarf_Error cause, G_GNUC_UNUSED Dwarf_Ptr context)
{
    refuse(g_strconcat("damaged DWARF: ", dwarf_errmsg(cause), NULL));
}

// On top of what the parent had mapped, which under a sanitizer is terabytes.
static void limit_memory(void)
{
    char status[64] = "";
    struct rlimit limit;
    if (read(open("/proc/self/statm", O_RDONLY), status, sizeof status - 1) <= 0 ||
        getrlimit(RLIMIT_AS, &limit) != 0)
        return;
    rlim_t mapped = g_ascii_strtoull(status, NULL, 10) * (rlim_t)getpagesize();
    limit.rlim_cur = MIN(limit.rlim_cur, mapped + ((rlim_t)DWARF_MEMORY_LIMIT_MB << 20));
    setrlimit(RLIMIT_AS, &limit);
}

// Lets go of the parent's descriptors and signal handlers, and keeps a crash quiet and small.
static void confine(int object_fd, int result_fd)
{
    int object = fcntl(object_fd, F_DUPFD, STDERR_FILENO + 1);
    int result = fcntl(result_fd, F_DUPFD, STDERR_FILENO + 1);
    if (dup2(object, OBJECT_FD) < 0 || dup2(result, RESULT_FD) < 0)
        _exit(EXIT_FAILURE);
    closefrom(STDERR_FILENO);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int number = 1; number < NSIG; number++)
        signal(number, number == SIGINT ? SIG_IGN : SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    limit_memory();
    alarm(DWARF_SECONDS_LIMIT);
}

static int open_dwarf(Dwarf_Debug *debug_ret, Dwarf_Error *cause_ret)
{
    // Without its record of each allocation, libdwarf is three times as fast.
    dwarf_set_de_alloc_flag(0);
#ifdef DW_LIBDWARF_VERSION_MAJOR
    return dwarf_init_b(OBJECT_FD, DW_GROUPNUMBER_ANY, on_libdwarf_error, NULL, debug_ret,
                        cause_ret);
#else
    return dwarf_init_b(OBJECT_FD, DW_DLC_READ, DW_GROUPNUMBER_ANY, on_libdwarf_error, NULL,
                        debug_ret, cause_ret);
#endif
}

G_GNUC_NORETURN static void run_child(dwarf_job *job, const void *context)
{
    Dwarf_Debug debug = NULL;
    Dwarf_Error cause = NULL;
    int status = open_dwarf(&debug, &cause);
    if (status == DW_DLV_ERROR)
        on_libdwarf_error(cause, NULL);
    if (status != DW_DLV_OK)
        refuse("it has no DWARF");
    GError *error = NULL;
    GBytes *result = job(debug, context, &error);
    if (!result)
        refuse(error->message);
    size_t size = 0;
    const void *data = g_bytes_get_data(result, &size);
    _exit(write_whole(RESULT_FD, data, size) ? EXIT_SUCCESS : EXIT_FAILURE);
}

static GBytes *collect(pid_t child, int result_fd, GError **error)
{
    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return error_null(error, "cannot wait for the DWARF reader: %s", g_strerror(errno));
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        return error_null(error, "reading its DWARF takes more than the limit of %d seconds",
                          DWARF_SECONDS_LIMIT);
    bool refused = WIFEXITED(status) && WEXITSTATUS(status) == EXIT_REFUSED;
    if (status != 0 && !refused)
        return error_null(error, "damaged DWARF: libdwarf crashed on it, or ran out of memory");
    g_autoptr(GMappedFile) result = g_mapped_file_new_from_fd(result_fd, false, error);
    if (result && refused)
        return error_null(error, "%.*s", (int)g_mapped_file_get_length(result),
                          g_mapped_file_get_contents(result));
    return result ? g_mapped_file_get_bytes(result) : NULL;
}

static void close_descriptor(const int *fd)
{
    if (*fd >= 0)
        close(*fd);
}

// The letter that ps shows, or Z if the process is not there.
static char process_state(pid_t process)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", process);
    g_autofree char *text = NULL;
    const char *name_end = g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;
    return (char)(name_end && name_end[1] ? name_end[2] : 'Z');
}

// The child has one thread and only memory to read, so it has no cause to sleep. If it does, it
// waits for a lock that another of our threads held at the fork, and will wait for ever.
static bool gets_stuck(pid_t child)
{
    __attribute__((cleanup(close_descriptor))) int end = (int)syscall(SYS_pidfd_open, child, 0);
    while (poll(&(struct pollfd){.fd = end, .events = POLLIN}, 1, STUCK_CHECK_MS) <= 0) {
        char state = process_state(child);
        if (state == 'S' || state == 'Z')
            return state == 'S';
    }
    return false;
}

GBytes *dwarf_run_isolated(GBytes *object, dwarf_job *job, const void *context, GError **error)
{
    for (int attempt = 0; attempt < FORK_ATTEMPTS; attempt++) {
        __attribute__((cleanup(close_descriptor))) int input = memfd_create("object", MFD_CLOEXEC);
        __attribute__((cleanup(close_descriptor))) int result = memfd_create("result", MFD_CLOEXEC);
        pid_t child = input < 0 || result < 0 ? -1 : fork();
        if (child < 0)
            return error_null(error, "cannot start the DWARF reader: %s", g_strerror(errno));
        if (child == 0) {
            confine(input, result);
            if (!write_whole(OBJECT_FD, g_bytes_get_data(object, NULL), g_bytes_get_size(object)))
                _exit(EXIT_FAILURE);
            run_child(job, context);
        }
        if (!gets_stuck(child))
            return collect(child, result, error);
        kill(child, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    }
    return error_null(error, "the DWARF reader got stuck %d times", FORK_ATTEMPTS);
}

Dwarf_Die die_next_unit(Dwarf_Debug debug)
{
    Dwarf_Unsigned length, type_offset, next;
    Dwarf_Half version, address_size, offset_size, extension_size, type;
    Dwarf_Off abbreviations;
    Dwarf_Sig8 signature;
    Dwarf_Die unit = NULL;
    if (dwarf_next_cu_header_d(debug, true, &length, &version, &abbreviations, &address_size,
                               &offset_size, &extension_size, &signature, &type_offset, &next,
                               &type, NULL) != DW_DLV_OK)
        return NULL;
    return dwarf_siblingof_b(debug, NULL, true, &unit, NULL) == DW_DLV_OK ? unit : NULL;
}

Dwarf_Die die_first_child(Dwarf_Die die)
{
    Dwarf_Die child = NULL;
    return dwarf_child(die, &child, NULL) == DW_DLV_OK ? child : NULL;
}

Dwarf_Die die_next_sibling(Dwarf_Debug debug, Dwarf_Die die)
{
    Dwarf_Die next = NULL;
    int status = dwarf_siblingof_b(debug, die, true, &next, NULL);
    dwarf_dealloc_die(die);
    return status == DW_DLV_OK ? next : NULL;
}

Dwarf_Half die_tag(Dwarf_Die die)
{
    Dwarf_Half tag = 0;
    dwarf_tag(die, &tag, NULL);
    return tag;
}

Dwarf_Off die_offset(Dwarf_Die die)
{
    Dwarf_Off offset = 0;
    dwarf_dieoffset(die, &offset, NULL);
    return offset;
}

bool die_has(Dwarf_Die die, Dwarf_Half attribute)
{
    Dwarf_Bool present = false;
    return dwarf_hasattr(die, attribute, &present, NULL) == DW_DLV_OK && present;
}

uint64_t die_number(Dwarf_Die die, Dwarf_Half attribute, uint64_t absent)
{
    Dwarf_Attribute found;
    Dwarf_Unsigned value = absent;
    if (dwarf_attr(die, attribute, &found, NULL) == DW_DLV_OK) {
        dwarf_formudata(found, &value, NULL);
        dwarf_dealloc_attribute(found);
    }
    return value;
}

Dwarf_Off die_reference(Dwarf_Die die, Dwarf_Half attribute)
{
    Dwarf_Attribute found;
    Dwarf_Off offset = 0;
    if (dwarf_attr(die, attribute, &found, NULL) == DW_DLV_OK) {
        dwarf_global_formref(found, &offset, NULL);
        dwarf_dealloc_attribute(found);
    }
    return offset;
}

const char *die_string(Dwarf_Die die, Dwarf_Half attribute)
{
    char *text = NULL;
    return dwarf_die_text(die, attribute, &text, NULL) == DW_DLV_OK ? text : NULL;
}

bool die_is_scope(Dwarf_Die die)
{
    Dwarf_Half tag = die_tag(die);
    return tag == DW_TAG_inlined_subroutine ||
           (tag == DW_TAG_subprogram && (die_has(die, DW_AT_low_pc) || die_has(die, DW_AT_ranges)));
}
