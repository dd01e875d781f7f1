// The options with which commands say what to launch, and a context that reports to a terminal.
#pragma once

#include "common/cli.h"
#include "host/build/build.h"
#include "host/launch/launch.h"

#define LAUNCH_PROFILE_OPTION                                                                      \
    {                                                                                              \
        "build-profile", 0, "NAME", "build with this profile of Forc.toml"                         \
    }
#define LAUNCH_QUIET_OPTION                                                                        \
    {                                                                                              \
        "quiet", 'q', NULL, "hide progress and forc's warnings"                                    \
    }

extern const struct cli_option launch_build_options[];  // --release, --build-profile, -p, -q
extern const struct cli_option launch_test_options[];   // --name, --filter
extern const struct cli_option launch_chain_options[];  // --state, --chain, -e, --abi
extern const struct cli_option launch_node_options[];   // --node, --timeout
extern const struct cli_option launch_fork_options[];   // --block
extern const struct cli_option launch_change_options[]; // --override, --time and the like

// Prints progress, notes and forc's messages on standard error.
extern const struct launch_context launch_terminal_context;

// That one, or with --quiet one that prints only notes and errors.
const struct launch_context *launch_context_from_args(const struct cli_args *args);

// For the project at `path`, with the package and the profile that the options name.
struct build_request launch_build_request(const struct cli_args *args, const char *path,
                                          bool tests);

// launch_prepare for whichever of those options the command has. The first operand is the program
// and the others are the arguments of its `main`; inside a project, the program may be left out.
struct launch_plan *launch_prepare_from_args(const struct cli_args *args, enum launch_goal goal,
                                             GError **error);

// The same for `calls`, which holds struct call_request, in the package of --path.
struct launch_plan *launch_prepare_calls(const struct cli_args *args, const GPtrArray *calls,
                                         GError **error);

// The same for tests, of which `parts` may take some or all.
struct launch_plan *launch_prepare_tests(const struct cli_args *args, struct launch_parts *parts,
                                         GError **error);
