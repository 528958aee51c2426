"""Each published claim beside our figure. Every verdict follows from the figures by the rule next to it."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.stats import binom

from emulator.user_model import Floats
from tools.studies.claims import Claim, Verdict
from tools.studies.first_paper.experiments import MEASURES, TOPS
from tools.studies.first_paper.study import EARLY_VISITORS, Study, StudyResults
from tools.studies.first_paper.theorems import BAND, DELTA, EPSILON

# Ratios to `rnd` are quoted for these list lengths.
_QUOTED = slice(2, None)
_QUOTED_TOPS = f"{TOPS[_QUOTED][0]} to {TOPS[-1]} recommendations"
_LONG_VISIT = 10


Judged = tuple[str, Verdict]


def claims(study: Study) -> list[Claim]:
    return [*_model(study), *_similarity(study), *_quality(study), *_theorems(study)]


def _on(found: StudyResults | None, judge: Callable[[StudyResults], Judged]) -> Judged:
    return judge(found) if found else ("Needs --data.", Verdict.UNTESTED)


def _range(values: Floats, digits: int = 2) -> str:
    return f"{values.min():.{digits}f} to {values.max():.{digits}f}"


def _model(study: Study) -> Iterator[Claim]:
    model = study.synthetic.validation

    def zipf(real: StudyResults) -> Judged:
        exponent, shares = np.mean(real.validation.exponent), real.validation.weights.mean(0)
        law = 1 / np.arange(1, len(shares) + 1)
        tail, expected = shares[len(law) // 2 :].sum(), law[len(law) // 2 :].sum() / law.sum()
        ours = (
            f"The best exponent is {exponent:.2f}. The less popular half gets {tail:.0%} of the stops, "
            f"and the law gives it {expected:.0%}."
        )
        return ours, Verdict.of(abs(exponent - 1) <= 0.15 and tail >= expected / 2, abs(exponent - 1) <= 0.3)

    def order(real: StudyResults) -> Judged:
        if not study.ordered:
            return "These ratings have no times.", Verdict.UNTESTED
        by_item, by_stop = np.mean(real.validation.order_by_item), np.mean(real.validation.order_by_stop)
        ours = (
            f"{by_item:.2f} with an item's mean place, and {by_stop:.2f} over single stops. "
            f"The model gives {np.mean(model.order_by_item):.2f} and {np.mean(model.order_by_stop):.2f}."
        )
        return ours, Verdict.of(by_item <= -0.5, by_item <= -0.25)

    def lengths(real: StudyResults) -> Judged:
        long, modelled = (each.lengths.mean(0)[_LONG_VISIT - 1 :].sum() for each in (real.validation, model))
        ours = f"{long:.1%} of real visits have {_LONG_VISIT} stops or more, and {modelled:.1%} in the model."
        return ours, Verdict.of(long > 5 * modelled, long > modelled)

    def means(real: StudyResults) -> Judged:
        mean, modelled = np.mean(real.validation.mean_length), np.mean(model.mean_length)
        ours = f"{mean:.1f} real and {modelled:.1f} synthetic. The synthetic weights are scaled to match."
        return ours, Verdict.of(abs(mean - 7) <= 1)

    for where, published, judge in (
        ("Figure 5a", "Real popularity follows Zipf's law with exponent 1.", zipf),
        ("Section 5.3", "Weight and order of visit correlate at -0.6.", order),
        ("Figure 5b", "Real visit lengths have a heavy tail, which the model lacks.", lengths),
        ("Section 5.4", "Real visits have about 7 items, and synthetic ones half that.", means),
    ):
        yield Claim(where, published, *_on(study.real, judge))


def _similarity(study: Study) -> Iterator[Claim]:
    def early(published: float) -> Callable[[StudyResults], Judged]:
        def judge(found: StudyResults) -> Judged:
            if EARLY_VISITORS not in found.checkpoints:
                return f"There are only {found.visitors:,} visitors.", Verdict.UNTESTED
            exact, tags = found.taus.mean(0)[found.checkpoints.index(EARLY_VISITORS)]
            verdict = Verdict.of(exact >= published - 0.05, exact >= published - 0.1)
            return f"{exact:.2f} exact, {tags:.2f} from tags.", verdict

        return judge

    def late(found: StudyResults) -> Judged:
        exact, tags = found.taus.mean(0)[-1]
        ours = f"{exact:.2f} exact, {tags:.2f} from tags, after {found.visitors:,}."
        if found is study.synthetic:
            ours += f" One run of {study.long_checkpoints[-1]:,} reaches {study.long_taus[-1, 0]:.2f}."
        return ours, Verdict.of(exact >= 0.95, exact >= 0.9)

    for kind, found, tau in (("synthetic", study.synthetic, 0.7), ("real", study.real, 0.8)):
        published = f"Kendall's tau is {tau} after {EARLY_VISITORS} {kind} visitors."
        yield Claim("Figure 6", published, *_on(found, early(tau)))
        yield Claim("Figure 6", f"Tau tends to 1 over 10,000 {kind} visitors.", *_on(found, late))


def _ratio(found: StudyResults, first: str, second: str, measure: str = "hit", phase: int = -1) -> Floats:
    return found.curve(first, measure, phase) / np.maximum(found.curve(second, measure, phase), 1e-9)


def _times_rnd(found: StudyResults) -> Judged:
    alg, deshp = (_ratio(found, name, "rnd")[_QUOTED] for name in ("alg", "deshp"))
    ours = f"alg {_range(alg, 1)} and deshp {_range(deshp, 1)} times, for {_QUOTED_TOPS}"
    least = min(alg.min(), deshp.min())
    return f"{ours}, after {found.phases[-1]:,} visitors.", Verdict.of(least >= 2.25, least >= 2)


def _prob_times_rnd(found: StudyResults) -> Judged:
    prob = _ratio(found, "prob", "rnd")[_QUOTED]
    return f"{_range(prob, 1)} times.", Verdict.of(prob.max() >= 1.8, prob.min() > 1)


def _hit_order(found: StudyResults) -> Judged:
    over_prob, over_rnd = (
        np.array([_ratio(found, "alg", other, phase=phase) for phase in (0, 1)]) for other in ("prob", "rnd")
    )
    ours = f"{_range(over_prob)} times prob's and {_range(over_rnd, 1)} times rnd's, over both phases."
    return ours, Verdict.of(min(over_prob.min(), over_rnd.min()) >= 1.05, over_prob.mean() >= 1.05)


def _close_to_deshp(found: StudyResults) -> Judged:
    short, long, tags = (
        np.array([_ratio(found, name, "deshp", measure, phase) for measure in MEASURES])
        for name, phase in (("alg", 0), ("alg", 1), ("alg-tags", 1))
    )
    ours = (
        f"{_range(short)} of deshp's after {found.phases[0]:,} visitors, {_range(long)} after "
        f"{found.phases[1]:,} ({_range(tags)} from tags)."
    )
    return ours, Verdict.of(long.min() >= 0.9, long.min() >= 0.8)


def _precision_shape(found: StudyResults) -> Judged:
    alg, prob, rnd = (found.curve(name, "precision") for name in ("alg", "prob", "rnd"))
    ours = (
        f"From {TOPS[0]} to {TOPS[-1]} recommendations: alg {alg[0]:.3f} to {alg[-1]:.3f}, "
        f"prob {prob[0]:.3f} to {prob[-1]:.3f}, rnd {rnd[0]:.3f} to {rnd[-1]:.3f}."
    )
    parts = (alg[-1] < alg[0], np.ptp(rnd) <= 0.1 * rnd.mean(), (alg > prob).all(), (prob > 1.5 * rnd).all())
    return ours, Verdict.of(all(parts), any(parts))


def _quality(study: Study) -> Iterator[Claim]:
    def worse_on_synthetic(real: StudyResults) -> Judged:
        share = study.synthetic.curve("alg", "hit") / real.curve("alg", "hit")
        return f"alg's hit ratio there is {_range(share)} of the real one.", Verdict.of(share.max() < 1)

    yield Claim("Figure 7", "alg and deshp hit 2.5 to 4 times as often as rnd.", *_on(study.real, _times_rnd))
    yield Claim("Figure 7", "prob hits up to twice as often as rnd.", *_on(study.real, _prob_times_rnd))
    for where, found in (("Figure 7", study.real), ("Figure 8", study.synthetic)):
        for published, judge in (
            ("alg's hit ratio is always well above prob's and rnd's.", _hit_order),
            ("With training, alg's hit ratio, precision and recall come close to deshp's.", _close_to_deshp),
            ("alg's precision falls with longer lists, rnd's is flat, prob's is between.", _precision_shape),
        ):
            yield Claim(where, published, *_on(found, judge))
    yield Claim("Figure 8", "Results are worse on synthetic data.", *_on(study.real, worse_on_synthetic))


def _theorems(study: Study) -> Iterator[Claim]:
    points, error = study.accuracy_checkpoints, study.accuracy.error.mean(0)
    middle = len(points) // 2
    # An unbiased estimator's error falls as the root of the number of visitors.
    expected = error[middle, 0] * (points[middle] / points[-1]) ** 0.5
    yield Claim(
        "Theorem 1",
        "R_i(r) estimates f(w_i) ever more accurately.",
        f"Mean error {error[middle, 0]:.1%} after {points[middle]:,} visitors, and {error[-1, 0]:.1%} after "
        f"{points[-1]:,}. From tags, {error[middle, 1]:.1%} and {error[-1, 1]:.1%}, as they round.",
        Verdict.of(error[-1, 0] <= 1.5 * expected, error[-1, 0] < error[middle, 0]),
    )
    due, within = study.accuracy.due.sum((0, 1)), study.accuracy.within.sum((0, 1))
    judged = "No pair had enough visitors.", Verdict.UNTESTED
    if due[0]:
        exact, tags = within / due
        ours = f"{exact:.1%} of {due[0]:,.0f} such estimates are, and {tags:.1%} from tags."
        judged = ours, Verdict.of(exact >= 1 - DELTA)
    published = (
        f"Past its bound on visitors, {1 - DELTA:.0%} of estimates are {BAND[0]:.1f} to {BAND[1]:.1f} "
        f"times f(w_i) (epsilon {EPSILON})."
    )
    yield Claim("Theorem 1", published, *judged)

    needs = study.needs
    constants, visits = np.array([(need.constant, need.visits) for need in needs]).T
    bounded = sum(need.necessary <= need.visits <= need.sufficient for need in needs)
    borne_out = sum(binom.sf(need.misses - 1, need.trials, need.delta) > 0.001 for need in needs)
    yield Claim(
        "Theorem 2",
        "Estimating F_i takes on the order of (1 / w_i) ln(1 / delta) visits.",
        f"{_range(constants, 0)} times that, for an error under {EPSILON:.0%}, in {len(needs)} cases that "
        f"need {visits.min():,.0f} to {visits.max():,.0f} visits. {bounded} are within the paper's bounds, "
        f"and simulation bears out {borne_out}.",
        Verdict.of(bounded == borne_out == len(needs) and constants.max() <= 3 * constants.min()),
    )
