"""Predicts ratings across repositories that each keep their own. It imports nothing else of tagtrail's.

How a rating reaches partners, and the word for each stage:

    stored    `store` has it. It counts in its own user's predictions at once.
    waiting   `cohorts` keeps it out of the sums until enough others have rated the same item.
    summed    It has entered the sums with its cohort.
    shared    It is summed, and its item has enough raters and is not withdrawn (see `withdrawals`).
              `blurring` weights the shared ratings, and `factors` makes the sums that partners get.

The *floor* is the number that counts as enough. A *repository* is one running process. It talks to the other
*members* of its federation, its *partners*, over a `channel`, and to its venue's own devices at its `desk`.
`repository` puts the parts together, and is the place to start reading.
"""
