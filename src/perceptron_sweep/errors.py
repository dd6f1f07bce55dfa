"""The error that users see without a traceback."""


class SweepError(Exception):
    """A fault that the user can mend. The message names its cause."""


class DamagedFileError(SweepError):
    def __init__(self, path: object) -> None:
        super().__init__(
            f"The cache file {path} is damaged. Delete it and run again: it will be computed anew."
        )
