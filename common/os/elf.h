// The types and constants of ELF. macOS has them only in Homebrew's libelf.
#pragma once

#ifdef __APPLE__
#include <libelf.h>
#else
#include <elf.h>
#endif
