/* The stacks as a tree of functions, inlined ones included, whatever the address, task or CPU. */
#ifndef PROFILE_CALL_TREE_H
#define PROFILE_CALL_TREE_H

#include "profile/profile.h"

typedef struct CallNode {
    const Function *function; /* NULL in the root */
    struct CallNode *parent, *first_child, *next_sibling;
    guint64 self, total, calls;
    guint index;
} CallNode;

typedef struct CallTree CallTree;

/* From the outermost callers down. */
CallTree *call_tree_new(const Profile *profile);
/* From one function up through its callers. A node's `self` and `calls` are that function's, as far
 * as it was reached by the node's path. */
CallTree *call_tree_new_inverted(const Profile *profile, const Function *callee);
void call_tree_free(CallTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallTree, call_tree_free)

const CallNode *call_tree_root(const CallTree *tree);
/* Of CallNode, in the order of their names. */
GPtrArray *call_node_children(const CallNode *node);

#endif
