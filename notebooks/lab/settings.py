"""JupyterLab's settings for the chapters: jupyter lab --config=notebooks/lab/settings.py"""

from pathlib import Path

c = get_config()  # noqa: F821
c.LabApp.app_settings_dir = str(Path(__file__).resolve().parent)  # holds overrides.json
