"""Which ratings may enter the sums that partners see.

A floor on each sum is not enough over time: today's sum minus yesterday's would be the one rating added in
between. So an item's ratings enter and leave its sums in cohorts.

- A new rating is *fresh*. It waits until the item has `floor` fresh ratings, which form a cohort.
- Changing or deleting a rating withdraws its whole cohort. The other members *rest*, and return inside later
  cohorts, each of which still needs `floor` fresh ratings of its own.

Every cohort therefore holds `floor` users who are in no earlier one. Take any combination of an item's past
sums: the latest cohort in it contributes those users, and nothing cancels them.
"""

FRESH, RESTING = 0, -1
"""A cohort's number is positive."""


def assign(states: list[int], floor: int, first_cohort: int) -> list[int]:
    """New states for the waiting ratings of one item."""
    if floor == 1:
        return list(range(first_cohort, first_cohort + len(states)))
    cohorts = states.count(FRESH) // floor
    if not cohorts:
        return states
    dealt = {FRESH: 0, RESTING: 0}
    assigned = []
    for state in states:
        # Cohorts stay small, so that one deletion never withdraws much.
        full = state == RESTING and dealt[RESTING] == cohorts * floor
        assigned.append(RESTING if full else first_cohort + dealt[state] % cohorts)
        dealt[state] += not full
    return assigned
