"""The build backend that pyproject.toml names (PEP 517). It leaves the work to packaging/build."""

import subprocess
from pathlib import Path


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    command = [str(Path(__file__).with_name("build")), "--wheel", "-o", wheel_directory]
    return Path(subprocess.check_output(command, text=True).strip()).name
