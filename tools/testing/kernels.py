"""nbval's kernel, started by a command of our choice."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jupyter_client.manager import KernelManager
from nbval.kernel import CURRENT_ENV_KERNEL_NAME, NbvalKernelspecManager, RunningKernel

from tools.environment import ONE_THREAD
from tools.forking.kernels import own_address

LAUNCHER = ("-m", "ipykernel_launcher", "-f", "{connection_file}")


class Kernel(RunningKernel):  # type: ignore[misc]
    def __init__(
        self, python: Sequence[str], folder: Path, startup_seconds: float, *options: str
    ) -> None:
        specs = NbvalKernelspecManager()
        self.km = KernelManager(
            kernel_name=CURRENT_ENV_KERNEL_NAME, kernel_spec_manager=specs, **own_address()
        )
        assert self.km.kernel_spec is not None
        self.km.kernel_spec.argv = [*python, *LAUNCHER, *options]
        variables = os.environ | ONE_THREAD  # As when the outputs were stored.
        self.km.start_kernel(cwd=str(folder), env=variables, stderr=subprocess.DEVNULL)
        self.kc = self.km.client()
        self.kc.start_channels()
        try:
            self.kc.wait_for_ready(timeout=startup_seconds)
            self._ensure_iopub_up()
        except RuntimeError:
            self.stop()
            raise

    def get_message(self, stream: str, timeout: float | None = None) -> Any:
        """nbval's own lays out every message, figures and all, for a log that is switched off."""
        receive = {"iopub": self.kc.get_iopub_msg, "shell": self.kc.get_shell_msg}[stream]
        return receive(timeout=timeout)
