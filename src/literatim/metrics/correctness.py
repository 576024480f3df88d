"""The one definition of "read right"."""

from literatim.text.omissions import NONE, Omission, Omissions, loosen
from literatim.text.protocol import Protocol

# What a confidence promises: all of the text but its spaces, about which labellers disagree.
CONFIDENCE_FORGIVES: Omissions = frozenset({Omission.SPACES})


def is_right(
    label: str, text: str, protocol: Protocol = Protocol.EXACT, omissions: Omissions = NONE
) -> bool:
    """Whether `text` equals the label under the protocol, but for what the label leaves out."""
    label, text = (protocol.normalise(loosen(each, omissions)) for each in (label, text))
    return text.startswith(label) if Omission.SECOND_ROW in omissions else text == label
