"""Starts and ends kernels: one always waits with torch loaded, and none outlives its page long."""

import asyncio
import json
import sys
from pathlib import Path
from typing import Any

from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from tornado.ioloop import IOLoop

KERNEL_NAME = "python3"
ABANDONED_SECONDS = 5
PYTHON = (sys.executable, "-P")


def write_kernel_spec(folder: Path) -> Path:
    """Describe a kernel of this Python, whatever kernels and IPython settings the machine has."""
    launcher = Path(__file__).with_name("kernel.py")
    options = [
        "--HistoryManager.enabled=False",
        "--InteractiveShell.xmode=Plain",
        "--InteractiveShell.display_page=True",  # `torch.gather?` answers with an ordinary output
    ]
    spec = {
        "argv": [*PYTHON, str(launcher), "-f", "{connection_file}", *options],
        "env": {"IPYTHONDIR": str(folder / "ipython")},
        "display_name": "Tensor Walk",
        "language": "python",
        "metadata": {"supported_encryption": "curve"},
    }
    (folder / KERNEL_NAME).mkdir(parents=True)
    (folder / KERNEL_NAME / "kernel.json").write_text(json.dumps(spec), encoding="utf-8")
    return folder


class WarmKernels(AsyncMappingKernelManager):
    """Answers a request for a kernel with the spare one, and starts the next spare."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._spare_id = ""
        self._handing_over = asyncio.Lock()

    async def warm_up(self) -> None:
        """Start the first spare, and wait until it answers."""
        self._spare_id = await self._start_spare()
        client: Any = self.get_kernel(self._spare_id).client()
        client.start_channels()
        try:
            await client.wait_for_ready()
        finally:
            client.stop_channels()

    async def start_kernel(self, **_: Any) -> str:  # type: ignore[override]
        async with self._handing_over:
            kernel_id = self._spare_id if self._spare_id in self else await self._start_spare()
            self._spare_id = await self._start_spare()
        return kernel_id

    async def _start_spare(self) -> str:
        return await super().start_kernel(kernel_name=KERNEL_NAME, cwd=self.root_dir)

    def list_kernels(self) -> list[dict[str, Any]]:
        return [model for model in super().list_kernels() if model["id"] != self._spare_id]

    async def cull_kernel_if_idle(self, kernel_id: str) -> None:
        if kernel_id != self._spare_id:
            await super().cull_kernel_if_idle(kernel_id)

    def notify_disconnect(self, kernel_id: str) -> None:
        super().notify_disconnect(kernel_id)
        IOLoop.current().call_later(ABANDONED_SECONDS, self._end_if_abandoned, kernel_id)

    async def _end_if_abandoned(self, kernel_id: str) -> None:
        """A page that was closed cannot say so, and may have left an endless loop running."""
        if kernel_id in self and not self.kernel_model(kernel_id)["connections"]:
            await self.shutdown_kernel(kernel_id, now=True)
