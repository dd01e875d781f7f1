// Which code of this folder is compiled: linux.c, or posix.c, which does the same with portable
// calls alone. Defining OS_USES_LINUX as 0 lets Linux test what macOS runs.
#pragma once

#ifndef OS_USES_LINUX
#ifdef __linux__
#define OS_USES_LINUX 1
#else
#define OS_USES_LINUX 0
#endif
#endif
