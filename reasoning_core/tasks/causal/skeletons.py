"""Random graphs, grown from the query along paths whose far ends are observed or forced."""

from typing import NamedTuple

from reasoning_core.core.draw import Draw

QUERY = 0


class Reach(NamedTuple):
    """The size of a path."""

    links: int
    loops: int
    """How many of its links split in two and join again."""


class Skeleton:
    """A graph, and the part that each node plays in carrying news from a path's far end to the query."""

    def __init__(self, draw: Draw) -> None:
        self._draw = draw
        self.parents: list[list[int]] = [[]]
        self.observed: list[int] = []
        self.forced: list[int] = []
        self.confounded = False
        self.switches: dict[int, int] = {}
        """For some nodes, the parent that decides whether they follow their other parents."""
        self.colliders: set[int] = set()
        """Observed effects of two causes, through which a path turns upstream again."""
        self.hints: set[int] = set()
        """Observed effects beside a path. They are weak, or they would drown what lies beyond."""
        self.weak_links: set[int] = set()
        """The effects of a long path's last two links. They vary widely, so that no typical number can stand in."""

    def _add(self, *parents: int) -> int:
        self.parents.append(list(parents))
        return len(self.parents) - 1

    def _join(self, cause: int, effect: int, looped: bool) -> None:
        routes = [cause]
        if looped:
            routes = [self._add(cause), self._add(cause) if self._draw.chance(0.4) else cause]
        self.parents[effect] += routes

    def path(self, start: int, reach: Reach, upstream: float) -> list[int]:
        """Grow a path that no node blocks, and return its nodes. `upstream` is the chance to go on to a cause."""
        draw, nodes = self._draw, [start]
        # Near the far end a node is all but known, and a loop that starts from it would hardly matter.
        looped = draw.sample(range(max(min(reach), (reach.links + 1) // 2)), min(reach))
        effects = []
        for link in range(reach.links):
            near, far = nodes[-1], self._add()
            if not self.parents[near] and draw.chance(upstream):
                self._join(far, near, link in looped)
                effects.append(near)
            elif link not in looped and link < reach.links - 1 and draw.chance(0.25):
                self.observed.append(self._add(near, far))
                self.colliders.add(self.observed[-1])
                effects.append(self.observed[-1])
            else:
                self._join(near, far, link in looped)
                effects.append(far)
            nodes.append(far)
        self.weak_links.update(effects[2:][-2:])
        return nodes

    def add_switch(self, nodes: list[int]) -> int | None:
        """A new cause of one of `nodes`, if one has room for it."""
        free = [node for node in nodes if self.parents[node] and node not in self.switches]
        if not free:
            return None
        node = self._draw.choice(free)
        self.switches[node] = self._add()
        self.parents[node].append(self.switches[node])
        return self.switches[node]

    def add_branches(self, path: list[int], count: int, observing: bool) -> None:
        """Give the nearer half of a path further causes and observed effects."""
        draw, nearer = self._draw, path[: (len(path) + 1) // 2]
        for _ in range(count):
            if (not observing or draw.chance(0.55)) and (switch := self.add_switch(nearer)) is not None:
                if draw.chance(0.25):
                    self.parents[switch].append(self._add())
            elif observing:
                self.observed.append(self._add(draw.choice(nearer)))
                self.hints.add(self.observed[-1])

    def add_bystanders(self) -> None:
        """Add nodes that the solver has to see through: unobserved effects, and causes of what is fixed."""
        draw, parents = self._draw, self.parents
        for _ in range(int(draw.random() * (2.5 + draw.level / 5))):
            roots = [node for node in self.observed + self.forced if not parents[node]]
            if roots and draw.chance(0.6):
                parents[draw.choice(roots)].append(self._add())
            else:
                self._add(*draw.sample(range(len(parents)), 1 + draw.chance(0.3)))


def for_observing(draw: Draw, reach: Reach, branches: int) -> Skeleton:
    skeleton = Skeleton(draw)
    path = skeleton.path(QUERY, reach, upstream=0.65)
    skeleton.observed.append(path[-1])
    skeleton.add_branches(path, branches, observing=True)
    skeleton.add_bystanders()
    return skeleton


def for_forcing(draw: Draw, reach: Reach, branches: int, watched: int, confounded: bool, twice: bool) -> Skeleton:
    """A chain of causes from a forced node to the query, and one observation `watched` links away from it, if any."""
    skeleton = Skeleton(draw)
    path = skeleton.path(QUERY, reach, upstream=1)
    skeleton.forced.append(path[-1])
    starts = path[: min(2, reach.links)]
    if (confounder := skeleton.add_switch(starts)) is not None:
        starts = [*starts, confounder]
        if confounded:
            skeleton.parents[path[-1]].append(confounder)
            skeleton.confounded = True
    if twice and (second := skeleton.add_switch(path[:3])) is not None:
        skeleton.forced.append(second)
    if watched:
        skeleton.observed.append(skeleton.path(draw.choice(starts), Reach(watched, 0), upstream=0)[-1])
    skeleton.add_branches(path, branches, observing=False)
    skeleton.add_bystanders()
    return skeleton
