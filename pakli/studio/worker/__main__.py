"""Reads calls from the server, and runs each on a thread of its own. It does not outlive the server."""

import gc
import os
import pickle
import shutil
import signal
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

from pakli.studio.process import ERROR, RESULT, UPDATE
from simulator.files.errors import PakliError, disk_errors


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    calls, replies, scratch = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"), Path(sys.argv[1])
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # a user's input() and print() must not touch the pipes
    os.dup2(2, 1)
    gc.set_threshold(50_000)
    from pakli.studio.worker.calls import Call, Cancelled
    from pakli.studio.worker.service import Service
    from simulator.jit.compiling import on_compile

    gc.freeze()
    service, running, sending = Service(scratch), dict[int, Call](), threading.Lock()

    def send(*message: Any) -> None:
        data = pickle.dumps(message)
        with sending, suppress(OSError):
            replies.write(data)
            replies.flush()

    def run(number: int, method: str, arguments: tuple[Any, ...]) -> None:
        on_compile.set((call := running[number]).compiling)
        try:
            with disk_errors():
                send(number, RESULT, getattr(service, method)(call, *arguments))
        except (PakliError, Cancelled) as error:
            send(number, ERROR, PakliError(str(error)))
        except BaseException as error:
            traceback.print_exc()
            send(number, ERROR, PakliError(f"{type(error).__name__}: {error}. The terminal has the details."))
        finally:
            del running[number]

    with suppress(EOFError):
        while True:
            number, method, arguments = pickle.load(calls)
            if method:
                running[number] = Call(lambda value, number=number: send(number, UPDATE, value))
                threading.Thread(target=run, args=(number, method, arguments), daemon=True).start()
            elif call := running.get(number):
                call.cancel()
            else:
                send(number, RESULT, None)
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


main()
