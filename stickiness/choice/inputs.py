"""The readers of trips, under the names that `st.choice` gives them."""

from stickiness.files.anonymous import anonymise_trips
from stickiness.files.trips.example_trips import complete_journey, margarine
from stickiness.files.trips.reading import read_trips

__all__ = ["anonymise_trips", "complete_journey", "margarine", "read_trips"]
