"""A copy of the files of a stack's NATS, taken and put back while its services keep running."""

import shutil


class StoreCopy:
    def __init__(self, stack):
        self._stack = stack
        self._store, self._copy = stack.folder / "nats" / "jetstream", stack.folder / "copy"

    def take(self):
        self._copy_while_stopped(self._store, self._copy)

    def restore(self):
        self._copy_while_stopped(self._copy, self._store)

    def _copy_while_stopped(self, source, target):
        self._stack.nats.terminate()
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(source, target)
        self._stack.nats.start().ready()
        for [service] in self._stack.replicas.values():
            service.ready()
