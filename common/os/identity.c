// What each system tells in a way of its own, and POSIX in none.
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/os/descriptor.h"
#include "common/os/files.h"
#include "common/os/program.h"

#ifdef __APPLE__

#include <mach-o/dyld.h>
#include <sys/acl.h>

bool os_own_program(char path_ret[PATH_MAX])
{
    char as_started[PATH_MAX];
    uint32_t size = sizeof as_started;
    errno = ENAMETOOLONG;
    return _NSGetExecutablePath(as_started, &size) == 0 && realpath(as_started, path_ret);
}

bool os_peer_is_own_user(int socket)
{
    uid_t user = 0;
    gid_t group = 0;
    return getpeereid(socket, &user, &group) == 0 && user == geteuid();
}

bool os_copy_access_list(const char *path, int fd)
{
    acl_t own = acl_get_file(path, ACL_TYPE_EXTENDED);
    acl_t list = own ? own : acl_init(0);
    bool is_done = acl_set_fd_np(fd, list, ACL_TYPE_EXTENDED) == 0 || !own;
    acl_free(list);
    return is_done;
}

#else

#include <linux/limits.h>
#include <sys/xattr.h>

bool os_own_program(char path_ret[PATH_MAX])
{
    ssize_t length = readlink("/proc/self/exe", path_ret, PATH_MAX - 1);
    path_ret[length > 0 ? length : 0] = '\0';
    return length > 0;
}

bool os_peer_is_own_user(int socket)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

bool os_copy_access_list(const char *path, int fd)
{
    static const char name[] = "system.posix_acl_access";
    char list[XATTR_SIZE_MAX];
    ssize_t size = getxattr(path, name, list, sizeof list);
    if (size < 0)
        fremovexattr(fd, name);
    return size < 0 || fsetxattr(fd, name, list, (size_t)size, 0) == 0;
}

#endif
