import pytest

from literatim.reading.confidence import Calibration, Evidence
from literatim.training.calibration import weigh_evidence

SEEN, INFERRED = Evidence(0.9, 0.9), Evidence(0.05, 0.9)


def confidences(seen_right, inferred_right):
    """Fitted on 1,000 crops of each kind, of which that many were right."""
    right = [number < count for count in (seen_right, inferred_right) for number in range(1000)]
    calibration = Calibration(*weigh_evidence([SEEN] * 1000 + [INFERRED] * 1000, right))
    return [calibration.confidence(each) for each in (SEEN, INFERRED)]


def test_the_confidence_is_the_share_that_was_right():
    assert confidences(900, 600) == pytest.approx([0.9, 0.6], abs=0.02)


def test_a_text_is_not_trusted_more_for_being_less_seen():
    assert confidences(700, 900) == pytest.approx([0.8, 0.8], abs=0.02)
