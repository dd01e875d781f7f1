// Replacing a function of libc from a preloaded library.
//
//     static int OS_REPLACEMENT(close)(int fd)
//     {
//         return OS_ORIGINAL(close)(fd);
//     }
//     OS_INTERPOSE(close)
#pragma once

#ifdef __APPLE__

// The loader sends the calls of all other libraries to the first function of each such pair.
#define OS_REPLACEMENT(name) replacement_of_##name
#define OS_ORIGINAL(name) name
#define OS_INTERPOSE(name)                                                                         \
    __attribute__((                                                                                \
        used, section("__DATA,__interpose"))) static __typeof__(name) *const pair_of_##name[] = {  \
        OS_REPLACEMENT(name), name};

#else

#include <dlfcn.h>

// The replacement is a function of its own to the compiler, and has libc's name for the linker.
#define OS_REPLACEMENT(name) replacement_of_##name
#define OS_ORIGINAL(name)                                                                          \
    ({                                                                                             \
        static void *_Atomic original;                                                             \
        if (!original)                                                                             \
            original = dlsym(RTLD_NEXT, #name);                                                    \
        (__typeof__(OS_REPLACEMENT(name)) *)original;                                              \
    })
#define OS_INTERPOSE(name)                                                                         \
    extern __typeof__(OS_REPLACEMENT(name)) exported_##name __asm__(#name)                         \
        __attribute__((alias("replacement_of_" #name), visibility("default")));

#endif
