"""Chooses, among the columns whose headings suit a role, the one that plays it."""

from collections.abc import Callable, Mapping, Sequence

from tagformat.messages import Message, Remedy, Step
from tools.tables.errors import listed, role_words
from tools.tables.headers import AS_EARLIER, LAST_RESORT, LOOSE, Header, Role, base_role

# A column gives way to one with a looser heading if it is filled less than this, beside the fullest.
_FULL_ENOUGH_REQUIRED = 0.95
_FULL_ENOUGH_OPTIONAL = 0.5


def choose_columns(
    header: Header,
    roles: Sequence[Role],
    usable_rows: Callable[[Role, int], int],
    note: Callable[[str], None],
) -> dict[str, int]:
    """The position of each role's column. `usable_rows` counts a column's cells that suit a role."""
    by_name = {role.name: role for role in roles}
    candidates = {name: ranks for name, ranks in header.candidates.items() if ranks}

    def priority(name: str) -> tuple[float, int]:
        """Columns that were named choose first, then those of an earlier file, then the roles in order."""
        return min(0, *candidates[name].values()), list(by_name).index(base_role(name))

    positions: dict[str, int] = {}
    for name in sorted(candidates, key=priority):
        role, words = by_name[base_role(name)], role_words(name)
        choose = Remedy(Step.CHOOSE_COLUMN, "choose one", name)
        rivals = (other for other in positions if not role.shares and not by_name[base_role(other)].shares)
        taken = {positions[other] for other in rivals if base_role(other) != role.name}
        ranks = {
            at: rank
            for at, rank in candidates[name].items()
            if at not in taken or rank < AS_EARLIER or (rank == AS_EARLIER and role.required)
        }
        if role.is_time:
            ranks = {at: rank for at, rank in ranks.items() if rank < 0 or usable_rows(role, at)}
        if not ranks:
            if role.required:
                raise header.error(Message(f"no column is left for the {words}.", choose), role=name)
            continue
        surest = min(ranks, key=ranks.__getitem__)
        if ranks[surest] >= 0 and len(ranks) > 1:
            ranks = _full_enough(role, ranks, {at: usable_rows(role, at) for at in ranks})
        best = [at for at, rank in ranks.items() if rank == min(ranks.values())]
        if len(best) > 1:
            headings = [header.headings[at] for at in best]
            cause = f"the columns {listed(headings, 5)} could each be the {words}."
            if len(set(headings)) < len(headings):
                cause += f" A column can also go by its position: the first is {best[0] + 1}."
            if not is_lenient(role, ranks[best[0]]):
                raise header.error(Message(cause, choose), header.row, name)
            note(Message(f"{header.grid.source}: {cause} The first is used.", choose))
        elif best[0] != surest and usable_rows(role, surest):
            cause = (
                f"{header.grid.source}: the {words} is read from {header.column_name(best[0])}, which is "
                f"more complete than {header.column_name(surest)}."
            )
            note(Message(cause, choose))
        positions[name] = best[0]
    return positions


def is_lenient(role: Role, rank: float) -> bool:
    """Whether a fault in this column should leave the rest of the file readable."""
    return rank >= AS_EARLIER and not role.required and (role.extra or LOOSE <= rank < LAST_RESORT)


def _full_enough(role: Role, ranks: Mapping[int, float], rows: Mapping[int, int]) -> dict[int, float]:
    if any(rows[at] for at, rank in ranks.items() if rank < LAST_RESORT):
        ranks = {at: rank for at, rank in ranks.items() if rank < LAST_RESORT}
    share = _FULL_ENOUGH_REQUIRED if role.required or role.is_time else _FULL_ENOUGH_OPTIONAL
    most = max(rows[at] for at in ranks)
    least = min(1, most) if role.sparse else share * most
    return {at: rank for at, rank in ranks.items() if rows[at] >= least}
