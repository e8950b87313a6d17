"""A real llama.cpp server on loopback.

As a program, it runs the demo's cases with SmolLM2-1.7B-Instruct and passes its arguments on to
`sayso eval`. `make eval-local` fetches what that needs.
"""

import os
import subprocess
import sys
from pathlib import Path

import httpx2

from tests.support.offline import go_offline
from tests.support.servers import Process, free_port, program
from tests.support.stack import MANIFEST, SAYSO

TOOLS = Path(__file__).parents[3] / ".tools"


class LlamaServer(Process):
    def __init__(self, model, template, log_file, *options):
        port = free_port()
        command = [program("llama-server"), "--model", model, "--host", "127.0.0.1", "--port", port]
        command += ["--chat-template-file", Path(__file__).with_name(template)]
        command += ["--parallel", 1, "--temp", 0, *options]
        # Threads that spin while they wait for each other are many times slower on a busy machine.
        env = os.environ | {"OMP_WAIT_POLICY": "passive"}
        super().__init__(list(map(str, command)), port, log_file, env)
        self.endpoint = f"http://127.0.0.1:{port}/v1"

    def is_ready(self):
        return super().is_ready() and httpx2.get(f"http://127.0.0.1:{self.port}/health").is_success


class SmolLM2(LlamaServer):
    def __init__(self, log_file):
        model = TOOLS / "smollm2-1.7b.gguf"
        assert model.exists(), f"`make eval-local` makes {model}."
        options = "--ctx-size", 4096, "--threads", 1, "--threads-batch", 2, "--flash-attn", "off"
        super().__init__(model, "smollm2_tools.jinja", log_file, *options)
        # A CPU is slow, and a small model can repeat itself until it is stopped.
        self.agent_env = {
            "SAYSO_MODEL": "openai",
            "SAYSO_MODEL_ID": "SmolLM2-1.7B-Instruct",
            "SAYSO_MODEL_ENDPOINT": self.endpoint,
            "SAYSO_MODEL_STALL_TIMEOUT": "600",
            "SAYSO_MODEL_MAX_OUTPUT_TOKENS": "200",
            "SAYSO_MAX_STEPS": "4",
        }


if __name__ == "__main__":
    go_offline()
    command = [SAYSO, "eval", MANIFEST.with_suffix(".cases.yaml"), "--manifest", MANIFEST]
    with SmolLM2(TOOLS / "llama-server.log") as server:
        sys.exit(subprocess.call([*command, *sys.argv[1:]], env=os.environ | server.agent_env))
