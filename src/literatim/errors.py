"""The errors that users can cause. Each message says what to do next."""


class LiteratimError(Exception):
    """Base of every error that literatim raises on purpose."""


class ImageError(LiteratimError):
    """An image can't be read: missing, damaged, empty or past a limit."""


class ModelError(LiteratimError):
    """A model folder or a checkpoint can't be opened."""


class DataError(LiteratimError):
    """A dataset, word list or font folder can't be used."""


class OptionError(LiteratimError, ValueError):
    """An option or a recipe is wrong, whatever the input."""


class ClaimError(OptionError, ImageError):
    """A claim can't be verified. In a batch it comes in its place, as a bad image does."""


class TrainingError(LiteratimError):
    """A run stopped before its end. Its last checkpoint is intact."""


class WorkerError(LiteratimError):
    """One of the processes that were reading has died. The next call starts new ones."""


class DeadlineError(LiteratimError):
    """The server stopped a request's work, since it took too long or its client had gone."""


class ReadingWarning(UserWarning):
    """Base of the warnings about one reading. `Reading.warning` has the same message."""


class TooLongWarning(ReadingWarning):
    """A crop may hold more characters than the model can read."""


class PhotoWarning(ReadingWarning):
    """What was read as one crop looks like a whole photo."""


class UnknownCharacterWarning(ReadingWarning):
    """A crop holds a character that the model has no class for."""


class NoMatchWarning(ReadingWarning):
    """The image contradicts every text that the constraints allow."""


def missing_extra(job: str, extra: str, error: ModuleNotFoundError) -> OptionError:
    return OptionError(
        f"{job} needs the extra '{extra}' ({error.name} is missing). "
        f"In literatim's source folder, run: pip install '.[{extra}]'"
    )
