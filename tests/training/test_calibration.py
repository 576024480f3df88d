import pytest

from literatim.decoding.confidence import Evidence, confidence_of
from literatim.models.config import Calibration
from literatim.training.calibration import weigh_evidence
from literatim.training.lm_weight import lightest_of_the_best

SEEN, INFERRED = Evidence(0.9, 0.9), Evidence(0.05, 0.9)


def confidences(seen_right, inferred_right):
    """Fitted on 1,000 crops of each kind, of which that many were right."""
    right = [number < count for count in (seen_right, inferred_right) for number in range(1000)]
    calibration = Calibration(*weigh_evidence([SEEN] * 1000 + [INFERRED] * 1000, right))
    return [confidence_of(each, calibration) for each in (SEEN, INFERRED)]


def test_the_confidence_is_the_share_that_was_right():
    assert confidences(900, 600) == pytest.approx([0.9, 0.6], abs=0.02)


def test_a_text_is_not_trusted_more_for_being_less_seen():
    assert confidences(700, 900) == pytest.approx([0.8, 0.8], abs=0.02)


@pytest.mark.parametrize(("gained", "lost", "chosen"), [(12, 10, 0.5), (20, 10, 0.8), (5, 0, 0.8)])
def test_a_heavier_prior_must_gain_more_than_chance_would(gained, lost, chosen):
    right = {
        0.8: [True] * gained + [False] * lost + [True] * 100,
        0.5: [False] * gained + [True] * lost + [True] * 100,
        0.2: [False] * (gained + lost + 50) + [True] * 50,
    }
    assert lightest_of_the_best(right) == chosen
