"""Failures that are meant for the user's eyes."""


class VesicaError(Exception):
    """A user's mistake. The message is one sentence that names the cause and the way out."""


class NotApplicableError(VesicaError):
    """A cohort or the warehouse lacks what an analysis needs. Other cohorts and steps go on."""
