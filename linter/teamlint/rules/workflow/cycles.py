"""Finding cycles, without paying for networkx while there are none."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def find_cycles(edges: Mapping[T, Iterable[T]]) -> Iterator[Iterator[list[T]]]:
    """The cycles of each group of nodes that reach each other, starting with a shortest one through its first node.

    Every cycle starts at its earliest node, by the order of `edges`.
    """
    try:
        TopologicalSorter(edges).prepare()
    except CycleError:
        pass
    else:
        return
    import networkx

    nodes = list(edges)
    rank = {node: index for index, node in enumerate(nodes)}
    graph: networkx.DiGraph[int] = networkx.DiGraph(
        [(rank[node], rank[target]) for node in nodes for target in edges[node] if target in rank]
    )

    def cycles(group: set[int]) -> Iterator[list[T]]:
        inner = graph.subgraph(group).copy()
        distance = networkx.single_source_shortest_path_length(inner, min(group))
        last = min(sorted(inner.predecessors(min(group))), key=distance.__getitem__)
        shortest = networkx.shortest_path(inner, min(group), last)
        yield [nodes[index] for index in shortest]
        for cycle in networkx.simple_cycles(inner):
            first = cycle.index(min(cycle))
            if (rotated := cycle[first:] + cycle[:first]) != shortest:
                yield [nodes[index] for index in rotated]

    for group in sorted(networkx.strongly_connected_components(graph), key=min):
        if len(group) > 1 or graph.has_edge(min(group), min(group)):
            yield cycles(group)


def spelled_out(names: list[str]) -> str:
    shown = names if len(names) <= 12 else [*names[:6], "…", *names[-5:]]
    return " → ".join([*shown, names[0]])
