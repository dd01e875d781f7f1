// Follows one node: it fetches the blocks, and gives them and the dry runs to a mirror in the order
// in which the node ran them. Any thread may call any function.
//
// A node may be gone right after its last reply. So what is needed of it is asked for while a
// request or a reply is held back, and the rest of the work is done afterwards.
#pragma once

#include "host/recorder/mirror.h"

struct node_follower;

// Takes the source.
struct node_follower *follower_create(struct node_source *source, struct journal *journal,
                                      struct run_observer observer);
struct node_follower *follower_ref(struct node_follower *follower);
void follower_unref(struct node_follower *follower);
AUTOPTR(node_follower, follower_unref)

// These are quick.

// Gives the attempt its answer, and tells whether that should be held back for follower_settle.
bool follower_hear(struct node_follower *follower, struct attempt *attempt,
                   const struct json *value, const char *error);
// No more will be heard of the attempt's request.
void follower_hear_end(struct node_follower *follower, struct attempt *attempt);
// Whether a transaction has been sent that has not been seen in a block.
bool follower_awaits_block(struct node_follower *follower);
// The node is gone: the next follower_work finishes with it.
void follower_part(struct node_follower *follower);

// These block.

// Asks the node what it is, unless it has said so. False if it does not.
bool follower_greet(struct node_follower *follower);
// Before the node gets the request.
void follower_prepare(struct node_follower *follower, struct attempt *attempt);
// Before the program gets the answer. With no attempt, it only fetches the new blocks.
void follower_settle(struct node_follower *follower, const struct attempt *attempt);
// The same, after the program had the node make blocks.
void follower_fetch_produced(struct node_follower *follower);
// Runs and writes all that can be.
void follower_work(struct node_follower *follower);
