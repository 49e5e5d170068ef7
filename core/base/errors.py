"""The product's own error."""


class ClassifuseError(ValueError):
    """A mistake in the user's input. Its message is complete enough to show as it is.

    Parameters
    ----------
    message : str
        What is wrong, and where.
    setting : str, optional
        The name of the setting that would settle it. The window then shows that control, and the
        command line names that option.
    """

    def __init__(self, message: str, setting: str = "") -> None:
        super().__init__(message)
        self.setting = setting
