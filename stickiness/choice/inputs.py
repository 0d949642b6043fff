"""The readers of trips, under the names that `st.choice` gives them."""

from stickiness.files.trips.example_trips import complete_journey
from stickiness.files.trips.reading import read_trips

__all__ = ["complete_journey", "read_trips"]
