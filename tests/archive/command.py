from stickiness.files.archive import run
from stickiness.parameters import Parameters


def analyze_files(sources, out, **options):
    """What `stickiness analyze` does, with its result."""
    return run.analyze_files(sources, out, Parameters.parse(options))
