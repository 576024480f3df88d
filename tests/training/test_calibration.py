"""Choosing the dial's settings, and fitting the confidence."""

from dataclasses import replace

import pytest
from support import CONFIG

from literatim.decoding.candidates import Candidates
from literatim.decoding.confidence import Evidence, confidence_of
from literatim.metrics.reliance import Matched
from literatim.models.config import Context
from literatim.text.omissions import parse_omissions
from literatim.training.calibration.confidence_fit import fitted, weigh_evidence
from literatim.training.calibration.lm_weight import Labelled, default_context, lightest_of_the_best
from literatim.training.calibration.observations import Observed, decoder_at, texts_at
from literatim.training.recognition.real import RealCrop

SEEN, INFERRED = Evidence(0.9, 0.9), Evidence(0.05, 0.9)
WRITTEN = Matched("station", "statiom", "xqzvbkw")
HEAVY = replace(CONFIG, context=Context(1.0))


def observed(probs, agreement=None):
    fast = Candidates(next(iter(probs)), probs)
    return Observed(fast, replace(fast, agreement=agreement))


def labelled(*groups):
    """Each group is a count of crops, their label, and what was seen of them."""
    crops = [(label, seen) for count, label, seen in groups for _ in range(count)]
    as_crops = [each if isinstance(each, RealCrop) else RealCrop(None, each) for each, _ in crops]
    return Labelled(as_crops, [seen for _, seen in crops])


def confidences(seen_right, inferred_right):
    """Fitted on 1,000 crops of each kind, of which that many were right."""
    right = [number < count for count in (seen_right, inferred_right) for number in range(1000)]
    calibration = weigh_evidence([SEEN] * 1000 + [INFERRED] * 1000, right)
    return [confidence_of(each, calibration) for each in (SEEN, INFERRED)]


def confidence(config, candidates):
    decoder = decoder_at(config, 0)
    return decoder.confidence(decoder.ranked(candidates).evidence)


def test_the_confidence_is_the_share_that_was_right():
    assert confidences(900, 600) == pytest.approx([0.9, 0.6], abs=0.02)


def test_a_text_is_not_trusted_more_for_being_less_seen():
    assert confidences(700, 900) == pytest.approx([0.8, 0.8], abs=0.02)


def test_each_effort_has_its_own_fit_and_agreeing_views_count():
    agreed, split = (observed({"7": 0.7, "1": 0.3}, share) for share in (1.0, 0.3))
    groups = (900, "7", agreed), (100, "1", agreed), (400, "7", split), (600, "1", split)
    config = fitted(CONFIG, labelled(*groups))
    assert confidence(config, agreed.normal) == pytest.approx(0.9, abs=0.05)
    assert confidence(config, split.normal) == pytest.approx(0.4, abs=0.05)
    assert confidence(config, agreed.fast) == pytest.approx(0.65, abs=0.02)


def test_loose_labels_do_not_make_a_doubt_about_a_dash_seem_harmless():
    doubt = observed({"12-34": 0.5, "1234": 0.49})
    crop = RealCrop(None, "1234", parse_omissions(["separators"]))
    assert confidence(fitted(CONFIG, labelled((300, crop, doubt))), doubt.fast) < 0.65


@pytest.mark.parametrize(("gained", "lost", "chosen"), [(12, 10, 0.5), (20, 10, 0.8), (5, 0, 0.8)])
def test_a_heavier_prior_must_gain_more_than_chance_would(gained, lost, chosen):
    right = {
        0.8: [True] * gained + [False] * lost + [True] * 100,
        0.5: [False] * gained + [True] * lost + [True] * 100,
        0.2: [False] * (gained + lost + 50) + [True] * 50,
    }
    assert lightest_of_the_best(right) == chosen


@pytest.mark.parametrize(
    ("member", "doubt", "harmless", "harmful"),
    [
        ("near_miss", {"statiom": 0.7, "station": 0.3}, 3, 5),  # autocorrected, of 500
        ("random", {"xqzvbkw": 0.9, "welcome": 0.1}, 5, 6),
        ("code", {"5O1": 0.6, "501": 0.4}, 5, 6),
    ],
)
def test_the_default_is_the_most_context_that_harms_next_to_nothing(
    member, doubt, harmless, harmful
):
    def default(count):
        clear = Matched(*(observed({text: 1.0}) for text in WRITTEN))
        sets, codes = [clear] * 500, labelled()
        if member == "code":
            codes = labelled(
                (count, "5O1", observed(doubt)), (500 - count, "77", observed({"77": 1}))
            )
        else:
            sets[:count] = [clear._replace(**{member: observed(doubt)})] * count
        return default_context(HEAVY, [WRITTEN] * 500, [o for each in sets for o in each], codes)

    assert default(harmless) == 1
    as_seen, overruled = doubt
    assert texts_at(HEAVY, default(harmful), [observed(doubt)]) == [as_seen]
    assert texts_at(HEAVY, default(harmful) + 0.025, [observed(doubt)]) == [overruled]
