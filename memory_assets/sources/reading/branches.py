"""A chat in which prompts were edited and answers regenerated is a tree. One path through it stands."""

from collections import defaultdict


def split_branches(parents: dict[str, str], leaf: str) -> tuple[list[str], list[str]]:
    """The ids that stand, in order, and those on abandoned branches.

    Messages that a missing link cuts off from the leaf still stand: nothing shows that they were replaced.
    """
    if parents.keys().isdisjoint(parents.values()):
        return list(parents), []  # An export without links has no branches.
    path: dict[str, None] = {}
    node = root = leaf
    while node in parents and node not in path:
        path[node] = None
        root, node = node, parents[node]
    children = defaultdict(list)
    for child, parent in parents.items():
        children[parent].append(child)
    tree, waiting = set(), [node or root]
    while waiting:
        tree.add(node := waiting.pop())
        waiting += children.pop(node, [])
    standing = [node for node in parents if node not in tree] + list(reversed(path))
    return standing, sorted(tree.intersection(parents).difference(path))
