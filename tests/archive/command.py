from stickiness.files.archive import batches
from stickiness.parameters import Parameters


def analyze_files(sources, out, **options):
    """What `stickiness analyze` does, with its result."""
    return batches.analyze_files(sources, out, Parameters.parse(options))
