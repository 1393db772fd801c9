"""Opening a folder as the resolver sees it."""

from contextlib import contextmanager

from teamlint.resolve.resolver import Resolver
from teamlint.source.open import Source, open_trees
from teamlint.team.model import Team


@contextmanager
def resolver_of(folder):
    with open_trees(Source(folder)) as (tree,):
        yield Resolver(Team(tree))


def context_of(resolver, label):
    """The context of a label such as `role dev + project web`."""
    contexts = resolver.contexts
    bits = {contexts.label(1 << index): 1 << index for index in range(len(contexts))}
    return sum(bits[part] for part in label.split(" + "))
